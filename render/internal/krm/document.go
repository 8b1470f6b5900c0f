package krm

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/internal/codec"
	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/internal/memo"
)

// Document is one resource of a manifest file, parsed once and shared.
type Document struct {
	Root *yaml.Node
	At   diag.Pos

	emit sync.Once
	text []byte
	// derived holds the results of Derive.
	derived memo.Map[any, any]
}

// Resource returns a variant's own copy of the document.
func (d *Document) Resource() *Resource {
	return &Resource{Root: d.Root, At: d.At, Source: d}
}

// YAML returns the resource as the text of a file. The caller must not change it.
func (r *Resource) YAML() []byte {
	d := r.Source
	if d == nil || d.Root != r.Root {
		return emit(r.Root)
	}
	d.emit.Do(func() { d.text = emit(d.Root) })
	return d.text
}

var scratch = sync.Pool{New: func() any { return new([]byte) }}

func emit(root *yaml.Node) []byte {
	buffer := scratch.Get().(*[]byte)
	defer scratch.Put(buffer)
	*buffer = codec.AppendYAML((*buffer)[:0], root)
	return slices.Clip(bytes.Clone(*buffer))
}

// Parse returns the resources in a YAML or JSON file. Lists are unpacked and empty documents left out.
func Parse(file string, data []byte) ([]*Document, error) {
	roots, err := ParseNodes(file, data)
	if err != nil {
		return nil, err
	}
	var documents []*Document
	var problems diag.List
	for _, root := range Unpack(roots) {
		at := codec.Pos(file, root)
		if len(root.Content) > 0 && root.Content[0].Line > 0 {
			at = codec.Pos(file, root.Content[0])
		}
		problems.Add(checkIdentity(root, at))
		documents = append(documents, &Document{Root: root, At: at})
	}
	if len(problems) > 0 {
		return nil, problems
	}
	return documents, nil
}

// ParseNodes returns the documents of a file, which is JSON if its name says so and otherwise YAML.
func ParseNodes(file string, data []byte) ([]*yaml.Node, error) {
	if !strings.EqualFold(path.Ext(file), ".json") {
		return codec.ParseYAML(file, data)
	}
	root, err := codec.ParseJSON(file, data)
	if err != nil {
		return nil, err
	}
	return []*yaml.Node{root}, nil
}

// Unpack returns roots without the null ones, and with each List or typed list replaced by its items.
func Unpack(roots []*yaml.Node) []*yaml.Node {
	unpacked := make([]*yaml.Node, 0, len(roots))
	for _, root := range roots {
		switch {
		case IsNull(root):
		case isList(root):
			for _, item := range Unpack(Items(Child(root, "items"))) {
				unpacked = append(unpacked, withTypeOf(root, item))
			}
		default:
			unpacked = append(unpacked, root)
		}
	}
	return unpacked
}

// isList tells a ConfigMapList from a custom resource such as an AllowList, which has a name.
func isList(root *yaml.Node) bool {
	kind, items := Text(root, "kind"), Child(root, "items")
	if !strings.HasSuffix(kind, "List") || items == nil || !IsNull(items) && items.Kind != yaml.SequenceNode {
		return false
	}
	return kind == "List" || Text(root, "metadata", "name") == "" || Text(first(items), "kind")+"List" == kind
}

func first(list *yaml.Node) *yaml.Node {
	if len(list.Content) == 0 {
		return nil
	}
	return list.Content[0]
}

// withTypeOf gives an item the apiVersion and kind that the API server leaves out inside a typed list.
func withTypeOf(list, item *yaml.Node) *yaml.Node {
	kind := strings.TrimSuffix(Text(list, "kind"), "List")
	if kind == "" || item.Kind != yaml.MappingNode || Child(item, "kind") != nil || Child(item, "apiVersion") != nil {
		return item
	}
	typed := []*yaml.Node{String("apiVersion"), String(Text(list, "apiVersion")), String("kind"), String(kind)}
	return WithContent(item, append(typed, item.Content...))
}

// Check reports a resource that has lost its apiVersion, kind or name, or never had them.
func (r *Resource) Check() error { return checkIdentity(r.Root, r.At) }

func checkIdentity(root *yaml.Node, at diag.Pos) error {
	if root == nil || root.Kind != yaml.MappingNode {
		return diag.Errorf(at, "a resource must be a map, but this is %s", Describe(root)).
			Hintf("write a map with apiVersion, kind and metadata.name")
	}
	for _, keys := range [...][]string{{"apiVersion"}, {"kind"}, {"metadata", "name"}} {
		switch field := Dig(root, keys...); {
		case IsNull(field) || isString(field) && field.Value == "":
			return diag.Errorf(at, "the resource has no %s", strings.Join(keys, ".")).Hintf("%s", identityHint(root))
		case !isString(field):
			return notString(at, strings.Join(keys, "."), field)
		}
	}
	if namespace := Dig(root, "metadata", "namespace"); !IsNull(namespace) && !isString(namespace) {
		return notString(at, "metadata.namespace", namespace)
	}
	return nil
}

func identityHint(root *yaml.Node) string {
	switch {
	case strings.HasPrefix(Text(root, "apiVersion"), "kustomize.config.k8s.io/"):
		return "a kustomization is not a resource: build it with step \"kustomize\""
	case Text(root, "metadata", "generateName") != "":
		return "generateName is not enough to name an output file: add metadata.name"
	default:
		return `every resource needs apiVersion, kind and metadata.name; other files are written by step "file"`
	}
}

func notString(at diag.Pos, name string, field *yaml.Node) error {
	return diag.Errorf(at, "the resource's %s must be a string, but is %s", name, Describe(field)).
		Hintf("write it as text, in quotes")
}

func isString(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && (n.Tag == "!!str" || n.Tag == "!!timestamp")
}
