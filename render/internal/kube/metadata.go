package kube

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/render/internal/krm"
)

// Pair is a label or annotation. Both nodes are strings; a nil Value removes the key.
type Pair struct {
	Key, Value *yaml.Node
}

// Reach says how far into a resource labels go. Each includes the ones before it.
type Reach uint8

// The reaches, from the least to the most.
const (
	Metadata  Reach = iota
	Templates       // of pods and jobs
	Selectors       // and a StatefulSet's volume claim templates, which are as immutable as its selector
)

// SetLabels sets and removes labels. It stops at the first resource that cannot take them.
func SetLabels(resources []*krm.Resource, pairs []Pair, reach Reach) error {
	var pods []pod
	if reach == Selectors {
		pods = podsOf(resources)
	}
	for _, r := range resources {
		s := stamp{resource: r, field: "labels", pairs: pairs}
		root := s.onMetadata(reach >= Templates)
		if reach == Selectors {
			root = s.onSelectors(root, pods)
		}
		if s.err != nil {
			return s.err
		}
		r.Root = root
	}
	return nil
}

// SetAnnotations sets and removes annotations, in pod and job templates too if templates is set.
func SetAnnotations(resources []*krm.Resource, pairs []Pair, templates bool) error {
	for _, r := range resources {
		s := stamp{resource: r, field: "annotations", pairs: pairs}
		root := s.onMetadata(templates)
		if s.err != nil {
			return s.err
		}
		r.Root = root
	}
	return nil
}

// stamp puts pairs on one resource, and keeps any error for the end.
type stamp struct {
	resource *krm.Resource
	field    string // of metadata
	pairs    []Pair
	err      error
}

func (s *stamp) onMetadata(templates bool) *yaml.Node {
	root := s.onObject(s.resource.Root)
	if !templates {
		return root
	}
	kind := kindOf(s.resource)
	if path, ok := podPath(kind, root); ok && path != "" {
		root = edit(root, path, s.onObject)
	}
	if kind == (groupKind{"batch", "CronJob"}) {
		root = edit(root, "spec.jobTemplate", s.onObject)
	}
	return root
}

// onObject stamps a resource or a template.
func (s *stamp) onObject(object *yaml.Node) *yaml.Node {
	metadata := krm.Child(object, "metadata")
	if !s.isMap(metadata, "metadata") {
		return object
	}
	switch changed := s.onChild(metadata, s.field); {
	case changed == metadata:
		return object
	case metadata == nil:
		return krm.WithContent(object, slices.Concat([]*yaml.Node{krm.String("metadata"), changed}, object.Content))
	default:
		return krm.With(object, "metadata", changed)
	}
}

// onChild stamps the map at key, which it creates if need be and removes with its last entry.
func (s *stamp) onChild(parent *yaml.Node, key string) *yaml.Node {
	old := krm.Child(parent, key)
	if !s.isMap(old, key) {
		return parent
	}
	switch changed := s.onMap(old); {
	case changed == old:
		return parent
	case len(changed.Content) == 0:
		return krm.Without(parent, key)
	default:
		return krm.With(parent, key, changed)
	}
}

func (s *stamp) onMap(n *yaml.Node) *yaml.Node {
	added := make([]*yaml.Node, 0, 16)
	for _, p := range s.pairs {
		switch {
		case p.Value == nil:
			n = krm.Without(n, p.Key.Value)
		case krm.Child(n, p.Key.Value) != nil:
			n = withText(n, p.Key.Value, p.Value)
		default:
			added = append(added, p.Key, p.Value)
		}
	}
	switch {
	case len(added) == 0:
		return n
	case krm.IsNull(n):
		return newMap(slices.Clone(added))
	default:
		return krm.WithContent(n, slices.Concat(n.Content, added))
	}
}

func newMap(content []*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map", Content: content}
}

// isMap accepts a map or nothing, and records an error for anything else.
func (s *stamp) isMap(n *yaml.Node, key string) bool {
	if krm.IsNull(n) || n.Kind == yaml.MappingNode {
		return true
	}
	s.err = diag.Errorf(s.resource.At, "%s in %s must be a map, but is %s", key, s.resource.ID(), krm.Describe(n)).
		Hintf("write it as key: value pairs")
	return false
}
