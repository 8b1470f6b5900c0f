package examples_test

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/factmill/factmill/internal/cli"
)

func TestPluginRendersFromItsLock(t *testing.T) {
	dir := copyOfPluginExample(t)
	t.Setenv("PATH", "")
	succeed(t, "render", "-C", dir)
	contains(t, dir, "out/shop-eu/alerts/configmap_alerts.yaml", "email: ada@example.com\n", "timezone: Europe/Amsterdam\n")
	contains(t, dir, "out/search-us/alerts/configmap_alerts.yaml", "email: grace@example.com\n", "timezone: America/New_York\n")
}

func TestPluginFetchesItsLock(t *testing.T) {
	putOnPath(t, "./plugin/factmill-source-oncall")
	t.Run("Go", func(t *testing.T) {
		succeed(t, "plugin", "test", "oncall", "--config", `{"domain": "example.com", "rota": {"shop": "ada", "new": ""}}`,
			"--query", `{"team": "shop"}`, "--query", `{"team": "new"}`)
		refetch(t, "oncall")
	})
	t.Run("Python", func(t *testing.T) {
		if _, err := exec.LookPath("python3"); err != nil {
			t.Skip("python3 is not installed")
		}
		succeed(t, "plugin", "test", "exec", "-C", "plugin", "--allow-exec", "--config", `{"command": ["python3", "./sites.py"]}`, "--query", `{"site": "ams"}`)
		refetch(t, "site", "--allow-exec")
	})
}

// refetch takes one data block's answers out of the lock, and wants fetch to put the same back.
func refetch(t *testing.T, block string, flags ...string) {
	dir := copyOfPluginExample(t)
	lock := filepath.Join(dir, "factmill.lock")
	want, removed := lockTexts(t, lock), 0
	for name := range want {
		if strings.Contains(name, block) && os.Remove(filepath.Join(lock, name)) == nil {
			removed++
		}
	}
	if removed == 0 {
		t.Fatalf("the lock has no file for %s", block)
	}
	succeed(t, append([]string{"fetch", "-C", dir}, flags...)...)
	if difference := cmp.Diff(want, lockTexts(t, lock)); difference != "" {
		t.Errorf("the lock differs (-committed +fetched):\n%s", difference)
	}
	succeed(t, "render", "-C", dir)
}

func copyOfPluginExample(t *testing.T) string {
	t.Setenv("FACTMILL_CACHE_DIR", t.TempDir())
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("plugin")); err != nil {
		t.Fatal(err)
	}
	return dir
}

func lockTexts(t *testing.T, dir string) map[string]string {
	texts := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(name, ".json") {
			texts[name] = read(t, dir, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return texts
}

func succeed(t *testing.T, args ...string) {
	t.Helper()
	var printed bytes.Buffer
	if status := cli.Run(t.Context(), args, &printed, &printed); status != 0 {
		t.Fatalf("%s gave status %d:\n%s", args[0], status, &printed)
	}
}
