package kptfn

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/render/internal/krm"
	"github.com/factmill/factmill/render/internal/krmfn"
)

// configError makes an error about the node n of the configuration.
func (c *call) configError(n *yaml.Node, format string, args ...any) *diag.Diagnostic {
	return diag.Errorf(c.place(c.in.Config, n), format, args...)
}

func (c *call) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// config returns the map that holds the settings: the data of a ConfigMap, or the root of one of the typed kinds.
func (c *call) config(kinds ...string) (settings *yaml.Node, typed bool) {
	wanted := "a ConfigMap"
	if len(kinds) > 0 {
		wanted += " or " + diag.A(kinds[0])
	}
	switch kind := krm.Text(c.in.Config, "kind"); {
	case c.in.Config == nil:
		c.fail(diag.Errorf(diag.Pos{}, "the function has no configuration").Hintf("give it configMap, or a configPath that holds %s", wanted))
	case kind == "ConfigMap":
		return c.mapAt(c.in.Config, "data"), false
	case slices.Contains(kinds, kind):
		return c.in.Config, true
	default:
		c.fail(c.configError(krm.Child(c.in.Config, "kind"), "the function cannot be configured by the kind %s", kind).Hintf("give it %s", wanted))
	}
	return nil, false
}

// ofKind returns the value for key, or nil if it is absent, null or a mistake.
func (c *call) ofKind(parent *yaml.Node, key string, kind yaml.Kind, wanted string) *yaml.Node {
	n := krm.Child(parent, key)
	switch {
	case krm.IsNull(n):
		return nil
	case n.Kind != kind:
		c.fail(c.configError(n, "%s must be %s, but is %s", key, wanted, krm.Describe(n)).Hintf("write %s here", wanted))
		return nil
	}
	return n
}

func (c *call) mapAt(parent *yaml.Node, key string) *yaml.Node {
	return c.ofKind(parent, key, yaml.MappingNode, "a map")
}

func (c *call) listAt(parent *yaml.Node, key string) []*yaml.Node {
	return krm.Items(c.ofKind(parent, key, yaml.SequenceNode, "a list"))
}

func (c *call) textAt(parent *yaml.Node, key string) string {
	return krm.Text(c.ofKind(parent, key, yaml.ScalarNode, "a string"))
}

// mapsAt returns a list of maps, and warns of keys in them other than known.
func (c *call) mapsAt(parent *yaml.Node, key string, known ...string) []*yaml.Node {
	items := c.listAt(parent, key)
	for _, item := range items {
		if item.Kind != yaml.MappingNode {
			c.fail(c.configError(item, "each item of %s must be a map, but one is %s", key, krm.Describe(item)).
				Hintf("write a map with keys from: %s", strings.Join(known, ", ")))
		}
		c.warnOfUnknown(item, known...)
	}
	return items
}

func (c *call) flagAt(parent *yaml.Node, key string) bool {
	switch strings.ToLower(c.textAt(parent, key)) {
	case "true", "yes", "on":
		return true
	case "", "false", "no", "off":
	default:
		c.fail(c.configError(krm.Child(parent, key), "%s must be a bool", key).Hintf("write true or false"))
	}
	return false
}

func (c *call) integerAt(parent *yaml.Node, key string) int {
	n, err := strconv.Atoi(cmp.Or(c.textAt(parent, key), "0"))
	if err != nil {
		c.fail(c.configError(krm.Child(parent, key), "%s must be a whole number", key).Hintf("count from 0"))
	}
	return n
}

// pair is a label or annotation. A null value counts as empty text.
type pair struct {
	key, text string
	from      *yaml.Node
}

// pairsOf returns the entries of a map of scalars, sorted by key.
func (c *call) pairsOf(n *yaml.Node) []pair {
	var pairs []pair
	for _, key := range krm.Keys(n) {
		pairs = append(pairs, pair{key, c.textAt(n, key), krm.Child(n, key)})
	}
	slices.SortFunc(pairs, func(a, b pair) int { return cmp.Compare(a.key, b.key) })
	return pairs
}

// refuseUnknown fails on a key of n other than known.
func (c *call) refuseUnknown(n *yaml.Node, known ...string) {
	for _, key := range krm.Keys(n) {
		if !slices.Contains(known, key) {
			c.fail(c.configError(krm.Child(n, key), "the function has no setting %q", key).Suggest(key, known))
		}
	}
}

// warnOfUnknown is refuseUnknown for the places where kpt's function passes over such a key.
func (c *call) warnOfUnknown(n *yaml.Node, known ...string) {
	for _, key := range krm.Keys(n) {
		if slices.Contains(known, key) || n == c.in.Config && (key == "apiVersion" || key == "kind" || key == "metadata") {
			continue
		}
		message := fmt.Sprintf("the setting %q is unknown and has no effect", key)
		if nearest, ok := diag.Nearest(key, known); ok {
			message += fmt.Sprintf("; did you mean %q?", nearest)
		}
		c.report(krmfn.Warning, &krm.Resource{Root: c.in.Config}, "", message)
	}
}
