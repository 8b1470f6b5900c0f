package main

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// table holds the output's lines, by key.
type table struct {
	definitions map[string]*definition
	enums       map[string][]string
	lines       map[string]string
}

// shape is a schema as it is written out. Where one is expected, a string names a type or a kind of scalar.
type shape struct {
	Type                 string         `json:"type"`
	Properties           map[string]any `json:"properties,omitempty"`
	AdditionalProperties any            `json:"additionalProperties,omitempty"`
	Items                any            `json:"items,omitempty"`
	Required             []string       `json:"required,omitempty"`
	Enum                 []string       `json:"enum,omitempty"`
	Default              any            `json:"default,omitempty"`
	Keys                 []string       `json:"x-kubernetes-list-map-keys,omitempty"`
	RepeatsTolerated     bool           `json:"repeatsTolerated,omitempty"`
}

func (t *table) addKinds() {
	for name, d := range t.definitions {
		if metadata := d.Properties["metadata"]; metadata == nil || shortName(metadata.target()) != "meta.v1.ObjectMeta" {
			continue
		}
		for _, k := range d.Kinds {
			t.lines["kind "+strings.TrimPrefix(k.Group+"/"+k.Version, "/")+" "+k.Kind] = t.addType(name)
		}
	}
}

// target returns the name of the definition that d refers to, or "".
func (d *definition) target() string {
	if len(d.AllOf) == 1 {
		return d.AllOf[0].target()
	}
	return strings.TrimPrefix(d.Ref, "#/components/schemas/")
}

// shortName gives "core.v1.Pod" for "io.k8s.api.core.v1.Pod".
func shortName(name string) string {
	parts := strings.Split(name, ".")
	return strings.Join(parts[max(0, len(parts)-3):], ".")
}

// addType adds a definition and those it leads to, and returns the name to refer to it by.
func (t *table) addType(name string) string {
	d, short := t.definitions[name], shortName(name)
	switch {
	case strings.HasSuffix(name, ".Quantity"):
		return "quantity"
	case d.Format != "":
		return d.Format
	case d.Type == "" || strings.HasSuffix(name, ".RawExtension") || strings.HasSuffix(name, ".FieldsV1"):
		return "any" // these decode themselves, and never strictly
	case t.lines[short] != "":
		return short
	}
	t.lines[short] = "in progress" // ends a recursive type
	s := shape{Type: "object", Properties: map[string]any{}}
	for field, property := range d.Properties {
		s.Properties[field] = t.shapeOf(property, short, field)
	}
	s.Required = slices.DeleteFunc(slices.Clone(d.Required), func(field string) bool {
		return d.Properties[field].Type == "boolean" || mayBeAbsent(unversioned(short, field))
	})
	text, _ := json.Marshal(s) // it holds only strings, numbers, lists and maps
	t.lines[short] = string(text)
	return short
}

func (t *table) shapeOf(d *definition, owner, field string) any {
	enum := t.enums[owner+"."+field]
	switch {
	case d.target() != "":
		return t.addType(d.target())
	case d.Items != nil:
		return shape{Type: "array", Items: t.shapeOf(d.Items, owner, field), Keys: d.Keys,
			RepeatsTolerated: d.Keys != nil && !refusesRepeats(unversioned(owner, field))}
	case d.AdditionalProperties != nil:
		return shape{Type: "object", AdditionalProperties: t.shapeOf(d.AdditionalProperties, owner, field)}
	case enum != nil && d.Default != "":
		return shape{Type: "string", Enum: enum, Default: d.Default}
	case enum != nil:
		return shape{Type: "string", Enum: enum}
	}
	return cmp.Or(d.Format, d.Type)
}

// unversioned gives "Container.env" for the field env of "core.v1.Container".
func unversioned(owner, field string) string {
	return owner[strings.LastIndex(owner, ".")+1:] + "." + field
}
