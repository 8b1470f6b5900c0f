package kpt

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/internal/codec"
	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/render/internal/krm"
)

// shape is what may stand at one place of a Kptfile. The zero value allows anything.
type shape struct {
	kind   yaml.Kind
	fields fields // of a map whose keys are fixed
	each   *shape // of a list's items, or of the values of any other map
}

type fields map[string]shape

func kptfileShape() shape {
	text := shape{kind: yaml.ScalarNode}
	listOf := func(each shape) shape { return shape{kind: yaml.SequenceNode, each: &each} }
	record := func(texts string, others fields) shape {
		all := fields{}
		maps.Copy(all, others)
		for name := range strings.FieldsSeq(texts) {
			all[name] = text
		}
		return shape{kind: yaml.MappingNode, fields: all}
	}
	texts := shape{kind: yaml.MappingNode, each: &text}
	marks := fields{"labels": texts, "annotations": texts}
	selectors := listOf(record("apiVersion kind name namespace", marks))
	steps := listOf(record("image exec name tag configPath", fields{"configMap": texts, "selectors": selectors, "exclude": selectors}))
	return record("apiVersion kind", fields{
		"metadata": record("name namespace", marks),
		"upstream": record("type updateStrategy", fields{"git": record("repo directory ref", nil)}),
		"upstreamLock": record("type", fields{
			"git": record("repo directory ref commit", nil), "generic": record("storeID resourceID resourceVersion", nil),
		}),
		"info": record("description site license licenseFile man", fields{
			"emails": listOf(text), "keywords": listOf(text), "readinessGates": listOf(record("conditionType", nil)),
		}),
		"pipeline":  record("", fields{"mutators": steps, "validators": steps}),
		"inventory": record("namespace name inventoryID", marks),
		"status":    record("", fields{"conditions": listOf(record("type status reason message", nil)), "renderStatus": {}}),
	})
}

// check returns all that is wrong with n, which messages call name.
func (s shape) check(file, name string, n *yaml.Node) diag.List {
	if s.kind == 0 || krm.IsNull(n) {
		return nil
	}
	if n.Kind != s.kind {
		wanted := krm.Describe(&yaml.Node{Kind: s.kind})
		return diag.List{diag.Errorf(codec.Pos(file, n), "%s must be %s, but is %s", name, wanted, krm.Describe(n)).Hintf("write %s here", wanted)}
	}
	var problems diag.List
	for _, element := range krm.Items(n) {
		problems = append(problems, s.each.check(file, "an item of "+name, element)...)
	}
	for i, key := range krm.Keys(n) {
		field, known := s.fields[key]
		if s.each != nil {
			field, known = *s.each, true
		}
		if !known {
			problems.Add(diag.Errorf(codec.Pos(file, n.Content[2*i]), "%s has no field %q", name, key).Suggest(key, slices.Sorted(maps.Keys(s.fields))))
		}
		problems = append(problems, field.check(file, key, n.Content[2*i+1])...)
	}
	return problems
}
