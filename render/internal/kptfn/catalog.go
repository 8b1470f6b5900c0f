// Package kptfn holds the functions of kpt's catalog that run without a container.
package kptfn

import (
	"maps"
	"path"
	"slices"

	"github.com/factmill/factmill/render/internal/krmfn"
	"github.com/factmill/factmill/render/internal/kube"
)

func catalog() map[string]krmfn.Function {
	return map[string]krmfn.Function{}
}

// Name returns the function that an image names, without its registry, tag or digest.
func Name(image string) string { return path.Base(kube.ParseImage(image).Name) }

// Lookup returns the built-in function for an image. Any registry will do, since teams mirror the catalog.
func Lookup(image string) (krmfn.Function, bool) {
	function, ok := catalog()[Name(image)]
	return function, ok
}

// Names lists the built-in functions, sorted.
func Names() []string { return slices.Sorted(maps.Keys(catalog())) }
