package krm

import "go.yaml.in/yaml/v3"

// Document is one resource of a manifest file, parsed once and shared.
type Document struct {
	Root *yaml.Node
}
