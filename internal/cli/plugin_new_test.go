package cli

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"testing"
)

func TestFindSDK(t *testing.T) {
	checkout, gone := t.TempDir(), filepath.Join(t.TempDir(), "gone")
	if err := os.WriteFile(filepath.Join(checkout, "go.mod"), []byte("module "+sdkModule+"\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	const pseudo = "v0.0.0-20260101000000-0123456789ab"
	for name, c := range map[string]struct {
		flag, builtFrom, version, sum string
		want                          sdk
	}{
		"the flag wins":        {checkout, gone, "v1.2.0", "h1:x", sdk{Checkout: checkout}},
		"a wrong flag":         {gone, checkout, "v1.2.0", "h1:x", sdk{}},
		"go install":           {"", checkout, pseudo, "h1:x", sdk{Version: pseudo}},
		"built from source":    {"", checkout, "v1.2.0", "", sdk{Checkout: checkout}},
		"a release":            {"", "", "v1.2.0", "", sdk{Version: "v1.2.0"}},
		"a changed release":    {"", gone, "v1.2.0+dirty", "", sdk{}},
		"an unreleased commit": {"", gone, pseudo, "", sdk{}},
		"no version":           {"", "", "(devel)", "", sdk{}},
	} {
		got, err := findSDK(c.flag, c.builtFrom, &debug.BuildInfo{Main: debug.Module{Path: sdkModule, Version: c.version, Sum: c.sum}})
		if got != c.want || (err != nil) != (c.want == sdk{}) {
			t.Errorf("%s: got %+v and %v, want %+v", name, got, err, c.want)
		}
	}
}
