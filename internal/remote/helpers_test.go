package remote

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/factmill/factmill/internal/address"
	"github.com/factmill/factmill/internal/diag"
)

type files = map[string]string

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t *testing.T, dir, name, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
	check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
}

// tarOf takes entries "name: text", "name -> link", "name => hard link", "name/" and "name |" for a pipe.
func tarOf(entries ...string) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, entry := range entries {
		name, rest, _ := strings.Cut(entry, " ")
		mark, target, _ := strings.Cut(rest, " ")
		header := &tar.Header{Name: name, Linkname: target, Typeflag: map[string]byte{"->": tar.TypeSymlink, "=>": tar.TypeLink, "": tar.TypeDir, "|": tar.TypeFifo}[mark]}
		if name, isFile := strings.CutSuffix(name, ":"); isFile {
			header = &tar.Header{Name: name, Size: int64(len(rest)), Typeflag: tar.TypeReg}
		}
		if err := w.WriteHeader(header); err != nil {
			panic(err)
		}
		_, _ = w.Write([]byte(rest[:header.Size]))
	}
	_ = w.Close()
	return out.Bytes()
}

func zipped(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(data)
	_ = w.Close()
	return out.Bytes()
}

func chart(version string) []byte {
	return zipped(tarOf("web/Chart.yaml: version: "+version, "web/templates/a.yaml: a"))
}

func chartFiles(version string) files {
	return files{"Chart.yaml": "version: " + version, "templates/a.yaml": "a"}
}

func newClient(t *testing.T) *Client {
	c := &Client{Root: t.TempDir()}
	t.Cleanup(c.Close)
	return c
}

func latest(t *testing.T, text string) (*Package, error) {
	t.Helper()
	a, err := address.Parse(text, diag.Pos{})
	check(t, err)
	return newClient(t).Latest(t.Context(), a)
}

// wantFiles also checks that the pin gives the same again.
func wantFiles(t *testing.T, text string, want files) *Package {
	t.Helper()
	p, err := latest(t, text)
	check(t, err)
	got := files{}
	for _, file := range p.Files {
		got[file.Path] = string(file.Data)
	}
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("%s:\n%s", text, difference)
	}
	_, err = newClient(t).Pinned(t.Context(), p.Pin)
	check(t, err)
	return p
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	got := fmt.Sprint(err)
	if err != nil {
		got += "; " + diag.From(err)[0].Hint
	}
	if !strings.Contains(got, want) || strings.Contains(got, "CANARY") {
		t.Errorf("got %s, want %q", got, want)
	}
}

func wantRefusal(t *testing.T, text, want string) {
	t.Helper()
	_, err := latest(t, text)
	wantError(t, err, want)
}
