//go:build integration

package examples_test

import (
	"os/exec"
	"path/filepath"
	"testing"
)

func TestIntegrationKustomizeBuildsEveryVariant(t *testing.T) {
	t.Setenv("FACTMILL_CACHE_DIR", t.TempDir())
	out := t.TempDir()
	render(t, out)
	variants := glob(t, out, "*/*/kustomization.yaml")
	if len(variants) == 0 {
		t.Fatal("no variant has resources")
	}
	for _, file := range variants {
		command := exec.CommandContext(t.Context(), "kustomize", "build", filepath.Join(out, filepath.Dir(file)))
		if printed, err := command.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", file, err, printed)
		}
	}
}
