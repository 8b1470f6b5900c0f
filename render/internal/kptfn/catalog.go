// Package kptfn holds the functions of kpt's catalog that run without a container.
package kptfn

import (
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/render/internal/krm"
	"github.com/factmill/factmill/render/internal/krmfn"
	"github.com/factmill/factmill/render/internal/kube"
)

// builtin is a function of the catalog. It gives the resources of a call new roots, or replaces the list.
type builtin func(c *call) error

// catalog makes the functions, each with an empty store for what it compiles.
func catalog() map[string]builtin {
	return map[string]builtin{
		"apply-replacements":    new(replacer).run,
		"apply-setters":         applySetters,
		"ensure-name-substring": ensureNameSubstring,
		"search-replace":        new(searcher).run,
		"set-annotations":       setAnnotations,
		"set-image":             setImage,
		"set-labels":            setLabels,
		"set-namespace":         setNamespace,
		"starlark":              new(scripts).run,
	}
}

// Name returns the function that an image names, without its registry, tag or digest.
func Name(image string) string { return path.Base(kube.ParseImage(image).Name) }

// Lookup returns the built-in function for an image. Any registry will do, since teams mirror the catalog.
// The function remembers the scripts and expressions that it has compiled, so keep it for the next call.
func Lookup(image string) (krmfn.Function, bool) {
	run, ok := catalog()[Name(image)]
	if !ok {
		return nil, false
	}
	tag := kube.ParseImage(image).Tag
	return func(in krmfn.Input) (krmfn.Output, error) {
		c := newCall(in, tag)
		if err := run(c); err != nil {
			return krmfn.Output{Results: c.results}, err
		}
		items := make([]*yaml.Node, len(c.resources))
		for i, r := range c.resources {
			items[i] = r.Root
		}
		return krmfn.Output{Items: items, Results: c.results}, nil
	}, true
}

// Names lists the built-in functions, sorted.
func Names() []string { return slices.Sorted(maps.Keys(catalog())) }

// call is one run of a function.
type call struct {
	in        krmfn.Input
	tag       string
	resources []*krm.Resource
	results   []krmfn.Result
	// err is the first mistake in the configuration, so that a function reads all of it and checks once.
	err error
}

func newCall(in krmfn.Input, tag string) *call {
	c := &call{in: in, tag: tag, resources: make([]*krm.Resource, len(in.Items))}
	resources := make([]krm.Resource, len(in.Items))
	for i, item := range in.Items {
		resources[i].Root = item
		c.resources[i] = &resources[i]
	}
	return c
}

// isRelease reports whether the image's tag is one of the releases, or a patch release of one.
func (c *call) isRelease(releases ...string) bool {
	return slices.ContainsFunc(releases, func(release string) bool {
		return c.tag == release || strings.HasPrefix(c.tag, release+".")
	})
}

// place returns where the node n of an item, or of the configuration, was written.
func (c *call) place(item, n *yaml.Node) diag.Pos {
	if n == nil || n.Line == 0 {
		n = item
	}
	if item == nil || n.Line == 0 || c.in.FileOf == nil {
		return diag.Pos{}
	}
	if file := c.in.FileOf(item); file != "" {
		return diag.Pos{File: file, Line: n.Line}
	}
	return diag.Pos{}
}

// report adds a result about a field of r, which may be nil.
func (c *call) report(severity krmfn.Severity, r *krm.Resource, field, message string) {
	result := krmfn.Result{Severity: severity, Message: message, Field: field}
	if r != nil {
		result.File = pathOf(r.Root)
		result.Resource = krmfn.Reference{APIVersion: r.APIVersion(), Kind: r.Kind(), Namespace: r.Namespace(), Name: r.Name()}
	}
	c.results = append(c.results, result)
}
