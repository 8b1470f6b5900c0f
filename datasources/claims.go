package datasources

import (
	"context"
	"slices"

	"github.com/factmill/factmill/datasources/lock"
	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/internal/host"
	"github.com/factmill/factmill/inventory/value"
	"github.com/factmill/factmill/plugins"
)

// Undeclared lists the keys that the lock holds and a census does not claim.
func (a *Asker) Undeclared(census Census) []string {
	declared := census.files()
	var keys []string
	for _, record := range a.Lock.Claims() {
		if !declared[lock.ClaimFile(record.Key)] {
			keys = append(keys, record.Key)
		}
	}
	return keys
}

// Keys lists the claims in the lock.
func (a *Asker) Keys() []string {
	var keys []string
	for _, record := range a.Lock.Claims() {
		keys = append(keys, record.Key)
	}
	return keys
}

// ReleaseMode says how far Release goes.
type ReleaseMode uint8

// The modes.
const (
	GiveBack ReleaseMode = iota
	Forget               // drop the record, and do not tell the source
	Pretend
)

// Release gives a claim back, and only then drops it from the lock, so that a kill in between leaks nothing.
func (a *Asker) Release(ctx context.Context, r *Resolver, key string, mode ReleaseMode) error {
	record := a.Lock.Claim(key)
	if mode == GiveBack && !a.isLockOnly(ctx, record.Plugin) {
		c, err := a.connect(ctx, r, record.Source)
		if err == nil {
			err = c.Release(ctx, heldOf(record))
		}
		if err != nil {
			return diag.Amend(err, func(d *diag.Diagnostic) {
				*d = *d.Notef(diag.Pos{}, "the claim %s stays held; --forget drops it without telling the source", key)
			})
		}
	}
	if mode != Pretend {
		if err := a.Writer.DropClaim(a.Lock, key); err != nil {
			return err
		}
	}
	a.record(Change{Action: Released, Name: key, Summary: summariseClaim(record.Value)})
	return nil
}

// isLockOnly knows the built-in sources that need not be told of a release, so that it works even if their block is
// gone or the lock has overlaps.
func (a *Asker) isLockOnly(ctx context.Context, plugin string) bool {
	if !a.Host.IsBuiltin(plugin) {
		return false
	}
	source, err := a.Host.Source(ctx, host.Ref{Plugin: plugin})
	return err == nil && source.Describe().LockOnly
}

func heldOf(record *lock.Claim) plugins.Held {
	held := plugins.Held{Key: record.Key, Allocation: record.Allocation}
	held.Request, _ = record.Request.MarshalJSON() // it cannot fail
	if record.Answered() {
		held.Value, _ = record.Value.MarshalJSON()
	}
	return held
}

// Prompt is a claim that waits for a person.
type Prompt struct {
	Key, Ask string
}

// Prompts lists the claims of a census that wait for a person, in key order.
func (a *Asker) Prompts(census Census) []Prompt {
	declared := census.files()
	var prompts []Prompt
	for _, record := range a.Lock.Claims() {
		if record.Plugin == manualPlugin && !record.Answered() && declared[lock.ClaimFile(record.Key)] {
			prompts = append(prompts, Prompt{record.Key, record.Pending})
		}
	}
	return prompts
}

// Pose puts one claim of a census in the lock as pending, if it is for a person and not there yet.
// That lets an answer come before the first fetch.
func (a *Asker) Pose(ctx context.Context, r *Resolver, census Census, key string) {
	i := slices.IndexFunc(census.Questions, func(q *Question) bool { return q.key == key })
	if i < 0 {
		return
	}
	q := census.Questions[i]
	if c, err := a.connect(ctx, r, q.source); err == nil && c.plugin == manualPlugin {
		before := len(a.changes)
		a.Round(ctx, r, Census{Questions: []*Question{q}})
		a.changes = a.changes[:before]
	}
}

// Answer gives a person's answer to a claim. replace allows changing one that was given before.
func (a *Asker) Answer(key string, answer value.Value, replace bool) error {
	whole := value.NewMap(value.Entry{Key: "value", Value: answer})
	switch record := a.Lock.Claim(key); {
	case record == nil:
		var waiting []string
		for _, other := range a.Lock.Claims() {
			if other.Plugin == manualPlugin {
				waiting = append(waiting, other.Key)
			}
		}
		return diag.Errorf(diag.Pos{}, "no claim %s waits for an answer", key).Hintf(`"factmill fetch" lists those that do`).Suggest(key, waiting)
	case record.Plugin != manualPlugin:
		return diag.Errorf(diag.Pos{}, "the claim %s is for the source %q to answer", key, record.Source).
			Hintf(`only claims on a source with plugin = "manual" take an answer`)
	case record.Answered() && !replace && !value.Equal(record.Value, whole):
		return diag.Errorf(diag.Pos{}, "the claim %s has the answer %s already", key, summariseClaim(record.Value)).Hintf("add --replace to change it")
	default:
		next := *record
		next.Value, next.Pending = whole, ""
		if err := a.Writer.PutClaim(a.Lock, next); err != nil {
			return err
		}
	}
	a.changes = slices.DeleteFunc(a.changes, func(c Change) bool { return c.Name == key && c.Action == Waiting })
	a.record(Change{Action: Answered, Name: key, Summary: answer.Brief()})
	return nil
}
