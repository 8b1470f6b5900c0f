package kustomize_test

import (
	"bytes"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/factmill/factmill/internal/tree"
	"github.com/factmill/factmill/render/internal/kustomize"
)

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web, annotations: {flag: "on", mode: "0755", day: "2024-01-02"}}
spec:
  template:
    spec:
      containers:
      - {name: web, image: web, envFrom: [{configMapRef: {name: settings}}]}
      - {name: proxy, image: proxy}
`

func write(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, text := range files {
		file := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func build(root, dir string) ([]byte, error) {
	documents, err := kustomize.Build(tree.New(tree.Disk(root)).Reader().Confined(dir), dir)
	var text []byte
	for _, d := range documents {
		text = append(append(text, "---\n"...), d.Resource().YAML()...)
	}
	return text, err
}

func TestPackageOutsideTheProject(t *testing.T) {
	root := write(t, map[string]string{"project/a": "", "web/kustomization.yaml": "resources: [web.yaml]", "web/web.yaml": deployment})
	project, names := filepath.Join(root, "project"), []string{"../web"}
	if os.Symlink("../web", filepath.Join(project, "link")) == nil {
		names = append(names, "link")
	}
	for _, dir := range names {
		if got, err := build(project, dir); err != nil || !bytes.Contains(got, []byte("kind: Deployment")) {
			t.Errorf("%s: got %q, %v", dir, got, err)
		}
	}
}

func TestRemoteAddressesAreRefused(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	address := server.URL + "/org/repo"
	const setting = `{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}, path: "URL"}`
	for _, text := range []string{
		`resources: ["URL"]`, `Resources: ["URL"]`, `resources: ["git::URL"]`, `bases: ["URL"]`, `components: ["URL"]`,
		`crds: ["URL"]`, `configurations: ["URL"]`, `openapi: {path: "URL"}`, `replacements: [{path: "URL"}]`,
		`patches: [{path: "URL"}]`, `patchesJson6902: [{path: "URL"}]`, `patchesStrategicMerge: ["URL"]`,
		`configMapGenerator: [{name: a, files: ["key=URL"]}]`, `secretGenerator: [{name: a, env: "URL"}]`,
		`generators: ["URL"]`, `validators: ["URL"]`, `transformers: ['` + setting + `']`,
		`transformers: [setting.yaml]`, `transformers: [../patched]`, `resources: [../inner]`,
	} {
		files := map[string]string{
			"app/kustomization.yaml":     text,
			"app/setting.yaml":           setting,
			"inner/kustomization.yaml":   `resources: ["URL"]`,
			"patched/setting.yaml":       `{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p, annotations: {config.kubernetes.io/local-config: "true"}}}`,
			"patched/kustomization.yaml": "resources: [setting.yaml]\npatches: [{patch: '" + setting + "'}]",
		}
		for name, content := range files {
			files[name] = strings.ReplaceAll(content, "URL", address)
		}
		if _, err := build(write(t, files), "app"); err == nil || !strings.Contains(err.Error(), address+" is remote") {
			t.Errorf("%s: got %v", text, err)
		}
		if n := requests.Swap(0); n > 0 {
			t.Errorf("%s: the server got %d requests", text, n)
		}
	}
}
