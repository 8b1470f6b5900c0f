package render

import (
	"github.com/factmill/factmill/internal/codec"
	"github.com/factmill/factmill/internal/output"
	"github.com/factmill/factmill/inventory/value"
	"github.com/factmill/factmill/render/internal/krm"
)

// Result is what a variant's steps made.
type Result struct {
	bundle   krm.Bundle
	trace    *trace
	pipeline *pipeline
}

// Files returns the variant's files, in path order.
func (r *Result) Files() ([]output.File, error) {
	resources := make([]output.File, len(r.bundle.Resources))
	for i, resource := range r.bundle.Resources {
		resources[i] = output.File{Data: resource.YAML(), Resource: output.ID(resource.ID()), At: resource.At}
	}
	others := make([]output.File, len(r.bundle.Files))
	for i, file := range r.bundle.Files {
		others[i] = output.File{Path: file.Path, Data: file.Data, At: file.At}
	}
	return output.Arrange(resources, others)
}

// Resources returns the resources that a select argument matches, as a list.
func (r *Result) Resources(wanted value.Value) (value.Value, error) {
	selector, err := krm.NewSelector(wanted)
	if err != nil {
		return value.Value{}, err
	}
	var matches []*krm.Resource
	for _, resource := range r.bundle.Resources {
		if selector.Matches(resource) {
			matches = append(matches, resource)
		}
	}
	return toList(matches), nil
}

func toList(resources []*krm.Resource) value.Value {
	items := make([]value.Value, len(resources))
	for i, resource := range resources {
		items[i] = codec.FromNode(resource.Root)
	}
	return value.NewList(items)
}
