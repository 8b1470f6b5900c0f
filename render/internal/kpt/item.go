package kpt

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/render/internal/krm"
	"github.com/factmill/factmill/render/internal/krmfn"
)

// item is a resource on its way through the pipelines.
type item struct {
	root *yaml.Node // with the runner's annotations
	place
	id     int
	origin *origin
}

// place is where an item is written.
type place struct {
	part  string // the directory of the package that owns it
	path  string // below that
	index int
}

func (p place) file() string { return path.Join(p.part, p.path) }

// origin is how an item began.
type origin struct {
	at diag.Pos // its manifest, or the step that made it
	// document is nil for an item that a function made, and annotated is its root as the first function gets it.
	document  *krm.Document
	annotated *yaml.Node
	isConfig  bool // a configPath names its file
	compact   bool // its lists are not indented
	setters   []string
}

func annotationsOf(root *yaml.Node) *yaml.Node { return krm.Dig(root, "metadata", "annotations") }

func withAnnotations(root, annotations *yaml.Node) *yaml.Node {
	return krm.With(root, "metadata", krm.With(krm.Child(root, "metadata"), "annotations", annotations))
}

// annotated returns root with the annotations that say where the item is.
func (it item) annotated(root *yaml.Node) *yaml.Node {
	index, id, indent := strconv.Itoa(it.index), strconv.Itoa(it.id), "wide"
	if it.origin.compact {
		indent = "compact"
	}
	annotations := annotationsOf(root)
	for _, pair := range [...][2]string{
		{krmfn.OldIndexKey, index}, {krmfn.OldPathKey, it.path}, {krmfn.OldIDKey, id},
		{krmfn.IndexKey, index}, {krmfn.PathKey, it.path}, {krmfn.IDKey, id}, {krmfn.PackageKey, it.part}, {krmfn.IndentKey, indent},
	} {
		if n := krm.Child(annotations, pair[0]); n == nil || n.Value != pair[1] || n.Tag != "!!str" {
			annotations = krm.With(annotations, pair[0], krm.String(pair[1]))
		}
	}
	return withAnnotations(root, annotations)
}

// bare returns the item without the runner's annotations, and without the maps that were made only to hold them.
func (it item) bare() *yaml.Node {
	var written *yaml.Node
	if it.origin.document != nil {
		if written = it.origin.document.Root; it.root == it.origin.annotated {
			return written
		}
	}
	annotations := annotationsOf(it.root)
	var kept []*yaml.Node
	for pair := range slices.Chunk(annotations.Content, 2) {
		if !krmfn.IsRunnerKey(pair[0].Value) {
			kept = append(kept, pair...)
		}
	}
	metadata := withOrAsWritten(krm.Child(it.root, "metadata"), "annotations", krm.WithContent(annotations, kept), annotationsOf(written))
	return withOrAsWritten(it.root, "metadata", metadata, krm.Child(written, "metadata"))
}

// withOrAsWritten sets key to a map. An empty one stays only if the author wrote it so.
func withOrAsWritten(n *yaml.Node, key string, child, written *yaml.Node) *yaml.Node {
	switch {
	case len(child.Content) > 0:
		return krm.With(n, key, child)
	case written != nil && len(written.Content) == 0:
		return krm.With(n, key, written)
	}
	return krm.Without(n, key)
}

func (it item) isKptfile() bool { return it.path == kptfileName }

// isForTools reports whether the item is there for kpt, kustomize or a function, and not for a cluster.
func (it item) isForTools() bool {
	return krmfn.IsLocalConfig(it.root) || it.origin.isConfig || isKustomization(it.root, it.path) || isContext(it.root) ||
		strings.HasPrefix(krm.Text(it.root, "apiVersion"), "fn.kpt.dev/") ||
		krm.Text(it.root, "kind") == kptfileName && strings.HasPrefix(krm.Text(it.root, "apiVersion"), "kpt.dev/")
}

func isKustomization(root *yaml.Node, file string) bool {
	name := path.Base(file)
	return name == "kustomization.yaml" || name == "kustomization.yml" || name == "Kustomization" ||
		strings.HasPrefix(krm.Text(root, "apiVersion"), "kustomize.config.k8s.io/")
}

// checkResource reports a document that is not a resource, or cannot take annotations.
func checkResource(root *yaml.Node, file string, at diag.Pos) error {
	if root.Kind != yaml.MappingNode || !isKustomization(root, file) {
		if err := (&krm.Resource{Root: root, At: at}).Check(); err != nil {
			return err
		}
	}
	for _, n := range [...]*yaml.Node{krm.Child(root, "metadata"), annotationsOf(root)} {
		if !krm.IsNull(n) && n.Kind != yaml.MappingNode {
			return diag.Errorf(at, "the resource's metadata and its annotations must be maps, but one is %s", krm.Describe(n)).
				Hintf("write KEY: VALUE lines")
		}
	}
	return nil
}

func identity(root *yaml.Node) krm.ID { return (&krm.Resource{Root: root}).ID() }

func rootsOf(items []item) []*yaml.Node {
	roots := make([]*yaml.Node, len(items))
	for i, it := range items {
		roots[i] = it.root
	}
	return roots
}
