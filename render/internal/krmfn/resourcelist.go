package krmfn

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/internal/codec"
	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/internal/process"
	"github.com/factmill/factmill/render/internal/krm"
)

const (
	listKind     = "ResourceList"
	protocolHint = "a function prints one ResourceList on stdout; logs belong on stderr"
)

// ErrNoOutput is in the error of a function that succeeded and printed nothing. Only a validator may do that.
var ErrNoOutput = errors.New("printed nothing, where a ResourceList was expected")

// Encode returns the ResourceList that a program reads.
func Encode(in Input) []byte {
	list := krm.With(nil, "apiVersion", krm.String("config.kubernetes.io/v1"))
	list = krm.With(list, "kind", krm.String(listKind))
	list = krm.With(list, "items", &yaml.Node{Kind: yaml.SequenceNode, Tag: "!!seq", Content: in.Items})
	if in.Config != nil {
		list = krm.With(list, "functionConfig", in.Config)
	}
	return codec.AppendYAML(nil, list)
}

// Decode reads what the function called name printed: a ResourceList or, as kpt allows, a List or bare resources.
// The items are maps with a kind; the caller checks the rest of their identity.
func Decode(name string, data []byte) (Output, error) {
	documents, err := codec.ParseYAML("its output", data)
	if err != nil {
		return Output{}, diag.Errorf(diag.Pos{}, "%s printed something other than YAML: %v", name, err).Hintf(protocolHint)
	}
	if len(documents) == 0 {
		return Output{}, fmt.Errorf("%s %w", name, ErrNoOutput)
	}
	out := Output{Items: documents}
	if root, kind := documents[0], krm.Text(documents[0], "kind"); len(documents) == 1 && (kind == listKind || kind == "List") {
		items := krm.Child(root, "items")
		out = Output{Items: krm.Items(items), Results: decodeResults(krm.Child(root, "results"))}
		if !krm.IsNull(items) && items.Kind != yaml.SequenceNode {
			return out, diag.Errorf(diag.Pos{}, "%s printed items that are %s, not a list", name, krm.Describe(items)).Hintf(protocolHint)
		}
	}
	for _, item := range out.Items {
		if kind := krm.Text(item, "kind"); kind == "" || kind == listKind {
			return Output{Results: out.Results}, diag.Errorf(diag.Pos{}, "%s printed something that is no resource, on line %d of its output", name, item.Line).
				Hintf(protocolHint)
		}
	}
	if documents[0].Style&yaml.FlowStyle != 0 {
		dropStyles(documents[0])
	}
	return out, nil
}

// dropStyles takes the brackets and quotes out of freshly parsed JSON, so that it is written like any other YAML.
func dropStyles(n *yaml.Node) {
	if n.Kind != yaml.ScalarNode || n.Tag == "!!str" {
		n.Style, n.Line = 0, 0
	}
	for _, child := range n.Content {
		dropStyles(child)
	}
}

// decodeResults also reads the older forms, where the list is under items, or is a list of such groups.
func decodeResults(n *yaml.Node) []Result {
	if group := krm.Child(n, "items"); group != nil {
		n = group
	}
	var results []Result
	for _, item := range krm.Items(n) {
		if krm.Child(item, "items") != nil {
			results = append(results, decodeResults(item)...)
		} else if item.Kind == yaml.MappingNode {
			results = append(results, decodeResult(item))
		}
	}
	return results
}

func decodeResult(n *yaml.Node) Result {
	text := func(n *yaml.Node, keys ...string) string { return process.Printable(krm.Text(n, keys...)) }
	ref := krm.Child(n, "resourceRef")
	names := ref
	if metadata := krm.Child(ref, "metadata"); metadata != nil && krm.Text(ref, "name") == "" {
		names = metadata
	}
	return Result{
		Message:  text(n, "message"),
		Severity: decodeSeverity(krm.Text(n, "severity")),
		Resource: Reference{APIVersion: text(ref, "apiVersion"), Kind: text(ref, "kind"), Namespace: text(names, "namespace"), Name: text(names, "name")},
		Field:    text(n, "field", "path"),
		File:     text(n, "file", "path"),
	}
}

// decodeSeverity takes a result that names none for an error, as the specification does.
func decodeSeverity(text string) Severity {
	switch strings.ToLower(text) {
	case "info":
		return Info
	case "warning", "warn":
		return Warning
	}
	return Error
}
