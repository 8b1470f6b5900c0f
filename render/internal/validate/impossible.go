package validate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/factmill/factmill/internal/diag"
)

// impossible says why no cluster serves a kind that has no schema, and returns false if one might.
func (c *catalog) impossible(t typeName) ([]Problem, bool) {
	// The group of a custom kind has a dot. It may be one of Kubernetes' own.
	mayBeCustom := strings.Contains(t.group(), ".")
	var neighbours []string
	for _, known := range c.kinds {
		if known.group() == t.group() {
			neighbours = append(neighbours, known.kind)
		}
	}
	current := c.currentVersion(t)
	if release, removed := c.lines["removed "+t.String()]; removed {
		hint := "use " + current + ", and check the fields that changed with it"
		if current == "" {
			hint = "no apiVersion replaces it; remove the resource"
		}
		return []Problem{typeProblem("apiVersion", fmt.Sprintf("%s was removed for %s in Kubernetes %s", t.apiVersion, t.kind, release), hint)}, true
	}
	if current != "" && (neighbours != nil || !mayBeCustom) {
		return []Problem{typeProblem("apiVersion", fmt.Sprintf("%s has no %s in Kubernetes %s", t.apiVersion, t.kind, Release()), "use "+current)}, true
	}
	hint := "a custom kind needs the apiVersion of its own group, such as example.com/v1"
	if !mayBeCustom {
		neighbours = append(neighbours, Kinds()...)
	}
	if nearest, ok := diag.Nearest(t.kind, neighbours); ok {
		hint = fmt.Sprintf("did you mean %q?", nearest)
	} else if mayBeCustom {
		return nil, false
	}
	return []Problem{typeProblem("kind", fmt.Sprintf("%s is not in %s", t.kind, t.apiVersion), hint)}, true
}

// currentVersion returns the best apiVersion of a built-in kind, in t's group if it is there, or "".
func (c *catalog) currentVersion(t typeName) string {
	rank := func(known typeName) []bool {
		return []bool{known.group() == t.group(), !strings.Contains(known.version(), "alpha"), !strings.Contains(known.version(), "beta")}
	}
	var best typeName
	for _, known := range c.kinds { // in order, so v2 follows v1
		if known.kind == t.kind && (best.kind == "" || slices.CompareFunc(rank(known), rank(best), compareBools) >= 0) {
			best = known
		}
	}
	return best.apiVersion
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
