package patch

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/internal/codec"
	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/render/internal/krm"
)

const (
	pod    = "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\n"
	custom = "apiVersion: example.com/v1\nkind: Pod\nmetadata: {name: p}\n"
)

func parse(t testing.TB, text string) *yaml.Node {
	t.Helper()
	roots, err := codec.ParseYAML("test.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return roots[0]
}

func emit(n *yaml.Node) string { return string(codec.AppendYAML(nil, n)) }

// apply fails the test if the resource or the patch is changed in place.
func apply(t testing.TB, resource, patch *yaml.Node) (*yaml.Node, error) {
	t.Helper()
	before := emit(resource) + emit(patch)
	got, err := Patch{Root: patch, File: "patch.yaml"}.Apply(resource)
	if after := emit(resource) + emit(patch); after != before {
		t.Fatalf("shared nodes changed from\n%s\nto\n%s", before, after)
	}
	return got, err
}

func TestApply(t *testing.T) {
	for _, c := range []struct{ name, head, resource, patch, want string }{
		{"null deletes", pod, "spec: {a: 1, b: 2}", "spec: {a: null, c: {d: null, e: 1}}", "spec: {b: 2, c: {e: 1}}"},
		{"delete a map", pod, "spec: {a: {b: 1}}", "spec: {a: {$patch: delete}, z: {$patch: delete}}", "spec: {}"},
		{"replace a map", pod, "spec: {a: {b: 1}}", "spec: {a: {$patch: replace, c: 2}}", "spec: {a: {c: 2}}"},
		{"replace the resource", pod, "spec: {a: 1}", "{$patch: replace, data: {b: 2}}", "data: {b: 2}"},
		{"identity stays", pod, "spec: {}", "{apiVersion: v9, kind: X, metadata: {name: y, namespace: z}, spec: {a: 1}}", "spec: {a: 1}"},
		{"dollar keys are data", pod, "spec: {}", "spec: {$ref: x, l: [{$id: null}]}", "spec: {$ref: x, l: [{$id: null}]}"},
		{"replace a list", pod, "spec: {containers: [{name: a}]}",
			"spec: {containers: [{name: b}, {$patch: replace}]}", "spec: {containers: [{name: b}]}"},
		{"replace an item", pod, "spec: {containers: [{name: a, image: x}]}",
			"spec: {containers: [{name: a, tty: true, $patch: replace}]}", "spec: {containers: [{name: a, tty: true}]}"},
		{"delete from no list", pod, "spec: {}", "spec: {volumes: [{name: a, $patch: delete}]}", "spec: {}"},
		{"directives in new content", pod, "spec: {}",
			"spec: {containers: [{name: a, $patch: merge, env: [{name: X, $patch: delete}, {name: Z}]}]}",
			"spec: {containers: [{name: a, env: [{name: Z}]}]}"},
		{"duplicates all change", pod, "spec: {volumes: [{name: a, v: 1}, {name: a, v: 2}]}",
			"spec: {volumes: [{name: a, v: 3}]}", "spec: {volumes: [{name: a, v: 3}, {name: a, v: 3}]}"},
		{"a list newer than kyaml's schema", pod, "spec: {resourceClaims: [{name: a}]}",
			"spec: {resourceClaims: [{name: b}]}", "spec: {resourceClaims: [{name: b}, {name: a}]}"},
		{"unknown kinds replace lists", custom, "spec: {containers: [{name: a}]}",
			"spec: {containers: [{name: b}, {$patch: replace}]}", "spec: {containers: [{name: b}]}"},
		{"no protocol means TCP", pod, "spec: {containers: [{name: a, ports: [{containerPort: 53, protocol: UDP}, {containerPort: 53, protocol: TCP}]}]}",
			"spec: {containers: [{name: a, ports: [{containerPort: 53, name: t}]}]}",
			"spec: {containers: [{name: a, ports: [{containerPort: 53, protocol: UDP}, {containerPort: 53, protocol: TCP, name: t}]}]}"},
		{"UDP is another port", pod, "spec: {containers: [{name: a, ports: [{containerPort: 53}]}]}",
			"spec: {containers: [{name: a, ports: [{containerPort: 53, protocol: UDP}]}]}",
			"spec: {containers: [{name: a, ports: [{containerPort: 53, protocol: UDP}, {containerPort: 53}]}]}"},
		{"retain keys", pod, "spec: {volumes: [{name: a, emptyDir: {}}]}",
			"spec: {volumes: [{name: a, $retainKeys: [name, nfs], nfs: {path: /}}]}", "spec: {volumes: [{name: a, nfs: {path: /}}]}"},
		{"delete primitives", pod, "spec: {l: [a, b, c]}", "spec: {$deleteFromPrimitiveList/l: [b, z], $deleteFromPrimitiveList/m: [b]}", "spec: {l: [a, c]}"},
		{"order", pod, "spec: {containers: [{name: x}, {name: a}, {name: b}, {name: z}]}",
			"spec: {$setElementOrder/containers: [{name: b}, {name: c}, {name: a}], containers: [{name: c}]}",
			"spec: {containers: [{name: x}, {name: b}, {name: c}, {name: a}, {name: z}]}"},
		{"order primitives", pod, "spec: {l: [a, b]}", "spec: {$setElementOrder/l: [b, a]}", "spec: {l: [b, a]}"},
		{"escapes", pod, "spec: {a/b: 1, ~1: 2}", "[{op: move, from: /spec/a~1b, path: /spec/~01}]", "spec: {~1: 1}"},
		{"append and insert", pod, "l: [b]", "[{op: add, path: /l/-, value: c}, {op: add, path: /l/0, value: null}]", "l: [null, b, c]"},
		{"test numbers", pod, "a: 0x10", "[{op: test, path: /a, value: 16.0}, {op: copy, from: /a, path: /b}]", "a: 16\nb: 16"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := apply(t, parse(t, c.head+c.resource), parse(t, c.patch))
			if err != nil {
				t.Fatal(err)
			}
			if !krm.Equal(got, parse(t, c.head+c.want)) {
				t.Errorf("got\n%swant\n%s", emit(got), c.want)
			}
		})
	}
}

func TestCommentsAndKeyOrderStay(t *testing.T) {
	const resource = "# Top.\n" + pod + "spec:\n  # Why.\n  z: 1 # one\n  a: 2\n"
	for _, patch := range []string{
		"spec: {m: 3, z: 5}",
		"[{op: add, path: /spec/m, value: 3}, {op: replace, path: /spec/z, value: 5}]",
	} {
		got, err := apply(t, parse(t, resource), parse(t, patch))
		if want := strings.Replace(resource, "z: 1", "z: 5", 1) + "  m: 3\n"; err != nil || emit(got) != want {
			t.Errorf("%s gives\n%s%v", patch, emit(got), err)
		}
	}
}

func TestNoChangeKeepsThePointer(t *testing.T) {
	resource := parse(t, pod+"spec: {a: 1, containers: [{name: a, args: [x]}, {name: b}]}")
	for _, patch := range []string{
		"{}", "[]", "metadata: {name: other}", "spec: {gone: null, a: 1, containers: [{name: a, args: [x]}]}",
		"spec: {containers: []}", "[{op: add, path: /b, value: 1}, {op: remove, path: /b}]",
	} {
		if got, err := apply(t, resource, parse(t, patch)); got != resource || err != nil {
			t.Errorf("%s gives a new node or an error: %v", patch, err)
		}
	}
}

func TestMistakes(t *testing.T) {
	resource := parse(t, pod+"spec: {replicas: 1, containers: [{name: a}], tolerations: [{key: a}]}")
	for patch, want := range map[string]string{
		"text":                                             "must be a map or a list",
		"metadata: text":                                   "metadata is a map",
		"spec: {$patch: delet}":                            `did you mean "delete"`,
		"spec: {replicas: [1]}":                            "replicas is a number, but the patch makes it a list",
		"spec: {volumes: {name: a}}":                       "volumes must be a list",
		"spec: {containers: [{image: x}]}":                 "has no name",
		"spec: {containers: [null]}":                       "has no name",
		"metadata: {finalizers: [{a: b}]}":                 "must be a plain value",
		"spec: {$retainKeys: a}":                           "must be a list",
		"spec: {$retainKeys: [a], b: 1}":                   "leaves out",
		"spec: {tolerations: [{key: a, $patch: delete}]}":  "replaced as a whole",
		"[{kind: Pod}]":                                    "op is missing",
		"[{op: ad}]":                                       `did you mean "add"`,
		"[{op: add, path: /a}]":                            "has no value",
		"[{op: remove}]":                                   "path must be a string",
		"[{op: remove, path: ''}]":                         "whole resource",
		"[{op: remove, path: a.b}]":                        "not a JSON pointer",
		"[{op: remove, path: /~2}]":                        "not a JSON pointer",
		"[{op: replace, path: /spec/replica, value: 2}]":   "did you mean /spec/replicas?",
		"[{op: remove, path: /spec/containers/-}]":         "has 1 item",
		"[{op: remove, path: /spec/containers/00}]":        "has 1 item",
		"[{op: add, path: /spec/containers/2, value: 1}]":  "has 1 item",
		"[{op: add, path: /spec/replicas/-, value: 1}]":    "is a number",
		"[{op: move, from: /spec, path: /spec/a}]":         "into itself",
		"[{op: test, path: /spec/replicas, value: \"1\"}]": `expects "1" at /spec/replicas, but finds 1`,
	} {
		_, err := apply(t, resource, parse(t, patch))
		if d := diag.From(err); len(d) != 1 || d[0].At.Line != 1 || d[0].Hint == "" || !strings.Contains(d[0].Summary+d[0].Hint, want) {
			t.Errorf("%s gives %v, want %q with a position and a hint", patch, err, want)
		}
	}
}
