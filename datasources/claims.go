package datasources

import (
	"cmp"
	"context"
	"slices"

	"github.com/factmill/factmill/datasources/lock"
	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/internal/host"
	"github.com/factmill/factmill/inventory/value"
	"github.com/factmill/factmill/plugins"
)

// claimAll goes in key order and saves each answer before the next, so that a run that was cut short picks up
// where it stopped, with the same result.
func (a *Asker) claimAll(ctx context.Context, c *conn, questions []*Question) {
	slices.SortFunc(questions, func(x, y *Question) int { return cmp.Compare(x.key, y.key) })
	for _, q := range questions {
		if ctx.Err() != nil {
			return
		}
		a.finish(ctx, q, a.claim(ctx, c, q))
	}
}

func (a *Asker) claim(ctx context.Context, c *conn, q *Question) error {
	next := lock.Claim{Key: q.key, Source: q.source, Plugin: c.plugin, Request: q.args}
	old := a.Lock.Claim(q.key)
	if old != nil && !q.isHeldBy(old) {
		if err := a.withdraw(ctx, c, old); err != nil {
			return err
		}
		old = nil
	}
	if old == nil && !c.Description().LockOnly {
		// If the reply is lost, this record is how release knows that the source may hold something.
		intent := next
		intent.Asking = true
		if err := a.Writer.PutClaim(a.Lock, intent); err != nil {
			return err
		}
	}
	got, err := c.call(func() (plugins.Answer, error) { return c.Claim(ctx, q.key, q.args) })
	switch {
	case err != nil:
		return err
	case got.Sensitive:
		return refuseSecret(q.block.at, q.block)
	}
	next.Value, next.Pending, next.Allocation = got.value, got.Pending, got.Allocation
	if err := a.Writer.PutClaim(a.Lock, next); err != nil {
		return err
	}
	if got.Pending == "" {
		a.record(Change{Action: Claimed, Name: q.key, Summary: summariseClaim(next.Value)})
	} else if old == nil || old.Pending != got.Pending {
		a.record(Change{Action: Waiting, Name: q.key, Summary: got.Pending})
	}
	return nil
}

// withdraw takes back a request that was never answered, before another is made under its key.
func (a *Asker) withdraw(ctx context.Context, c *conn, old *lock.Claim) error {
	switch {
	case old.Plugin == manualPlugin:
		return nil
	case old.Source != c.name:
		return diag.Errorf(diag.Pos{}, "the claim %s still waits for the source %q", old.Key, old.Source).
			Hintf(`run "factmill release %s" first`, old.Key)
	}
	return diag.Amend(c.Release(ctx, heldOf(old)), func(d *diag.Diagnostic) {
		*d = *d.Hintf(`an earlier request under this key could not be taken back; if it allocated nothing, run "factmill release --forget %s"`, old.Key)
	})
}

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
	action := Releasable
	if mode != Pretend {
		if err := a.Writer.DropClaim(a.Lock, key); err != nil {
			return err
		}
		action = Released
	}
	a.record(Change{Action: action, Name: key, Summary: summariseClaim(record.Value)})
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
		open, faults := a.prepare(ctx, r, Census{Questions: []*Question{q}})
		a.report(faults)
		a.ask(ctx, open)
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
