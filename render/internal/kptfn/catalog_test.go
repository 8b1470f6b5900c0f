package kptfn

import (
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func TestLookup(t *testing.T) {
	for image, want := range map[string]bool{
		"set-labels":                    true,
		"gcr.io/kpt-fn/set-labels:v0.2": true,
		"mirror.test:5000/a/b/set-labels:v0.2.0@sha256:ab": true,
		"gcr.io/set-labels/gatekeeper":                     false,
		"":                                                 false,
	} {
		if _, ok := Lookup(image); ok != want || (Name(image) == "set-labels") != want {
			t.Errorf("%q: found is %v, and the name %q", image, ok, Name(image))
		}
	}
	if names := Names(); len(names) != 9 || !slices.IsSorted(names) {
		t.Errorf("the names are %v", names)
	}
}

// Each function gets every part of its configuration and of its items in a shape that it does not expect.
func TestNoShapePanics(t *testing.T) {
	const items = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: a, labels: X, annotations: {config.kubernetes.io/depends-on: X}},
  spec: {selector: X, a: [X], template: {metadata: X, spec: {containers: [{image: X}, X]}}}, subjects: X}`
	configs := []string{
		"", "X", "{kind: ConfigMap, data: X}", data("namespace: X, name: X, newTag: X"), data("prepend: X"), data("by-path: spec.a.b, put-value: X"),
		data("by-path: '**', put-comment: X"), data("source: X"), "{kind: SetLabels, labels: {a: b}, additionalLabelFields: [X, {path: spec/a, create: X}]}",
		"{kind: SetImage, image: X, additionalImageFields: X}", "{kind: ApplyReplacements, replacements: [X]}",
		"{kind: ApplyReplacements, replacements: [{source: {fieldPath: spec.a.0}, targets: [{select: {}, reject: X, fieldPaths: [X, spec.a.0.b, spec.selector], options: {create: true}}]}]}",
	}
	shapes := []string{"null", "a", "''", "3", "[]", "[a]", "[null]", "[[a]]", "{}", "{a: b}"}
	var shaped [][]*yaml.Node
	for _, shape := range shapes {
		shaped = append(shaped, parse(t, strings.ReplaceAll(items, "X", shape)))
	}
	for _, name := range Names() {
		function, _ := Lookup(name)
		for _, config := range configs {
			for _, shape := range shapes {
				in := input(t, strings.ReplaceAll(config, "X", shape), "")
				for _, in.Items = range shaped {
					if out, err := function(in); err == nil && (len(out.Items) != 1 || emit(out.Items) == "") {
						t.Fatalf("%s with %s lost its item", name, config)
					}
				}
			}
		}
	}
}

func TestStarlark(t *testing.T) {
	const item = "apiVersion: v1\nkind: A\nmetadata:\n  name: a # kept\n"
	check(t, "starlark", []example{
		{
			name: "params, sorted new keys and whole floats", items: item, want: item + "spec:\n  a: 2\n  z: x\n", says: "hello",
			config: `{kind: StarlarkRun, params: {p: x}, source: "l = ctx.resource_list\nl['items'][0]['spec'] = {'z': l['functionConfig']['params']['p'], 'a': 4 / 2}\nprint('hello')"}`,
		},
		{name: "a ConfigMap", items: item, config: data(`source: "ctx.environment.get('HOME') and fail('environment')"`)},
		{name: "the line in the file", items: item, config: "kind: StarlarkRun\nsource: |\n  x = 1\n\n  fail('no')\n", fails: "config.yaml:5: the script failed: no"},
		{name: "no facts", items: item, config: data("source: facts"), fails: `"facts" is not defined`},
		{name: "empty", items: item, config: "{kind: StarlarkRun}", fails: "has no script"},
	})
}

func BenchmarkFunctions(b *testing.B) {
	items := strings.Repeat(`---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {app: web}}
spec:
  replicas: 1 # kpt-set: ${replicas}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - name: web
        image: web:1 # kpt-set: ${image}:${tag}
        env: [{name: A, value: a}, {name: B, value: b}]
`, 6)
	configs := map[string]string{
		"apply-replacements":    "{kind: ApplyReplacements, replacements: [{sourceValue: x, targets: [{select: {kind: Deployment}, fieldPaths: ['spec.template.spec.containers.[name=web].image']}]}]}",
		"apply-setters":         data("replicas: 2, tag: v2"),
		"ensure-name-substring": data("prepend: a-"),
		"search-replace":        data("by-path: '**.image', put-value: x"),
		"set-annotations":       data("a: b"),
		"set-image":             data("name: web, newTag: v2"),
		"set-labels":            data("a: b"),
		"set-namespace":         data("namespace: a"),
		"starlark":              data(`source: "for r in ctx.resource_list['items']: r['spec']['replicas'] += 1"`),
	}
	for _, name := range Names() {
		in := input(b, configs[name], items)
		b.Run(name, func(b *testing.B) {
			function, _ := Lookup(name)
			for b.Loop() {
				if _, err := function(in); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
