package kptfn

import (
	"fmt"
	"testing"

	"sigs.k8s.io/kustomize/api/filters/replacement"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/factmill/factmill/internal/codec"
	"github.com/factmill/factmill/render/internal/krm"
)

const replaced = `apiVersion: v1
kind: ConfigMap
metadata: {name: source}
data: {text: a/b/c, number: "7", a.b: dotted}
list: [{name: first, value: one}, {name: second, value: two}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop, labels: {tier: front, a.b/c: d}}
spec:
  replicas: 1
  url: x/y
  args: [--a, --b]
  containers: [{name: app, image: "1"}, {name: proxy, image: p}]
  json: '{"z": 1, "a": {"b": "c"}}'
  yaml: "a:\n  b: c\n"
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: worker, annotations: {skip: "yes"}}
spec: {replicas: 1, url: z}
`

func replacements(source, target string) string {
	return fmt.Sprintf("{kind: ApplyReplacements, replacements: [{source: {name: source, %s}, targets: [{%s}]}]}", source, target)
}

func TestReplacementsEqualKustomizes(t *testing.T) {
	sources := []string{
		"", "fieldPath: data.number", "fieldPath: 'data.[a.b]'", `fieldPath: data.a\.b`, "fieldPath: list.1.value", "fieldPath: 'list.[name=first].value'",
		"fieldPath: data.text, options: {delimiter: /, index: 1}", "fieldPath: data.text, options: {delimiter: /, index: 3}",
		"fieldPath: data.absent", "kind: Secret",
	}
	targets := []string{
		"select: {kind: Deployment}", "select: {kind: Absent}", "select: {name: 'w.*', group: apps, version: v1}, fieldPaths: [spec.url]",
		"select: {namespace: default, kind: Deployment}, fieldPaths: [spec.url]", "select: {labelSelector: 'tier in (front)'}, fieldPaths: [spec.url]",
		"select: {kind: Deployment}, reject: [{annotationSelector: skip}], fieldPaths: [spec.url]",
		"select: {kind: Deployment}, reject: [{name: web}], fieldPaths: [spec.url]", "fieldPaths: [spec.url]",
	}
	for _, path := range []string{
		"spec.url", "spec.args.1", "spec.args.2", "spec.args.5", "spec.args.*", "spec.args.[=--b]", "spec.containers.*.image", "spec.containers.[name=app].image",
		"spec.containers.[name=^p].image", "spec.containers.[name=added].image", "spec.containers.0", "metadata.labels.[a.b/c]", "spec.made.below", "spec.made.0",
		"spec.made.[name=a].value", "spec.json.a.b", "spec.yaml.a.b",
	} {
		for _, options := range []string{"", "create: true", "delimiter: /, index: -1", "delimiter: /, index: 1", "delimiter: /, index: 9"} {
			targets = append(targets, fmt.Sprintf("select: {name: web}, fieldPaths: ['%s'], options: {%s}", path, options))
		}
	}
	function, _ := Lookup("apply-replacements")
	items := parse(t, replaced)
	for _, source := range sources {
		for _, target := range targets {
			config := replacements(source, target)
			var filter replacement.Filter
			if err := kyaml.Unmarshal([]byte(config), &filter); err != nil {
				t.Fatal(err)
			}
			var nodes []*kyaml.RNode
			for _, item := range items {
				nodes = append(nodes, kyaml.NewRNode(item).Copy())
			}
			nodes, wantErr := filter.Filter(nodes)
			in := input(t, config, "")
			in.Items = items
			out, err := function(in)
			if (err == nil) != (wantErr == nil) {
				t.Errorf("%s: got the error %v, but kustomize %v", config, err, wantErr)
				continue
			}
			for i, item := range out.Items {
				if want := parse(t, nodes[i].MustString())[0]; !krm.Equal(parse(t, emit(out.Items[i:i+1]))[0], want) {
					t.Errorf("%s:\n got %s\nwant %s", config, codec.FromNode(item), codec.FromNode(want))
				}
			}
		}
	}
}

func TestApplyReplacements(t *testing.T) {
	literal := func(text, target string) string {
		return fmt.Sprintf("{kind: ApplyReplacements, replacements: [{sourceValue: %s, targets: [{select: {}, %s}]}]}", text, target)
	}
	check(t, "apply-replacements", []example{
		{name: "types stay", config: literal("'7'", "fieldPaths: [a, b]"), items: "a: 1 # c\nb: x\n", want: "a: 7 # c\nb: \"7\"\n"},
		{name: "a string stays one", config: literal("'no'", "fieldPaths: [a]"), items: "a: x\n", want: "a: \"no\"\n"},
		{name: "a text for a number", config: literal("x", "fieldPaths: [a]"), items: "a: 1\n", fails: "it is a number"},
		{name: "a made label", config: literal("'7'", "fieldPaths: [labels.a], options: {create: true}"), items: "a: 1\n", want: "a: 1\nlabels:\n  a: \"7\"\n"},
		{name: "an exact name wins", config: literal("x", "fieldPaths: ['l.[n=a].v']"), items: "l: [{n: a, v: a}, {n: ab, v: a}]", want: "l: [{n: a, v: x}, {n: ab, v: a}]"},
		{name: "missing", config: literal("x", "fieldPaths: [b]"), items: "a: 1\n", fails: "has no field b"},
		{name: "missing in an old release", image: "apply-replacements:v0.1.1", config: literal("x", "fieldPaths: [b]"), items: "a: 1\n", says: "missing"},
		{name: "a typo", config: literal("x", "fieldPaths: [a], option: {}"), items: "a: x\n", says: `did you mean "options"`},
		{name: "two sources", config: replacements("", "select: {}"), items: replaced + "---\n" + replaced, fails: "more than one"},
		{name: "no configuration", items: "a: 1\n", fails: "needs an ApplyReplacements"},
	})
}
