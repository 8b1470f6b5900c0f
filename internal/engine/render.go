package engine

import (
	"context"
	"slices"

	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/internal/output"
	"github.com/factmill/factmill/inventory"
)

// RenderOptions say what to render, and what may be done to the output.
type RenderOptions struct {
	Selection
	// Dir is the output folder, and Label how messages spell it.
	Dir, Label              string
	Check, Overwrite, Prune bool
	// CacheDir is where the cache is kept. If it is empty, none is used.
	CacheDir string
	// ExplainCache fills Summary.Rebuilt.
	ExplainCache bool
	// Inspect, if set, is called from any goroutine for each variant whose output differs, while the folder is locked.
	Inspect func(target string, variant output.Variant, outcome output.Outcome)
	// Waiting, if set, is called when another run holds the output folder.
	Waiting func()
}

// Summary is what a render did or, with Check, would do.
type Summary struct {
	Targets                    int
	Changed, Unchanged, Failed int // variants
	// Blocked counts the variants that cannot be written until a protected resource is pruned.
	Blocked int
	// FailedTargets counts those whose variants could not even be listed.
	FailedTargets int
	// Changes lists the files that differ. It is filled only with Check.
	Changes []output.Change
	// Rebuilt lists the variants whose steps had to run.
	Rebuilt []Rebuild
	// Discarded lists the files whose hand edits Overwrite threw away.
	Discarded []string
	// Obsolete is the output that is no longer rendered, and Pruned says whether it was removed.
	Obsolete []output.Removal
	Pruned   bool
}

// Rebuild says why the cache did not spare a variant.
type Rebuild struct {
	Target, App, Reason string
}

// Variants counts the selected variants, whatever became of them.
func (s *Summary) Variants() int { return s.Changed + s.Unchanged + s.Failed + s.Blocked }

// OutOfDate reports whether the output differs from a whole render.
func (s *Summary) OutOfDate() bool { return len(s.Changes) > 0 || len(s.Obsolete) > 0 && !s.Pruned }

func (s *Summary) add(other Summary) {
	s.Changed, s.Unchanged, s.Failed = s.Changed+other.Changed, s.Unchanged+other.Unchanged, s.Failed+other.Failed
	s.Blocked, s.FailedTargets = s.Blocked+other.Blocked, s.FailedTargets+other.FailedTargets
	s.Discarded = append(s.Discarded, other.Discarded...)
	s.Changes, s.Obsolete = append(s.Changes, other.Changes...), append(s.Obsolete, other.Obsolete...)
}

// renderRun is one call of Render.
type renderRun struct {
	*Engine
	RenderOptions
	survey survey
	out    *output.Tree
	census appCensus
}

// Render brings the selected variants' output up to date. A variant that fails keeps its old output.
func (e *Engine) Render(ctx context.Context, options RenderOptions) (summary *Summary, err error) {
	r := &renderRun{Engine: e, RenderOptions: options}
	if r.survey, err = e.survey(ctx); err != nil {
		return nil, err
	}
	r.out, err = output.Open(ctx, options.Dir, output.Options{Check: options.Check, Overwrite: options.Overwrite,
		Protect: e.project.Output.Protect, Live: r.survey.places, Label: options.Label, Waiting: options.Waiting})
	if err != nil {
		return nil, err
	}
	defer func() {
		if closeErr := r.out.Close(); err == nil {
			err = closeErr
		}
	}()
	return r.run(ctx)
}

func (r *renderRun) run(ctx context.Context) (*Summary, error) {
	former, err := r.formerTargets()
	if err != nil {
		return nil, err
	}
	targets, err := r.selectTargets(r.Selection, former)
	if err != nil {
		return nil, err
	}
	r.Report.Add(diag.Subject{}, r.inventory.UnusedFiles())
	perTarget := make([]Summary, len(targets))
	err = r.eachTarget(ctx, targets, func(i int, target *inventory.Target) error {
		err := r.renderTarget(ctx, target, &perTarget[i])
		if err != nil && perTarget[i].Failed == 0 {
			perTarget[i].FailedTargets = 1
		}
		return err
	})
	summary := &Summary{Targets: len(targets)}
	for _, s := range perTarget {
		summary.add(s)
	}
	if err != nil {
		return summary, err
	}
	for _, name := range former {
		if r.hasFormer(name) {
			r.Report.Add(diag.Subject{Target: name}, r.retire(name, summary))
		}
	}
	if err := r.checkApps(ctx, r.Selection, &r.census); err != nil {
		if summary.Variants() == 0 {
			return nil, err
		}
		return summary, err
	}
	if r.Prune && !r.Check && !r.failed() && len(summary.Obsolete) > 0 {
		if err := r.out.Prune(summary.Obsolete); err != nil {
			return summary, err
		}
		summary.Pruned, summary.Changed, summary.Blocked = true, summary.Changed+summary.Blocked, 0
	}
	return summary, nil
}

// formerTargets lists the targets that have output but are no longer in the project.
func (r *renderRun) formerTargets() ([]string, error) {
	indexed, err := r.out.Targets()
	current := r.TargetNames()
	return slices.DeleteFunc(indexed, func(name string) bool {
		_, found := slices.BinarySearch(current, name)
		return found
	}), err
}

func (r *renderRun) retire(name string, summary *Summary) error {
	out, err := r.out.Target(name)
	if err == nil {
		summary.Obsolete = append(summary.Obsolete, out.Stale(r.outsideSelection)...)
	}
	return err
}

// outsideSelection reports whether an indexed variant is none of this run's business.
func (r *renderRun) outsideSelection(app, _ string) bool {
	if len(r.Apps) > 0 {
		r.census.add(app)
	}
	return !r.hasApp(app)
}

func (r *renderRun) renderTarget(ctx context.Context, target *inventory.Target, summary *Summary) error {
	p, err := r.plan(target)
	if err != nil {
		return err
	}
	defer r.reportWarnings(p.facts)
	if len(r.Apps) > 0 {
		r.census.add(p.appNames()...)
	}
	out, err := r.out.Target(target.Name)
	if err != nil {
		return err
	}
	rendered := r.renderVariants(ctx, p, summary)
	if ctx.Err() != nil {
		return nil // the interruption is reported once, not for each target
	}
	outcomes, err := out.Write(rendered)
	if err != nil {
		summary.Failed += len(rendered)
		return err
	}
	succeeded := make(map[string]bool, len(outcomes))
	for i, outcome := range outcomes {
		succeeded[rendered[i].App] = outcome.Err == nil
		if r.Inspect != nil && outcome.Err == nil && len(outcome.Changes)+len(outcome.Held) > 0 {
			r.Inspect(target.Name, rendered[i], outcome)
		}
		r.count(diag.Subject{Target: target.Name, App: rendered[i].App}, outcome, summary)
	}
	if p.incomplete == nil {
		summary.Obsolete = append(summary.Obsolete, out.Stale(func(app, dir string) bool {
			v := p.byName[app]
			return r.outsideSelection(app, dir) || v != nil && (!succeeded[app] || v.dir == dir)
		})...)
	}
	return p.incomplete
}

func (r *renderRun) renderVariants(ctx context.Context, p *plan, summary *Summary) []output.Variant {
	var rendered []output.Variant
	for _, v := range p.variants {
		if !r.hasApp(v.Name) || ctx.Err() != nil {
			continue
		}
		files, err := v.files()
		if err == nil {
			err = r.survey.check(v)
		}
		if err != nil {
			r.Report.Add(v.subject(), err)
			summary.Failed++
			continue
		}
		rendered = append(rendered, output.Variant{App: v.Name, Dir: v.dir, Files: files})
	}
	return rendered
}

func (r *renderRun) count(subject diag.Subject, outcome output.Outcome, summary *Summary) {
	summary.Obsolete = append(summary.Obsolete, outcome.Held...)
	switch {
	case outcome.Err != nil:
		r.Report.Add(subject, outcome.Err)
		summary.Failed++
	case outcome.Blocked:
		summary.Blocked++
	case len(outcome.Changes) == 0:
		summary.Unchanged++
	default:
		summary.Changed++
		for _, change := range outcome.Changes {
			if r.Check {
				summary.Changes = append(summary.Changes, change)
			} else if change.Edited {
				summary.Discarded = append(summary.Discarded, change.Path)
			}
		}
	}
}
