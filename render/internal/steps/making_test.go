package steps

import (
	"slices"
	"strings"
	"testing"

	"github.com/factmill/factmill/render/internal/krm"
)

func TestEveryKindHasAStep(t *testing.T) {
	if len(slices.Compact(Kinds())) != len(Kinds()) {
		t.Errorf("a kind is listed twice in %q", Kinds())
	}
	for _, name := range Kinds() {
		step, ok := New(name)
		if !ok {
			t.Fatalf("no step for %s", name)
		}
		spec := step.Spec()
		for _, deferred := range spec.Deferred {
			if !slices.Contains(slices.Concat(spec.Required, spec.Optional), deferred) {
				t.Errorf("%s defers %s, which it does not take", name, deferred)
			}
		}
	}
	if _, ok := New("nosuch"); ok {
		t.Error("an unknown kind has a step")
	}
}

func TestFiles(t *testing.T) {
	host := &fakeHost{files: map[string]string{
		"base/README.md": "# Read me",
		"base/a.YAML":    "{apiVersion: v1, kind: Pod, metadata: {name: a}}",
		"base/local.yml": `{apiVersion: v1, kind: Pod, metadata: {name: l, annotations: {config.kubernetes.io/local-config: "true"}}}`,
		"base/x/b.json":  `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "b"}}`,
		"docs/a.md":      "",
		"values.yaml":    "replicas: 1",
	}}
	run := func(paths string) (string, error) {
		call := newCall(t, "", "paths: "+paths)
		call.Host = host
		err := runStep(t, "files", call)
		return krm.Enumerate(call.Bundle.Resources), err
	}
	for paths, want := range map[string]string{"base": "Pod/a, Pod/b", "[base/x/b.json, base/**]": "Pod/b, Pod/a", "[]": ""} {
		if got, err := run(paths); got != want || err != nil {
			t.Errorf("%s gives %q, %v", paths, got, err)
		}
	}
	for paths, want := range map[string]string{
		"base/*": `step "file"`, "base/README.md": `step "file"`, "docs": "holds no .yaml", "nosuch": "no file matches",
		"values.yaml": "values.yaml:1: the resource has no apiVersion", "[1]": "list of strings",
	} {
		_, err := run(paths)
		wantError(t, err, want)
	}
}

func TestResource(t *testing.T) {
	call := newCall(t, "", "manifest: [null, {apiVersion: v1, kind: Pod, metadata: {name: a, labels: null}, l: [{a: null, b: 0}]}]")
	wantResources(t, "resource", call, "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\nl:\n  - b: 0\n")
	wantResources(t, "resource", newCall(t, "", "manifest: null"), "")
	wantError(t, runStep(t, "resource", newCall(t, "", "\nmanifest: {apiVersion: v1, kind: Pod}")), "package.hcl:2", "no metadata.name")
	wantError(t, runStep(t, "resource", newCall(t, "", "manifest: text")), "must be a map")
}

func TestFile(t *testing.T) {
	for arguments, want := range map[string]string{
		"path: a.tfvars.json": "{\n  \"a\": 1\n}\n", "path: a.YML": "a: 1\n", "path: a.toml": "a = 1\n", "path: d/.env": "a=1\n",
		"path: .env.prod": "a=1\n", "path: a.tfvars": "a = 1\n", "path: a.cfg": "a = 1\n", "path: a.json\nformat: yaml": "a: 1\n",
	} {
		call := newCall(t, "", "value: {a: 1}\n"+arguments)
		if err := runStep(t, "file", call); err != nil {
			t.Fatal(err)
		}
		if got := string(call.Bundle.Files[0].Data); strings.ReplaceAll(got, " ", "") != strings.ReplaceAll(want, " ", "") {
			t.Errorf("%s gives %q", arguments, got)
		}
	}
	call := newCall(t, "", "{path: empty, text: ''}")
	if err := runStep(t, "file", call); err != nil || len(call.Bundle.Files) != 1 {
		t.Errorf("an empty text gives %v", err)
	}
	wantError(t, runStep(t, "file", call), "written twice")
	for arguments, want := range map[string]string{
		"{path: a}": "exactly one", "{path: a, text: a, value: 1}": "exactly one", "{path: '', text: a}": "path is empty",
		"{path: a.conf, value: 1}": "set format", "{path: a, value: 1, format: jsn}": `did you mean "json"`,
		"{path: a, text: a, format: json}": "no effect", "{path: a.toml, value: [1]}": "map",
	} {
		wantError(t, runStep(t, "file", newCall(t, "", arguments)), want)
	}
}
