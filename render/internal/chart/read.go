package chart

import (
	"path"
	"slices"
	"strings"

	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/internal/helm/wire"
	"github.com/factmill/factmill/internal/tree"
)

// sourceReader gathers the files of one chart.
type sourceReader struct {
	wire.Source
	texts   [][]byte
	files   tree.Reader
	ignored ignoreRules
}

// readSource reads a chart's archive, or all of its directory that .helmignore leaves.
func readSource(files tree.Reader, name string) (wire.Source, [][]byte, error) {
	r := &sourceReader{Source: wire.Source{Path: name}, files: files}
	err := r.read()
	return r.Source, r.texts, err
}

func (r *sourceReader) read() error {
	switch kind, err := r.files.Kind(r.Path); {
	case err != nil:
		return err
	case kind == tree.Absent:
		return r.files.Missing(r.Path, tree.RelativeHint)
	case kind == tree.File && !strings.HasSuffix(strings.ToLower(r.Path), "gz"):
		return diag.Errorf(diag.Pos{}, "a chart is a directory or a .tgz file, but %s is neither", r.Path).
			Hintf("name the directory that holds Chart.yaml")
	case kind == tree.File:
		return r.add("")
	}
	// Checked first, so that a wrong path does not read half the project.
	if kind, err := r.files.Kind(path.Join(r.Path, "Chart.yaml")); err != nil {
		return err
	} else if kind != tree.File {
		return diag.Errorf(diag.Pos{}, "%s is not a chart: it has no Chart.yaml", r.Path).Hintf("name the directory that holds Chart.yaml")
	}
	file, text := path.Join(r.Path, ".helmignore"), []byte(nil)
	kind, err := r.files.Kind(file)
	if kind == tree.File {
		text, err = r.files.Read(file)
	}
	if err == nil {
		r.ignored, err = parseIgnore(file, string(text))
	}
	if err != nil {
		return err
	}
	return r.walk(".", nil)
}

func (r *sourceReader) add(name string) error {
	text, err := r.files.Read(path.Join(r.Path, name))
	r.Files, r.texts = append(r.Files, name), append(r.texts, text)
	return err
}

func (r *sourceReader) walk(dir string, entered []string) error {
	full := path.Join(r.Path, dir)
	actual, err := r.files.Resolve(full)
	if err != nil {
		return err
	}
	if slices.Contains(entered, actual) {
		return diag.Errorf(diag.Pos{}, "%s is a symbolic link to a directory that holds it", full).Hintf("remove it, or list it in .helmignore")
	}
	entries, err := r.files.List(full)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		switch name := path.Join(dir, entry.Name); {
		// A repository's own files differ from clone to clone.
		case entry.Name == ".git" || r.ignored.hide(name, entry.Kind == tree.Dir):
		case entry.Kind == tree.Dir:
			err = r.walk(name, append(entered, actual))
		default:
			err = r.add(name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
