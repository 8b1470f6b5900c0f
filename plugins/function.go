package plugins

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"go.yaml.in/yaml/v3"
)

// Function is a step that runs as a program of its own. Its output must depend only on its input, because factmill
// caches it. Run is called from many goroutines.
type Function interface {
	// Describe gives the Name, Summary and Config.
	Describe() Description
	Run(ctx context.Context, input FunctionInput) (FunctionOutput, error)
}

// FunctionInput is one variant as the steps before left it.
type FunctionInput struct {
	Config json.RawMessage
	// Resources holds one YAML document each, so that comments survive.
	Resources   [][]byte
	Target, App string
}

// FunctionOutput replaces the variant's resources, and adds files to it.
type FunctionOutput struct {
	Resources [][]byte
	Files     []File
}

// File is output other than a resource. Path is slash-separated and starts from the variant's directory.
type File struct {
	Path string
	Data []byte
}

type typedFunction[Config any] struct {
	description Description
	run         func(context.Context, Config, *Package) error
}

// NewFunction makes a function that changes a Package in place.
func NewFunction[Config any](name, summary string, run func(ctx context.Context, config Config, pkg *Package) error) Function {
	return typedFunction[Config]{Description{Name: name, Summary: summary, Config: SchemaOf[Config]()}, run}
}

func (f typedFunction[Config]) Describe() Description { return f.description }

func (f typedFunction[Config]) Run(ctx context.Context, input FunctionInput) (FunctionOutput, error) {
	config, err := decode[Config]("configuration", input.Config)
	if err != nil {
		return FunctionOutput{}, err
	}
	pkg := &Package{Target: input.Target, App: input.App}
	// A comment that a blank line sets apart from the resource belongs to the document around it.
	documents := make(map[*yaml.Node]*yaml.Node, len(input.Resources))
	for i, text := range input.Resources {
		document := new(yaml.Node)
		if err := yaml.Unmarshal(text, document); err != nil {
			return FunctionOutput{}, fmt.Errorf("resource %d: %w", i+1, err)
		}
		if len(document.Content) != 1 || document.Content[0].Kind != yaml.MappingNode {
			return FunctionOutput{}, fmt.Errorf("resource %d is not a map", i+1)
		}
		documents[document.Content[0]] = document
		pkg.Resources = append(pkg.Resources, document.Content[0])
	}
	if err := f.run(ctx, config, pkg); err != nil {
		return FunctionOutput{}, err
	}
	output := FunctionOutput{Files: pkg.Files}
	for i, resource := range pkg.Resources {
		if resource == nil || resource.Kind != yaml.MappingNode {
			return FunctionOutput{}, fmt.Errorf("resource %d of the result is not a map", i+1)
		}
		if document, ok := documents[resource]; ok {
			resource = document
		}
		var text bytes.Buffer
		encoder := yaml.NewEncoder(&text)
		encoder.SetIndent(2)
		if err := errors.Join(encoder.Encode(resource), encoder.Close()); err != nil {
			return FunctionOutput{}, fmt.Errorf("resource %d of the result: %w", i+1, err)
		}
		output.Resources = append(output.Resources, text.Bytes())
	}
	return output, nil
}
