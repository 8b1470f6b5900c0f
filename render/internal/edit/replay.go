package edit

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/render/internal/krm"
)

// generated is a variant as its steps made it.
type generated struct {
	krm.Bundle
	masks renames
}

func newGenerated(bundle krm.Bundle) generated {
	ids := make([]krm.ID, len(bundle.Resources))
	for i, r := range bundle.Resources {
		ids[i] = r.ID()
	}
	return generated{bundle, masksFor(ids)}
}

func (g generated) named(resource string) []*krm.Resource {
	return slices.DeleteFunc(slices.Clone(g.Resources), func(r *krm.Resource) bool { return subjectOf(g.masks.id(r.ID())).Resource != resource })
}

// resource finds the subject of some changes, or returns nil. The only resource of its name may be in any namespace.
func (g generated) resource(subject Subject, changes Set) *krm.Resource {
	named := g.named(subject.Resource)
	if i := slices.IndexFunc(named, func(r *krm.Resource) bool { return r.Namespace() == subject.Namespace }); i >= 0 {
		return named[i]
	}
	if len(named) == 1 && !subject.Pinned && !changes.addsSubject() {
		return named[0]
	}
	return nil
}

func (g generated) fileIndex(path string) int {
	return slices.IndexFunc(g.Files, func(f krm.File) bool { return f.Path == path })
}

// root returns a subject as changes see it, or nil. A file is one string.
func (g generated) root(subject Subject, changes Set) *yaml.Node {
	if subject.File != "" {
		if i := g.fileIndex(subject.File); i >= 0 {
			return krm.String(string(g.Files[i].Data))
		}
	} else if r := g.resource(subject, changes); r != nil {
		return g.masks.in(asWritten(r))
	}
	return nil
}

// Replayed is what a replay came to.
type Replayed struct {
	Outcomes []Outcome
	// Resources holds the generated resource that each subject stands for, where there is one.
	Resources map[Subject]*krm.Resource
}

// Replay makes the changes in a bundle. Where one clashes, the generated value stays, unless force is set.
func (s Set) Replay(bundle *krm.Bundle, force bool) (Replayed, error) {
	g, how := newGenerated(*bundle), strict
	if force {
		how = forced
	}
	replayed := Replayed{Resources: map[Subject]*krm.Resource{}}
	roots, places := map[*krm.Resource]*yaml.Node{}, map[*krm.Resource]diag.Pos{}
	resources, files := slices.Clone(g.Resources), slices.Clone(g.Files)
	for _, subject := range s.subjects() {
		changes := s.of(subject)
		r := g.resource(subject, changes)
		before, begun := roots[r]
		if !begun {
			before = g.root(subject, changes)
		}
		root, outcomes := apply(before, changes, how)
		replayed.Outcomes, replayed.Resources[subject] = append(replayed.Outcomes, outcomes...), r
		switch {
		case root == before:
		case subject.File != "":
			files = slices.DeleteFunc(files, func(f krm.File) bool { return f.Path == subject.File })
			if root != nil {
				files = append(files, krm.File{Path: subject.File, Data: []byte(root.Value), At: changes[0].At})
			}
		default:
			if r == nil {
				r = &krm.Resource{Root: root, At: changes[0].At}
				resources = append(resources, r)
			}
			roots[r], places[r] = root, changes[0].At
		}
	}
	names, renamed, err := g.finalNames(roots, places)
	if err != nil {
		return replayed, err
	}
	bundle.Resources, bundle.Files = nil, files
	var problems diag.List
	for _, r := range resources {
		root, edited := roots[r]
		switch {
		case !edited:
			r.Root = renamed.in(r.Root)
		case root == nil:
			continue
		default:
			root = names.in(root)
			problems.Add(checkEdited(r.Root, root, places[r], r.At == places[r]))
			r.Root = root
		}
		bundle.Resources = append(bundle.Resources, r)
	}
	return replayed, problems.Err()
}

// finalNames gives the name that each mark stands for, and the hashed names that the edited roots change.
func (g generated) finalNames(roots map[*krm.Resource]*yaml.Node, places map[*krm.Resource]diag.Pos) (names, renamed renames, err error) {
	names, renamed = renames{}, renames{}
	for _, r := range g.Resources {
		masked, hashed := g.masks[r.Name()]
		if _, isOwner := stem(r.ID()); !hashed || !isOwner {
			continue
		}
		names[masked] = cmp.Or(names[masked], r.Name())
		if root := roots[r]; root != nil && idOf(root).Name == masked {
			name, err := rehashed(r, g.masks.in(r.Root), root)
			if err != nil {
				return nil, nil, diag.Amend(err, func(d *diag.Diagnostic) { d.At, d.Hint = places[r], "put the value in quotes" })
			}
			if name != r.Name() {
				names[masked], renamed[r.Name()] = name, name
			}
		}
	}
	return names, renamed, nil
}

func checkEdited(before, after *yaml.Node, at diag.Pos, isNew bool) error {
	if name := leftoverMark(after); name != "" && (isNew || leftoverMark(before) == "") {
		return diag.Errorf(at, "a kept edit refers to %s, which is no longer generated", name).
			Hintf("change the name in the edit file, or end the edit with `factmill keep --drop`")
	}
	return (&krm.Resource{Root: after, At: at}).Check()
}

// Overlay returns an earlier state of a resource with as many of its changes as have a place there.
func (r Replayed) Overlay(resource *krm.Resource, root *yaml.Node) *yaml.Node {
	var changes Set
	for _, outcome := range r.Outcomes {
		if r.Resources[outcome.Subject] == resource && len(outcome.Field) > 0 {
			changes = append(changes, outcome.Change)
		}
	}
	root, _ = apply(root, changes, forced)
	return root
}

// In returns the generated resource that the subject stands for, or nil.
func (s Subject) In(bundle krm.Bundle) *krm.Resource { return newGenerated(bundle).resource(s, nil) }
