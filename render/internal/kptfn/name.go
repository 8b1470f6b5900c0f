package kptfn

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/render/internal/krm"
	"github.com/factmill/factmill/render/internal/kube"
)

// affix is the configuration of ensure-name-substring.
type affix struct {
	text       *yaml.Node
	mode       string
	additional []fieldSpec
}

func (c *call) affix() affix {
	modes := []string{"prepend", "append"}
	settings, typed := c.config("EnsureNameSubstring")
	var a affix
	key := "substring"
	if typed {
		c.warnOfUnknown(settings, key, "editMode", "additionalNameFields", "fieldSpecs")
		a.mode, a.additional = cmp.Or(c.textAt(settings, "editMode"), "prepend"), c.fieldSpecs(settings, "additionalNameFields")
		if !slices.Contains(modes, a.mode) {
			c.fail(c.configError(krm.Child(settings, "editMode"), "%q is not an editMode", a.mode).Suggest(a.mode, modes))
		}
	} else {
		c.refuseUnknown(settings, modes...)
		if keys := krm.Keys(settings); len(keys) == 1 {
			a.mode, key = keys[0], keys[0]
		} else {
			c.fail(c.configError(settings, "the configuration must have exactly one key").Hintf("set either prepend or append"))
		}
	}
	if a.text = krm.Child(settings, key); c.textAt(settings, key) == "" {
		c.fail(c.configError(a.text, "%s is empty", key).Hintf("give the text that every name must contain"))
	}
	return a
}

func (a affix) ensure(name string) string {
	switch {
	case strings.Contains(name, a.text.Value):
		return name
	case a.mode == "append":
		return name + a.text.Value
	default:
		return a.text.Value + name
	}
}

func ensureNameSubstring(c *call) error {
	a := c.affix()
	if c.err != nil {
		return c.err
	}
	selected := slices.DeleteFunc(slices.Clone(c.resources), func(r *krm.Resource) bool {
		switch r.Group() + "/" + r.Kind() {
		case "kpt.dev/Kptfile", "/Namespace", "apiextensions.k8s.io/CustomResourceDefinition", "apiregistration.k8s.io/APIService":
			return true
		}
		return r.Name() == ""
	})
	before := make(map[krm.ID]*krm.Resource, len(selected))
	for _, r := range selected {
		before[inDefault(r.ID())] = r
	}
	derive := func(name string) *yaml.Node { return asString(nil, name, a.text) }
	if err := kube.Rename(c.resources, selected, a.ensure, derive); err != nil {
		return err
	}
	followDependencies(c.resources, func(id krm.ID) krm.ID {
		if r := before[inDefault(id)]; r != nil {
			id.Name = r.Name()
		}
		return id
	})
	edit := fieldEdit{yaml.ScalarNode, func(old *yaml.Node) *yaml.Node { return asString(old, a.ensure(krm.Text(old)), a.text) }}
	for _, r := range selected {
		c.fail(c.editFields(r, a.additional, edit))
	}
	return c.err
}

// inDefault gives an identity without a namespace the default one, so that both spellings compare equal.
func inDefault(id krm.ID) krm.ID {
	id.Namespace = cmp.Or(id.Namespace, "default")
	return id
}
