package watch

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"
)

func put(t *testing.T, root, name, text string) {
	t.Helper()
	file := filepath.Join(root, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, []byte(text), 0o666)); err != nil {
		t.Error(err)
	}
}

// recorded returns a project in which facts/a.yaml was read and build/out is the output folder.
func recorded(t *testing.T) (root string, r *Recorder) {
	t.Helper()
	root = t.TempDir()
	put(t, root, "facts/a.yaml", "a: 1")
	put(t, root, "README.md", "")
	r = NewRecorder(root)
	_, top := r.ReadDir(".")
	_, below := r.ReadDir("facts")
	_, read := r.ReadFile("facts/a.yaml")
	if err := errors.Join(top, below, read); err != nil {
		t.Fatal(err)
	}
	r.Ignore(filepath.Join(root, "build", "out"))
	r.Ignore(root) // as with --out ., which must not hide the inputs
	return root, r
}

func TestChanged(t *testing.T) {
	for _, c := range []struct {
		name, file, text string
		want             bool
	}{
		{"an edit of the same size", "facts/a.yaml", "a: 2", true},
		{"a new file", "facts/b.yaml", "", true},
		{"a new directory", "more/b.yaml", "", true},
		{"a name that starts like the output's", "builder", "", true},
		{"the same bytes again", "facts/a.yaml", "a: 1", false},
		{"a file that was not read", "README.md", "new", false},
		{"the run's own output", "build/out/a/x.yaml", "", false},
		{"a swap file", "facts/.a.yaml.swp", "", false},
	} {
		root, r := recorded(t)
		if put(t, root, c.file, c.text); r.Changed() != c.want {
			t.Errorf("%s: want Changed to be %t", c.name, c.want)
		}
	}
}

func patience(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return ctx
}

func TestAnEditBeforeWaitIsNotLost(t *testing.T) {
	root, r := recorded(t)
	put(t, root, "facts/a.yaml", "a: 2")
	if err := r.Wait(patience(t)); err != nil {
		t.Fatal(err)
	}
}

func TestWaitPollsWithoutWatches(t *testing.T) {
	root, r := recorded(t)
	rounds := 0
	err := r.wait(patience(t), func() (*fsnotify.Watcher, error) {
		if rounds++; rounds == 2 {
			put(t, root, "facts/a.yaml", "a: 2")
		}
		return nil, errors.New("too many open files")
	})
	if err != nil || rounds != 2 {
		t.Fatalf("ended after %d rounds with %v", rounds, err)
	}
}
