package patch

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/kustomize/kyaml/yaml/merge2"

	"github.com/factmill/factmill/render/internal/krm"
)

type object = map[string]any

func toJSON(t testing.TB, v any) string {
	t.Helper()
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func kustomizeMerge(t testing.TB, resource, patch *kyaml.RNode) *kyaml.RNode {
	t.Helper()
	merged, err := merge2.Merge(patch.Copy(), resource.Copy(), kyaml.MergeOptions{ListIncreaseDirection: kyaml.MergeOptionsListPrepend})
	if err != nil {
		t.Fatal(err)
	}
	return merged
}

// maker draws resources and patches over few names, so that they overlap.
type maker struct {
	*rapid.T
	isPatch   bool
	protocols bool // on every port or none: kyaml ignores a patch's port that differs from the resource's in this
}

func (m maker) chance(oneIn int) bool { return rapid.IntRange(1, oneIn).Draw(m.T, "chance") == oneIn }

// word is always a string, since kyaml turns a number that replaces a quoted string into a string.
func (m maker) word() string { return rapid.SampledFrom([]string{"a", "b", "c"}).Draw(m.T, "word") }

func (m maker) some(names ...string) []string {
	return rapid.SliceOfNDistinct(rapid.SampledFrom(names), 1, len(names), rapid.ID).Draw(m.T, "names")
}

// fields leaves out some of all and, in a patch, makes some null.
func (m maker) fields(all object) object {
	for _, key := range slices.Sorted(maps.Keys(all)) {
		switch {
		case m.chance(4):
			delete(all, key)
		case m.isPatch && m.chance(12):
			all[key] = nil
		}
	}
	return all
}

func (m maker) labels() object {
	labels := m.fields(object{"x": m.word(), "y": m.word(), "z": m.word()})
	if m.isPatch && m.chance(6) {
		labels["$patch"] = rapid.SampledFrom([]string{"replace", "delete", "merge"}).Draw(m.T, "strategy")
	}
	return labels
}

func (m maker) list(key string, item func() object) []any {
	var items []any
	replaced := m.isPatch && m.chance(10)
	for _, name := range m.some("1", "2", "3", "4") {
		made := m.fields(item())
		// kyaml looks only at the first item with a $patch, so a delete would hide the replace from it.
		if m.isPatch && !replaced && m.chance(6) {
			made = object{"$patch": "delete"}
		}
		made[key] = name
		items = append(items, made)
	}
	if replaced {
		items = append(items, object{"$patch": "replace"})
	}
	return items
}

func (m maker) ports(key string) []any {
	var ports []any
	for _, name := range m.some("53/TCP", "53/UDP", "80/TCP", "90/TCP") {
		port := m.fields(object{"name": m.word()})
		port[key], _ = strconv.Atoi(name[:2])
		if m.protocols {
			port["protocol"] = name[3:]
		} else if name == "53/UDP" {
			port[key] = 54
		}
		ports = append(ports, port)
	}
	return ports
}

func (m maker) podSpec() object {
	return m.fields(object{
		"nodeSelector": m.labels(),
		"tolerations":  []any{object{"key": m.word()}},
		"volumes":      m.list("name", func() object { return object{"emptyDir": object{}} }),
		"containers": m.list("name", func() object {
			return object{
				"image":        m.word(),
				"args":         m.some("a", "b", "c"),
				"ports":        m.ports("containerPort"),
				"env":          m.list("name", func() object { return object{"value": m.word()} }),
				"volumeMounts": m.list("mountPath", func() object { return object{"name": m.word()} }),
			}
		}),
	})
}

func (m maker) resource(kind int) object {
	metadata := m.fields(object{"labels": m.labels(), "finalizers": m.some("a", "b", "c")})
	metadata["name"] = "web"
	template := object{"template": object{"spec": m.podSpec()}}
	resource := []object{
		{"apiVersion": "apps/v1", "kind": "Deployment", "spec": template},
		{"apiVersion": "batch/v1", "kind": "CronJob", "spec": object{"jobTemplate": object{"spec": template}}},
		{"apiVersion": "v1", "kind": "Service", "spec": object{"ports": m.ports("port"), "selector": m.labels()}},
	}[kind]
	resource["metadata"] = metadata
	return resource
}

func hasDirective(n *yaml.Node) bool {
	return slices.ContainsFunc(krm.Keys(n), isDirective) || slices.ContainsFunc(n.Content, hasDirective)
}

// withoutEmptyLists hides that kyaml makes an empty list when a patch deletes from one that is not there.
func withoutEmptyLists(n *yaml.Node) *yaml.Node {
	for i, part := range n.Content {
		n = krm.WithItem(n, i, withoutEmptyLists(part))
	}
	for _, key := range krm.Keys(n) {
		if child := krm.Child(n, key); child.Kind == yaml.SequenceNode && len(child.Content) == 0 {
			n = krm.Without(n, key)
		}
	}
	return n
}

func TestStrategicMergeAgreesWithKustomize(t *testing.T) {
	pairs := rapid.Custom(func(t *rapid.T) [2]object {
		kind, protocols := rapid.IntRange(0, 2).Draw(t, "kind"), rapid.Bool().Draw(t, "protocols")
		return [2]object{maker{t, false, protocols}.resource(kind), maker{t, true, protocols}.resource(kind)}
	})
	const runs = 400
	compared := 0
	for seed := range runs {
		pair := pairs.Example(seed)
		resource, patch := toJSON(t, pair[0]), toJSON(t, pair[1])
		got, err := apply(t, parse(t, resource), parse(t, patch))
		if err != nil || hasDirective(got) {
			t.Fatalf("seed %d: %s leaves a directive or fails: %v", seed, patch, err)
		}
		want := parse(t, kustomizeMerge(t, kyaml.MustParse(resource), kyaml.MustParse(patch)).MustString())
		if hasDirective(want) {
			continue // kyaml lets some through to its output
		}
		compared++
		if !krm.Equal(withoutEmptyLists(got), withoutEmptyLists(want)) {
			t.Fatalf("seed %d:\nresource %s\npatch    %s\ngot  %swant %s", seed, resource, patch, emit(got), emit(want))
		}
	}
	if compared < runs/2 {
		t.Errorf("only %d of %d cases were compared", compared, runs)
	}
}

func TestJSONPatchAgreesWithTheLibrary(t *testing.T) {
	const resource = `{"a": {"b": [1, {"c": 2}, [3]], "x/y": "s", "m~n": {}}, "b": [], "c": true}`
	pointers := rapid.SampledFrom([]string{
		"/a", "/b", "/c", "/new", "/a/b", "/a/b/0", "/a/b/1", "/a/b/1/c", "/a/b/2/0", "/a/b/2/-", "/a/b/3", "/a/b/-",
		"/a/x~1y", "/a/m~0n", "/a/m~0n/k", "/b/0", "/b/-", "/c/d",
	})
	patches := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) object {
		return object{
			"op":    rapid.SampledFrom([]string{"add", "replace", "move", "copy", "remove", "test"}).Draw(t, "op"),
			"path":  pointers.Draw(t, "path"),
			"from":  pointers.Draw(t, "from"),
			"value": rapid.SampledFrom([]any{1, "s", true, object{"c": 2}, []any{3}}).Draw(t, "value"),
		}
	}), 1, 3)
	const runs = 3000
	applied := 0
	for seed := range runs {
		patch := toJSON(t, patches.Example(seed))
		decoded, err := jsonpatch.DecodePatch([]byte(patch))
		if err != nil {
			t.Fatal(err)
		}
		want, wantErr := decoded.Apply([]byte(resource))
		got, err := apply(t, parse(t, resource), parse(t, patch))
		if (err == nil) != (wantErr == nil) {
			t.Fatalf("%s: got error %v, want %v", patch, err, wantErr)
		}
		if err == nil {
			applied++
			if !krm.Equal(got, parse(t, string(want))) {
				t.Fatalf("%s:\ngot  %swant %s", patch, emit(got), want)
			}
		}
	}
	if applied < runs/10 {
		t.Errorf("only %d of %d patches applied", applied, runs)
	}
}

func BenchmarkStrategicMerge(b *testing.B) {
	const deployment = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: %d, template: {spec: {containers: [%s]}}}}"
	resource := fmt.Sprintf(deployment, 1, `{name: web, image: web, args: [a, b], ports: [{containerPort: 80}],
		env: [{name: A, value: a}, {name: B, value: b}], resources: {limits: {cpu: 1, memory: 1Gi}}}, {name: proxy, image: proxy}`)
	patch := fmt.Sprintf(deployment, 3, "{name: web, env: [{name: C, value: c}], resources: {limits: {cpu: 2}}}")
	b.Run("factmill", func(b *testing.B) {
		resource, patch := parse(b, resource), Patch{Root: parse(b, patch)}
		for b.Loop() {
			if _, err := patch.Apply(resource); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("kyaml", func(b *testing.B) {
		resource, patch := kyaml.MustParse(resource), kyaml.MustParse(patch)
		kustomizeMerge(b, resource, patch) // loads the schema
		for b.Loop() {
			kustomizeMerge(b, resource, patch)
		}
	})
}
