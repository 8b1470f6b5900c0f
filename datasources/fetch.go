package datasources

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/factmill/factmill/datasources/lock"
	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/inventory/value"
	"github.com/factmill/factmill/plugins"
)

// readers bounds the reads in flight to one source. The host applies the block's own, usually lower, limit.
const readers = 256

// Round asks some of what the lock lacks, and reports whether it asked anything; if so, the project has to be
// evaluated again. Shared data comes first, then the targets' data, and claims only when no read is left,
// so that nothing is allocated for a target that an answer is about to remove.
func (a *Asker) Round(ctx context.Context, r *Resolver, census Census) bool {
	open, ok := a.prepare(ctx, r, census)
	if !ok || len(open) == 0 {
		return false
	}
	stage := func(q *Question) int {
		switch {
		case q.isClaim():
			return 2
		case q.id.Target != "":
			return 1
		}
		return 0
	}
	first := stage(slices.MinFunc(open, func(x, y *Question) int { return stage(x) - stage(y) }))
	bySource := map[string][]*Question{}
	for _, q := range open {
		if stage(q) == first {
			bySource[q.source], a.tried[triedKey{q.file(), q.readKey()}] = append(bySource[q.source], q), true
			a.total++
		}
	}
	var sources sync.WaitGroup
	for name, questions := range bySource {
		if c := a.conns[name]; questions[0].isClaim() {
			sources.Go(func() { a.claimAll(ctx, c, questions) })
		} else {
			sources.Go(func() { a.readAll(ctx, c, questions) })
		}
	}
	sources.Wait()
	return true
}

// prepare returns the questions to ask. ok is false if any is malformed, in which case none should be asked.
func (a *Asker) prepare(ctx context.Context, r *Resolver, census Census) (open []*Question, ok bool) {
	if a.tried == nil {
		a.tried = map[triedKey]bool{}
	}
	ok = true
	keys, unusable := map[string]*Question{}, map[string]error{}
	for _, q := range census.Questions {
		var err error
		switch first := keys[q.file()]; {
		case first != nil && first.readKey() == q.readKey():
			continue
		case first != nil:
			err = diag.Errorf(q.argsAt(), "the key %s is claimed twice, with different requests", q.key).
				Notef(first.argsAt(), "it is also claimed").Hintf("put what differs, such as target.id, in the key")
		case !a.isOpen(q):
			keys[q.file()] = q
			continue
		default:
			keys[q.file()] = q
			if err = unusable[q.source]; err == nil {
				_, err = a.connect(ctx, r, q.source)
				unusable[q.source] = err
			}
			if err == nil {
				err = a.conns[q.source].check(q)
			}
		}
		switch {
		case err == nil:
			open = append(open, q)
		case !diag.IsWaiting(err): // otherwise the source's own arguments need an answer first
			a.Report.Add(q.subject, diag.Locate(err, q.block.source.Pos()))
			ok = false
		}
	}
	return open, ok
}

func (c *conn) check(q *Question) error {
	if q.isClaim() {
		return c.CheckRequest(q.args, q.argsAt())
	}
	return c.CheckQuery(q.args, q.argsAt())
}

// isOpen reports whether this run has yet to ask a question.
func (a *Asker) isOpen(q *Question) bool {
	if q.isClaim() {
		if record := a.Lock.Claim(q.key); record != nil && record.Answered() {
			return false
		}
	} else if record := a.Lock.Data(q.id); record != nil && record.Pending == "" && q.isRecordedBy(record) && !a.refreshes(q) {
		return false
	}
	return !a.tried[triedKey{q.file(), q.readKey()}]
}

func (a *Asker) refreshes(q *Question) bool {
	return a.Refresh != nil && a.Refresh(q.block.name, q.source)
}

func (a *Asker) readAll(ctx context.Context, c *conn, questions []*Question) {
	queue := make(chan *Question)
	var workers sync.WaitGroup
	for range min(readers, len(questions)) {
		workers.Go(func() {
			for q := range queue {
				a.finish(ctx, q, a.read(ctx, c, q))
			}
		})
	}
	for _, q := range questions {
		queue <- q
	}
	close(queue)
	workers.Wait()
}

func (a *Asker) read(ctx context.Context, c *conn, q *Question) error {
	got, err := a.reads.Get(q.readKey(), func() (reply, error) {
		return c.call(func() (plugins.Answer, error) { return c.Read(ctx, q.args) })
	})
	if err != nil {
		return err
	}
	next := lock.Data{ID: q.id, Source: q.source, Query: q.args, Pick: q.pick, Pending: got.Pending}
	switch {
	case got.Sensitive:
		return refuseSecret(q.block.at, q.block)
	case got.Pending == "":
		if next.Value, err = q.applyPick(got.value); err != nil {
			return err
		}
		if err := q.checkNotEmpty(next.Value); err != nil {
			return err
		}
	}
	change, err := a.compare(q, a.Lock.Data(q.id), next)
	if err == nil {
		err = a.Writer.PutData(a.Lock, next)
	}
	if err == nil && change.Action != "" {
		a.record(change)
	}
	return err
}

// compare describes a new answer, and refuses one that loses records of the old answer to the same query.
func (a *Asker) compare(q *Question, old *lock.Data, next lock.Data) (Change, error) {
	change := Change{Action: Fetched, Name: q.name(), Summary: summarise(next.Value)}
	if next.Pending != "" {
		change.Action, change.Summary = Waiting, next.Pending
	}
	switch {
	case old == nil || old.Pending != "" && old.Pending != next.Pending:
		return change, nil
	case old.Pending == next.Pending && value.Equal(old.Value, next.Value):
		return Change{}, nil
	}
	difference := differ(old.Value, next.Value)
	if next.Pending == "" {
		change.Action, change.Details = Changed, difference.lines
	} else {
		difference.lost = []string{"all of it, since it is now pending"}
	}
	if len(difference.lost) > 0 && !a.AllowShrink && a.refreshes(q) && old.Source == q.source && value.Equal(old.Query, q.args) {
		return change, diag.Errorf(q.block.at, "the new answer to %s loses records: %s", q.block, diag.Enumerate(difference.lost, 10)).
			Hintf("the lock keeps the old answer; if they are really gone, add --allow-shrink")
	}
	return change, nil
}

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

// Conclude reports what is still wrong after the last round. If the census is of the whole project, it also drops
// the data that no block asks for any more, and warns of the claims that none makes.
func (a *Asker) Conclude(census Census, whole bool) {
	failed := a.Report.Count(diag.Error) > 0
	for _, problem := range census.Problems {
		// The reason that an answer is missing has been given already.
		if !failed || problem.Lack != diag.Unanswered {
			a.Report.Add(problem.Subject, problem.Diagnostic)
		}
	}
	if !whole || census.Partial || a.Report.Count(diag.Error) > 0 {
		return
	}
	declared := census.files()
	for _, record := range a.Lock.AllData() {
		if declared[lock.DataFile(record.ID)] {
			continue
		}
		if err := a.Writer.DropData(a.Lock, record.ID); err != nil {
			a.Report.Add(diag.Subject{}, err)
			return
		}
		a.record(Change{Action: Dropped, Name: dataName(record.ID)})
	}
	if keys := a.Undeclared(census); len(keys) > 0 {
		a.Report.Add(diag.Subject{}, diag.Warnf(diag.Pos{}, "no block makes these claims any more, and they stay held: %s", diag.Enumerate(keys, 10)).
			Hintf(`give them back with "factmill release"`))
	}
}

func (c Census) files() map[string]bool {
	files := make(map[string]bool, len(c.Questions))
	for _, q := range c.Questions {
		files[q.file()] = true
	}
	return files
}
