package kptfn

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/render/internal/krm"
)

// fieldSpec names a field in the resources of a type. An empty group, version or kind stands for any.
type fieldSpec struct {
	group, version, kind string
	path                 []string
	// created counts the keys at the end of the path that are made if they are missing.
	created int
}

// field reads a built-in path, in which the keys after a '+' are created.
func field(path string) fieldSpec {
	var spec fieldSpec
	if _, created, ok := strings.Cut(path, "+"); ok {
		spec.created = strings.Count(created, "/") + 1
	}
	spec.path = strings.Split(strings.Replace(path, "+", "", 1), "/")
	return spec
}

func fields(paths ...string) []fieldSpec {
	specs := make([]fieldSpec, len(paths))
	for i, path := range paths {
		specs[i] = field(path)
	}
	return specs
}

// fieldSpecs reads the list under key, or under its older name.
func (c *call) fieldSpecs(config *yaml.Node, key string) []fieldSpec {
	const olderKey = "fieldSpecs"
	if older := krm.Child(config, olderKey); !krm.IsNull(older) {
		if !krm.IsNull(krm.Child(config, key)) {
			c.fail(c.configError(older, "both %s and its older name %s are set", key, olderKey).Hintf("move the entries to %s", key))
		}
		key = olderKey
	}
	var specs []fieldSpec
	for _, item := range c.mapsAt(config, key, "group", "version", "kind", "path", "create") {
		spec := fieldSpec{
			group: c.textAt(item, "group"), version: c.textAt(item, "version"), kind: c.textAt(item, "kind"),
			path: splitEscaped(c.textAt(item, "path"), "/"),
		}
		if slices.Contains(spec.path, "") {
			c.fail(c.configError(item, "an entry of %s has no path, or an empty key in it", key).Hintf("write it like path: spec/template/metadata"))
		}
		if c.flagAt(item, "create") {
			spec.created = len(spec.path)
		}
		specs = append(specs, spec)
	}
	return specs
}

// splitEscaped splits a path at each separator that has no backslash before it. It may start with one.
func splitEscaped(path, separator string) []string {
	var parts []string
	for part := range strings.SplitSeq(strings.TrimPrefix(path, separator), separator) {
		if last := len(parts) - 1; last >= 0 && strings.HasSuffix(parts[last], `\`) {
			parts[last] = strings.TrimSuffix(parts[last], `\`) + separator + part
		} else {
			parts = append(parts, part)
		}
	}
	return parts
}

func (s fieldSpec) covers(r *krm.Resource) bool {
	return (s.kind == "" || s.kind == r.Kind()) && (s.group == "" || s.group == r.Group()) && (s.version == "" || s.version == versionOf(r))
}

// fieldEdit changes the fields that specs name.
type fieldEdit struct {
	// kind is what the field must be.
	kind yaml.Kind
	// change gets nil or null for a field that is to be created, and returns its argument to leave things as they are.
	change func(*yaml.Node) *yaml.Node
}

// editFields applies an edit to r, going into every item of the lists on the way.
func (c *call) editFields(r *krm.Resource, specs []fieldSpec, edit fieldEdit) error {
	for _, spec := range specs {
		if !spec.covers(r) {
			continue
		}
		root, misfit := edit.below(r.Root, spec.path, spec.created)
		if misfit != nil {
			return diag.Errorf(c.place(r.Root, misfit), "cannot set %s in %s: found %s", strings.Join(spec.path, "/"), r.ID(), krm.Describe(misfit)).
				Hintf("correct the resource, or leave it out with the function's exclude")
		}
		r.Root = root
	}
	return nil
}

// below returns n after the edit, or the node that is of the wrong kind for it.
func (e fieldEdit) below(n *yaml.Node, path []string, created int) (changed, misfit *yaml.Node) {
	switch {
	case krm.IsNull(n) && len(path) >= created:
		return n, nil
	case len(path) == 0 && (krm.IsNull(n) || n.Kind == e.kind):
		return e.change(n), nil
	case n != nil && n.Kind == yaml.SequenceNode:
		changed, _ = editContent(n, func(_ int, item *yaml.Node) (*yaml.Node, error) {
			if misfit == nil && !krm.IsNull(item) {
				item, misfit = e.below(item, path, created)
			}
			return item, nil
		})
		return changed, misfit
	case len(path) == 0 || !krm.IsNull(n) && n.Kind != yaml.MappingNode:
		return nil, n
	}
	key, isList := strings.CutSuffix(path[0], "[]")
	child := krm.Child(n, key)
	if isList && krm.IsNull(child) {
		return n, nil
	}
	if changed, misfit = e.below(child, path[1:], created); misfit != nil || changed == child {
		return n, misfit
	}
	return krm.With(n, key, changed), nil
}

// setPairs is the edit that puts pairs in a map. Unless add is set, it only updates the keys that are there.
func setPairs(pairs []pair, add bool) fieldEdit {
	made := make([]*yaml.Node, 0, 2*len(pairs))
	for _, p := range pairs {
		made = append(made, krm.String(p.key), asString(nil, p.text, p.from))
	}
	return fieldEdit{yaml.MappingNode, func(n *yaml.Node) *yaml.Node {
		if add && krm.IsNull(n) {
			return &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map", Content: slices.Clip(made)}
		}
		var added []*yaml.Node
		for i, p := range pairs {
			if old := krm.Child(n, p.key); old != nil {
				n = krm.With(n, p.key, asString(old, p.text, p.from))
			} else if add {
				added = append(added, made[2*i:2*i+2]...)
			}
		}
		if len(added) == 0 {
			return n
		}
		return krm.WithContent(n, slices.Concat(n.Content, added))
	}}
}
