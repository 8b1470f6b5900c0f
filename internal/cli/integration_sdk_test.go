//go:build integration

package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// The function is a module of its own, so that kpt's SDK stays out of ours. Building it downloads that.
func TestIntegrationFunctionOnKptSDK(t *testing.T) {
	bin := t.TempDir()
	build := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", bin, ".")
	build.Dir = filepath.Join("testdata", "sdkfunction")
	if printed, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
	t.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	runScripts(t, "sdk")
}
