package plugins

import (
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
)

// Package is one app on one target, as a function made by NewFunction sees it.
type Package struct {
	Target, App string
	// Resources are mapping nodes. The function may change, add, remove and reorder them.
	Resources []*yaml.Node
	// Files starts empty, and holds the files that the function adds.
	Files []File
}

// OfKind returns the resources of one kind, such as "Deployment".
func (p *Package) OfKind(kind string) []*yaml.Node {
	return slices.DeleteFunc(slices.Clone(p.Resources), func(r *yaml.Node) bool { return Text(r, "kind") != kind })
}

// Add appends a resource: a map, a struct with yaml tags, or a node.
func (p *Package) Add(resource any) error {
	node := new(yaml.Node)
	if err := node.Encode(resource); err != nil {
		return err
	}
	if node.Kind != yaml.MappingNode {
		return fmt.Errorf("a resource must be a map, not %T", resource)
	}
	p.Resources = append(p.Resources, node)
	return nil
}

// AddFile appends a file that is not a resource.
func (p *Package) AddFile(path string, data []byte) {
	p.Files = append(p.Files, File{Path: path, Data: data})
}

// Get follows keys down from a mapping node. It returns nil if one is missing.
func Get(node *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		if node == nil || node.Kind != yaml.MappingNode {
			return nil
		}
		pairs := node.Content
		node = nil
		for i := 0; i+1 < len(pairs) && node == nil; i += 2 {
			if pairs[i].Value == key {
				node = pairs[i+1]
			}
		}
		if node != nil && node.Kind == yaml.AliasNode {
			node = node.Alias
		}
	}
	return node
}

// Text returns the scalar that keys lead to, or "" if there is none.
func Text(node *yaml.Node, keys ...string) string {
	if node = Get(node, keys...); node == nil || node.ShortTag() == "!!null" {
		return ""
	}
	return node.Value
}

// Set puts value where keys lead, making the maps on the way. The comments on a value that it replaces stay.
func Set(node *yaml.Node, value any, keys ...string) error {
	if node == nil {
		return errors.New("cannot set a field of a node that is missing")
	}
	var encoded yaml.Node
	if err := encoded.Encode(value); err != nil {
		return err
	}
	for _, key := range keys {
		if node.ShortTag() == "!!null" {
			node.Kind, node.Tag, node.Value = yaml.MappingNode, "!!map", ""
		}
		if node.Kind != yaml.MappingNode {
			return fmt.Errorf("cannot set %q in a value that is not a map", key)
		}
		child := Get(node, key)
		if child == nil {
			name := new(yaml.Node)
			if err := name.Encode(key); err != nil {
				return err
			}
			child = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
			node.Content = append(node.Content, name, child)
		}
		node = child
	}
	node.Kind, node.Tag, node.Style, node.Value, node.Content = encoded.Kind, encoded.Tag, encoded.Style, encoded.Value, encoded.Content
	return nil
}
