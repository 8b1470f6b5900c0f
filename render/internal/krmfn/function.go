// Package krmfn is the KRM function protocol: what a function is given, and what it gives back.
package krmfn

import "go.yaml.in/yaml/v3"

// Function changes or checks resources. It copies the nodes that it changes, and shares the rest with its input.
// An error means that it failed, and Output.Results may then say more.
type Function func(Input) (Output, error)

// Input is the ResourceList that a function reads. The items carry the protocol's path, index and id annotations.
type Input struct {
	Items  []*yaml.Node
	Config *yaml.Node // nil if there is none
	// FileOf, if set, returns the project file that Config or one of Items was written in, or "". With it, the errors
	// of built-in functions have the file and line of the mistake.
	FileOf func(root *yaml.Node) string
}

// Output is the ResourceList that a function writes.
type Output struct {
	Items   []*yaml.Node
	Results []Result
}

// Severity says how much a result matters. It does not decide whether the function failed.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Info    Severity = "info"
)

// Result is one thing that a function has to say.
type Result struct {
	Message  string
	Severity Severity
	// Resource, Field and File say what it is about, as far as they are set.
	Resource    Reference
	Field, File string
}

// Reference names a resource.
type Reference struct {
	APIVersion, Kind, Namespace, Name string
}
