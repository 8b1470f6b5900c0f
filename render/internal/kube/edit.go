// Package kube knows Kubernetes kinds: their scope, where their pods are, and how they refer to each other.
//
// Its transformations give resources a new Root and never change a node. A resource they leave alone keeps its Root.
// Errors about an argument have no position: the caller knows where it was written.
package kube

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/render/internal/krm"
)

// Derive makes the node for a string that a transformation computed, so that the caller can record its origin.
type Derive func(text string) *yaml.Node

// edit applies change to every map at a dotted path, going into all the items of any list on the way.
func edit(n *yaml.Node, path string, change func(*yaml.Node) *yaml.Node) *yaml.Node {
	switch {
	case n.Kind == yaml.SequenceNode:
		return editContent(n, func(_ int, item *yaml.Node) *yaml.Node { return edit(item, path, change) })
	case n.Kind != yaml.MappingNode:
		return n
	case path == "":
		return change(n)
	}
	key, rest, _ := strings.Cut(path, ".")
	child := krm.Child(n, key)
	if child == nil {
		return n
	}
	return krm.With(n, key, edit(child, rest, change))
}

// editContent applies change to each node of n.Content, and copies n at most once.
func editContent(n *yaml.Node, change func(i int, child *yaml.Node) *yaml.Node) *yaml.Node {
	result := n
	for i, child := range n.Content {
		switch changed := change(i, child); {
		case changed == child:
		case result == n:
			result = krm.WithItem(n, i, changed)
		default:
			result.Content[i] = withCommentsOf(child, changed)
		}
	}
	return result
}

func withCommentsOf(old, changed *yaml.Node) *yaml.Node {
	if old.HeadComment == changed.HeadComment && old.LineComment == changed.LineComment && old.FootComment == changed.FootComment {
		return changed
	}
	commented := *changed
	commented.HeadComment, commented.LineComment, commented.FootComment = old.HeadComment, old.LineComment, old.FootComment
	return &commented
}

// withText returns the map n with key set to a string node, or n itself if it holds that string already.
func withText(n *yaml.Node, key string, text *yaml.Node) *yaml.Node {
	if krm.Equal(krm.Child(n, key), text) {
		return n
	}
	return krm.With(n, key, text)
}

// withAfter is krm.With for a key that, if it is new, goes right after another.
func withAfter(n *yaml.Node, after, key string, child *yaml.Node) *yaml.Node {
	if krm.Child(n, key) == nil {
		for i := 0; i < len(n.Content); i += 2 {
			if n.Content[i].Value == after {
				return krm.WithContent(n, slices.Concat(n.Content[:i+2], []*yaml.Node{krm.String(key), child}, n.Content[i+2:]))
			}
		}
	}
	return krm.With(n, key, child)
}

// withNamespace sets the namespace in a map that also holds a name.
func withNamespace(n *yaml.Node, key string, namespace *yaml.Node) *yaml.Node {
	if krm.Equal(krm.Child(n, key), namespace) {
		return n
	}
	return withAfter(n, "name", key, namespace)
}

func setName(r *krm.Resource, name *yaml.Node) {
	r.Root = krm.With(r.Root, "metadata", withText(krm.Child(r.Root, "metadata"), "name", name))
}
