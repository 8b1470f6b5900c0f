package tree

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func sample(t *testing.T) Reader {
	t.Helper()
	top := t.TempDir()
	for _, name := range strings.Fields("outside.txt pkg/own.txt p/a/1.yaml p/a/2.yml p/a/sub/3.yaml p/a/.dot.yaml p/a/1.yaml~ p/[x]/4.yaml p/loop/5.yaml") {
		file := filepath.Join(top, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(name), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range map[string]string{"p/link": "a/sub", "p/loop/back": ".", "p/out": "../outside.txt", "p/up": "..", "p/broken": "nowhere"} {
		if err := os.Symlink(target, filepath.Join(top, link)); err != nil {
			t.Skip(err)
		}
	}
	return New(Disk(filepath.Join(top, "p"))).Reader()
}

func TestGlob(t *testing.T) {
	r := sample(t)
	for pattern, want := range map[string]string{
		"a":             "[a/1.yaml a/2.yml a/sub/3.yaml]",
		"a/*.yaml":      "[a/1.yaml]",
		"a/**/*.yaml":   "[a/1.yaml a/sub/3.yaml]",
		"a/*.{yml,txt}": "[a/2.yml]",
		"a/.dot.yaml":   "[a/.dot.yaml]",
		"[x]/*":         "[[x]/4.yaml]",
		"link":          "[link/3.yaml]",
		"A/1.yaml":      "[]",
		"nope/*":        "[]",
		"/nope/*":       "[]",
		"a/[":           "unclosed bracket",
		"loop":          "a directory that holds it",
	} {
		files, err := r.Glob(pattern)
		if err == nil && fmt.Sprint(files) != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, %v; want %s", pattern, files, err, want)
		}
	}
}

func TestAPackageReadsOnlyItselfAndTheProject(t *testing.T) {
	r := sample(t).Confined("../pkg")
	for file, want := range map[string]string{
		"../pkg/own.txt": "pkg/own.txt", "link/3.yaml": "p/a/sub/3.yaml",
		"../outside.txt": "is outside", "out": "is outside", "up/outside.txt": "is outside",
		"broken": "cannot read", "a": "is a directory", "a/9": "found nothing",
	} {
		data, err := r.Read(file)
		if err == nil && string(data) != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %q, %v; want %s", file, data, err, want)
		}
	}
}

func TestJoin(t *testing.T) {
	for name, want := range map[string]string{"x": "d/x", "../x/": "x", "": "", "/x": "", "C:/x": "", `a\b`: ""} {
		if got, err := Join("d", name); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v", name, got, err)
		}
	}
}
