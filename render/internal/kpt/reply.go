package kpt

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/internal/tree"
	"github.com/factmill/factmill/render/internal/krm"
	"github.com/factmill/factmill/render/internal/krmfn"
)

// reply makes items of what a mutator returned.
type reply struct {
	run       *run
	part      *part
	step      *step
	config    *yaml.Node
	losesForm bool
	sent      []item
	// claimed marks the sent items that have come back.
	claimed []bool
	// moved is set if any item is in a new place.
	moved bool
}

func (r *reply) read(roots []*yaml.Node) ([]item, error) {
	items := make([]item, len(roots))
	for i, root := range roots {
		var err error
		if items[i], err = r.item(root, r.predecessor(root, i)); err != nil {
			return nil, err
		}
	}
	return items, nil
}

// predecessor returns the index of the sent item that root continues or copies, or -1.
func (r *reply) predecessor(root *yaml.Node, position int) int {
	annotations := annotationsOf(root)
	if position < len(r.sent) && annotations == annotationsOf(r.sent[position].root) {
		return position
	}
	// A function that rewrites values can hit the ids too. The one in this position is then still the likeliest.
	if position < len(r.sent) && identity(root) == identity(r.sent[position].root) && krm.Text(annotations, krmfn.PathKey) == r.sent[position].path &&
		krm.Text(annotations, krmfn.PackageKey) == r.sent[position].part {
		return position
	}
	if id, err := strconv.Atoi(cmp.Or(krm.Text(annotations, krmfn.IDKey), krm.Text(annotations, krmfn.OldIDKey))); err == nil {
		if i := slices.IndexFunc(r.sent, func(it item) bool { return it.id == id }); i >= 0 {
			return i
		}
	}
	for i, it := range r.sent {
		if !r.claimed[i] && identity(it.root) == identity(root) {
			return i
		}
	}
	return -1
}

func (r *reply) item(root *yaml.Node, predecessor int) (item, error) {
	var before item
	continues := predecessor >= 0 && !r.claimed[predecessor]
	if predecessor >= 0 {
		before, r.claimed[predecessor] = r.sent[predecessor], true
	}
	if r.losesForm {
		root = restore(before.root, root)
	}
	it := before
	it.root = root
	if root != before.root {
		file := changedSpelling(annotationsOf(root), krmfn.PathKey, krmfn.OldPathKey, before.path)
		if err := checkResource(root, file, diag.Pos{}); err != nil {
			return it, diag.Errorf(r.step.at, "%s returned something that is not a resource: %v", r.step.title(), err).
				Hintf("every item needs apiVersion, kind and metadata.name")
		}
	}
	if !continues || annotationsOf(root) != annotationsOf(before.root) {
		if err := r.settle(&it, continues); err != nil {
			return it, err
		}
	}
	if r.run.trace != nil {
		it.root = r.run.trace.mark(before.root, it, r.part, r.step, r.config)
	}
	return it, nil
}

// settle finds the place that an item's annotations now name, and makes them agree with each other again.
func (r *reply) settle(it *item, continues bool) error {
	annotations, was := annotationsOf(it.root), it.place
	if it.origin == nil {
		it.origin, it.part = &origin{at: r.step.at, compact: true}, r.part.dir
	}
	if !continues {
		r.run.lastID++
		it.id = r.run.lastID
	}
	if owner := krm.Text(annotations, krmfn.PackageKey); slices.ContainsFunc(r.run.order, func(pt *part) bool { return pt.dir == owner }) {
		it.part = owner
	}
	index := cmp.Or(changedSpelling(annotations, krmfn.IndexKey, krmfn.OldIndexKey, strconv.Itoa(was.index)), "0")
	var err error
	if it.index, err = strconv.Atoi(index); err != nil || it.index < 0 {
		return diag.Errorf(r.step.at, "%s gave %s the index %q", r.step.title(), identity(it.root), index).Hintf("%s is a number, from 0", krmfn.IndexKey)
	}
	written := changedSpelling(annotations, krmfn.PathKey, krmfn.OldPathKey, was.path)
	if written == "" {
		id := identity(it.root)
		it.part, written = r.part.dir, path.Join(path.Dir(r.step.configPath), id.Namespace, strings.ToLower(id.Kind)+"_"+id.Name+".yaml")
	}
	if it.path, err = tree.Join(".", written); err != nil || it.path == "." || !tree.Within(it.path, ".") {
		return diag.Errorf(r.step.at, "%s put %s in %s, which is outside the package", r.step.title(), identity(it.root), written).
			Hintf("%s is a file's path below the package's directory", krmfn.PathKey)
	}
	r.moved = r.moved || !continues || it.place != was
	it.root = it.annotated(it.root)
	return nil
}

// changedSpelling returns an annotation that has two keys. A function may have changed either.
func changedSpelling(annotations *yaml.Node, key, oldKey, was string) string {
	text, oldText := krm.Text(annotations, key), krm.Text(annotations, oldKey)
	if text == "" || text == was && oldText != "" {
		return oldText
	}
	return text
}
