// Package patch applies strategic merge and JSON 6902 patches to resources by path copying.
// Neither the resource nor the patch is changed, and a patch that changes nothing returns the node it was given.
package patch

import (
	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/internal/codec"
	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/render/internal/krm"
)

// Patch is one patch document: a map is a strategic merge patch, and a list is a JSON 6902 one.
type Patch struct {
	Root *yaml.Node
	// File is where Root was parsed from. Without it, errors have no position.
	File string
}

// Apply returns the patched resource, or nil if the patch deletes it.
func (p Patch) Apply(resource *yaml.Node) (*yaml.Node, error) {
	if err := p.Check(); err != nil {
		return nil, err
	}
	if p.IsStrategic() {
		return p.mergeResource(resource)
	}
	return p.applyOperations(resource)
}

// Check reports a document that is neither form of patch.
func (p Patch) Check() error {
	if p.Root.Kind == yaml.MappingNode || p.Root.Kind == yaml.SequenceNode {
		return nil
	}
	return diag.Errorf(p.Pos(), "a patch must be a map or a list, but is %s", krm.Describe(p.Root)).
		Hintf("write a map for a strategic merge or a list of JSON 6902 operations; a path goes in the file argument")
}

// IsStrategic reports whether p is a strategic merge patch.
func (p Patch) IsStrategic() bool { return p.Root.Kind == yaml.MappingNode }

// Pos returns where the patch begins, if it came from a file.
func (p Patch) Pos() diag.Pos { return p.at(p.Root) }

func (p Patch) at(n *yaml.Node) diag.Pos {
	if p.File == "" {
		return diag.Pos{}
	}
	return codec.Pos(p.File, n)
}

// unlessEqual returns changed, or old if the two hold the same data.
func unlessEqual(old, changed *yaml.Node) *yaml.Node {
	if krm.Equal(old, changed) {
		return old
	}
	return changed
}
