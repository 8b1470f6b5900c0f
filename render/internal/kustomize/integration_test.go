//go:build integration

package kustomize_test

import (
	"bytes"
	"errors"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"
)

func asData(t *testing.T, text []byte) (documents []any) {
	t.Helper()
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document any
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents
		} else if err != nil {
			t.Fatal(err)
		}
		documents = append(documents, document)
	}
}

func TestIntegrationAgreesWithTheCommand(t *testing.T) {
	const patch = "patches: [{patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, " +
		"spec: {template: {spec: {containers: [{name: proxy, image: other}]}}}}'}]\n"
	root := write(t, map[string]string{
		"base/kustomization.yaml": "resources: [web.yaml, space.yaml]\nconfigMapGenerator: [{name: settings, envs: [a.env], files: [text]}]\n" +
			"secretGenerator: [{name: key, files: [text]}]",
		"base/web.yaml":   deployment,
		"base/space.yaml": "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}",
		"base/a.env":      "A=yes\nB=1e3\nC=" + strings.Repeat("long  words ", 20),
		"base/text":       " indented\n\n" + strings.Repeat("a line\t \n", 20),
		"part/Kustomization": "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n" +
			"configMapGenerator: [{name: settings, behavior: merge, literals: [D=4]}]",
		"prod/kustomization.yml": "resources: [../base]\ncomponents: [../part]\nnamespace: prod\nnamePrefix: p-\n" +
			"commonLabels: {a: b}\nimages: [{name: web, newTag: '2'}]\n" + patch,
		"fifo/kustomization.yaml":     "resources: [../base]\nsortOptions: {order: fifo}\nbuildMetadata: [originAnnotations]",
		"schema/kustomization.yaml":   "resources: [../base]\nopenapi: {path: schema.json}\n" + patch,
		"schema/schema.json":          `{"definitions": {}}`,
		"suffixed/kustomization.yaml": "resources: [../base]\ntransformers: [../settings]",
		"settings/kustomization.yaml": "resources: [suffix.yaml]",
		"settings/suffix.yaml":        "{apiVersion: builtin, kind: SuffixTransformer, metadata: {name: s}, suffix: -s, fieldSpecs: [{path: metadata/name}]}",
	})
	// The repeats show that a schema neither inherits from the build before it nor outlives its own.
	for _, dir := range []string{"schema", "base", "prod", "schema", "prod", "fifo", "suffixed"} {
		want, err := exec.Command("kustomize", "build", filepath.Join(root, dir)).Output()
		if err != nil {
			t.Fatalf("%s: %v", dir, err)
		}
		got, err := build(root, dir)
		if err != nil {
			t.Fatalf("%s: %v", dir, err)
		}
		if diff := cmp.Diff(asData(t, want), asData(t, got)); diff != "" {
			t.Errorf("%s: -command +built\n%s", dir, diff)
		}
	}
}
