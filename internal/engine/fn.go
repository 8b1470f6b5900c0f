package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/internal/project"
	"github.com/factmill/factmill/render"
)

// RenderInPlace runs the pipelines of the kpt package in dir and changes its files. It needs no Load, and of a project
// it uses only the function blocks. The edits that it returns are those it made.
func (e *Engine) RenderInPlace(dir string, inProject bool) (done render.InPlace, err error) {
	var mapped []*render.Function
	if inProject {
		p, err := project.Load(e.tree.Reader())
		if err != nil {
			return done, err
		}
		mapped = p.Functions
	}
	failure := guarded(func() (err error) {
		done, err = render.KptInPlace(e.tree.Reader(), dir, functions{Plugins: e.Plugins}, mapped)
		return err
	})
	if err := e.Plugins.Context.Err(); err != nil {
		return render.InPlace{Runs: done.Runs}, err
	}
	made, err := applyEdits(e.Plugins.Root, done.Edits)
	done.Edits = done.Edits[:made]
	problems := diag.From(failure)
	problems.Add(err)
	return done, problems.Err()
}

// applyEdits writes every new file beside the old before it replaces any, so that a full disk changes nothing.
// It returns the number of edits made.
func applyEdits(root string, edits []render.Edit) (int, error) {
	staged := make([]string, len(edits))
	defer func() {
		for _, file := range staged {
			if file != "" {
				_ = os.Remove(file) // it may never have been made
			}
		}
	}()
	onDisk := func(edit render.Edit) string { return filepath.Join(root, filepath.FromSlash(edit.File)) }
	for i, edit := range edits {
		if edit.Data == nil {
			continue
		}
		// The name is short and hidden, so that one left by a killed run is never read as a resource.
		staged[i] = filepath.Join(filepath.Dir(onDisk(edit)), fmt.Sprintf(".factmill-%d-%d~", os.Getpid(), i))
		if err := writeStaged(staged[i], onDisk(edit), edit.Data); err != nil {
			return 0, unwritable(edit, err)
		}
	}
	for i, edit := range edits {
		var err error
		if edit.Data == nil {
			err = os.Remove(onDisk(edit))
		} else {
			err = os.Rename(staged[i], onDisk(edit))
		}
		if err != nil {
			return i, unwritable(edit, err)
		}
		staged[i] = ""
	}
	return len(edits), nil
}

// writeStaged writes data with the permissions of the file it will replace. That may be the only copy, hence the sync.
func writeStaged(staged, replaced string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(staged), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(staged, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return err
	}
	if info, absent := os.Stat(replaced); absent == nil {
		err = file.Chmod(info.Mode().Perm())
	}
	if err == nil {
		_, err = file.Write(data)
	}
	return errors.Join(err, file.Sync(), file.Close())
}

func unwritable(edit render.Edit, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return diag.Errorf(diag.Pos{}, "cannot write %s: %v", edit.File, err).Hintf("check the permissions and the free space, and render again")
}
