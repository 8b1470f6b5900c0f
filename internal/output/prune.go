package output

import (
	"maps"
	"slices"

	"github.com/factmill/factmill/internal/diag"
)

// doomed is the removals of one Prune, by target and directory.
type doomed map[string]map[string][]Removal

// Prune carries out removals from Stale and Outcome.Held. If one is refused, as for a hand edit, it does none.
// With Check it does nothing.
func (t *Tree) Prune(removals []Removal) error {
	if t.options.Check || len(removals) == 0 {
		return nil
	}
	t.indexes.Lock()
	defer t.indexes.Unlock()
	t.generation++
	all := doomed{}
	for _, r := range removals {
		if err := CheckName(r.Target); err != nil {
			return err
		}
		if _, inUse := t.live[r.Dir]; inUse && r.Resource.isZero() {
			continue
		}
		if all[r.Target] == nil {
			all[r.Target] = map[string][]Removal{}
		}
		all[r.Target][r.Dir] = append(all[r.Target][r.Dir], r)
	}
	owned, err := t.ownedByOthers(all)
	if err != nil {
		return err
	}
	// Planning twice costs less than keeping a fleet's plans in memory.
	for _, rehearsal := range []bool{true, false} {
		var problems diag.List
		for _, name := range slices.Sorted(maps.Keys(all)) {
			problems.Add(t.pruneTarget(name, all[name], owned, rehearsal))
		}
		if len(problems) > 0 {
			return problems
		}
	}
	return nil
}

// removesWhole is false for a directory that another app has taken over since it was found stale.
func removesWhole(removals []Removal, e entry) bool {
	return slices.ContainsFunc(removals, func(r Removal) bool { return r.Resource.isZero() && r.App == e.app })
}

// ownedByOthers finds the files of remaining variants that lie inside a directory to be removed, by folded path.
// They come about when a layout nests a new directory in an old one, or changes only its case.
func (t *Tree) ownedByOthers(all doomed) (map[string][]string, error) {
	dirs := map[string]bool{}
	for _, removals := range all {
		for dir := range removals {
			dirs[fold(dir)] = true
		}
	}
	targets, err := t.Targets()
	if err != nil {
		return nil, err
	}
	owned := map[string][]string{}
	for _, target := range targets {
		parsed, _, err := t.readIndex(indexPath(target))
		if err != nil {
			return nil, err
		}
		for dir, e := range parsed.index {
			if removesWhole(all[target][dir], e) {
				continue
			}
			for _, file := range e.files {
				path := dir + "/" + file.path
				folded := fold(path)
				for above := range parents(folded) {
					if dirs[above] {
						owned[folded] = append(owned[folded], path)
					}
				}
			}
		}
	}
	return owned, nil
}

func (t *Tree) pruneTarget(name string, removals map[string][]Removal, owned map[string][]string, rehearsal bool) error {
	target, err := t.loadTarget(name)
	if err != nil {
		return err
	}
	d := newDisk(t.fs)
	var plans []*plan
	for _, dir := range slices.Sorted(maps.Keys(removals)) {
		p := target.newPlan(d, target.index[dir].app, dir)
		if removesWhole(removals[dir], p.old) {
			p.removeVariant(owned)
		} else {
			p.removeResources(removals[dir])
		}
		plans = append(plans, p)
	}
	var problems diag.List
	if !rehearsal {
		_, err := target.apply(plans)
		problems.Add(err)
	}
	for _, p := range plans {
		problems = append(problems, p.problems...)
	}
	return problems.Err()
}

func (p *plan) removeVariant(owned map[string][]string) {
	p.old.files = slices.DeleteFunc(slices.Clone(p.old.files), func(file record) bool {
		path := p.dir + "/" + file.path
		return slices.ContainsFunc(owned[fold(path)], func(other string) bool { return other == path || p.tree.fs.same(other, path) })
	})
	p.change(nil, nil)
}

func (p *plan) removeResources(removals []Removal) {
	released := map[ID]bool{}
	var blocked *Variant
	for _, r := range removals {
		if !r.Resource.isZero() {
			released[r.Resource], blocked = true, r.blocked
		}
	}
	isReleased := func(file record) bool { return released[file.resource] }
	switch {
	case blocked != nil:
		held := slices.DeleteFunc(p.protected(blocked.Files), isReleased)
		if !blocks(held, blocked.Files) || len(held) == 0 {
			p.app = blocked.App
			p.change(blocked.Files, held)
			return
		}
		fallthrough // the variant still waits for a resource that is not being pruned
	case slices.ContainsFunc(p.old.files, isReleased):
		p.change(nil, slices.DeleteFunc(slices.Clone(p.old.files), func(file record) bool {
			return isReleased(file) || file.path == kustomizationFile
		}))
	}
}
