package watch

import (
	"context"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// quietTime lets an editor or git finish, and longestBurst keeps a busy log file from holding up a render.
	quietTime    = 60 * time.Millisecond
	longestBurst = time.Second
	pollInterval = 400 * time.Millisecond
	// pollRest is how many times longer than a comparison the pause after it is, at least.
	pollRest = 10
)

// Wait returns once something that was recorded has changed, even before the call, or with the error of ctx.
func (r *Recorder) Wait(ctx context.Context) error { return r.wait(ctx, fsnotify.NewWatcher) }

func (r *Recorder) wait(ctx context.Context, newWatcher func() (*fsnotify.Watcher, error)) error {
	for ctx.Err() == nil {
		// Each round has new watches, since a directory that is replaced by an equal one takes its watch with it.
		if r.round(ctx, newWatcher) {
			break
		}
	}
	return ctx.Err()
}

// round reports a change if there is one. Otherwise it returns when there is reason to look again.
func (r *Recorder) round(ctx context.Context, newWatcher func() (*fsnotify.Watcher, error)) (changed bool) {
	var events <-chan fsnotify.Event
	var failures <-chan error
	watcher, err := newWatcher()
	covered := err == nil && !r.sawLinks()
	if err == nil {
		defer func() { _ = watcher.Close() }() // nothing was written through it
		events, failures = watcher.Events, drain(watcher.Errors)
		for _, dir := range r.Dirs() {
			covered = watcher.Add(dir) == nil && covered
		}
	}
	// The watches come first, so that no edit falls between the comparison and them.
	start := time.Now()
	if r.Changed() {
		return true
	}
	var poll <-chan time.Time
	if !covered {
		poll = time.After(max(pollInterval, pollRest*time.Since(start)))
	}
	select {
	case <-ctx.Done():
	case <-poll:
	case <-failures: // events were lost
		settle(ctx, events)
	case <-events:
		settle(ctx, events)
	}
	return false
}

// drain passes on the first error, and reads the rest. fsnotify holds its lock while it sends one, as it does when a
// directory is renamed and then removed, so an error that nobody reads would block Add and Close for ever.
func drain(failures <-chan error) <-chan error {
	first := make(chan error, 1)
	go func() {
		for err := range failures {
			select {
			case first <- err:
			default:
			}
		}
	}()
	return first
}

// settle returns when a burst of events is over.
func settle(ctx context.Context, events <-chan fsnotify.Event) {
	ctx, cancel := context.WithTimeout(ctx, longestBurst)
	defer cancel()
	for {
		select {
		case <-events:
		case <-time.After(quietTime):
			return
		case <-ctx.Done():
			return
		}
	}
}
