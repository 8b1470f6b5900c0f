package output

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
)

const stateDir = ".factmill"

// Tree is an open output folder.
type Tree struct {
	dir     string
	options Options
}

// Open opens the folder.
func Open(_ context.Context, dir string, o Options) (*Tree, error) { return &Tree{dir, o}, nil }

// Targets lists the targets that have an index.
func (t *Tree) Targets() ([]string, error) { return nil, nil }

// Target opens one target's part of the tree.
func (t *Tree) Target(name string) (*Target, error) { return &Target{t}, CheckName(name) }

// Prune carries out removals.
func (t *Tree) Prune([]Removal) error { return nil }

// Close releases the folder.
func (t *Tree) Close() error { return nil }

// Target is one target's part of the tree.
type Target struct{ tree *Tree }

// Stale lists indexed variants that are no longer rendered.
func (t *Target) Stale(func(app, dir string) bool) []Removal { return nil }

// Write returns one outcome for each variant, in order.
func (t *Target) Write(variants []Variant) ([]Outcome, error) {
	outcomes := make([]Outcome, len(variants))
	for i, v := range variants {
		for _, f := range v.Files {
			path := filepath.Join(t.tree.dir, v.Dir, f.Path)
			old, err := os.ReadFile(path)
			change := Change{Path: v.Dir + "/" + f.Path}
			if err == nil {
				if bytes.Equal(old, f.Data) {
					continue
				}
				change.Action = Updated
			}
			outcomes[i].Changes = append(outcomes[i].Changes, change)
			if t.tree.options.Check {
				continue
			}
			if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
				return nil, err
			}
			if err := os.WriteFile(path, f.Data, 0o666); err != nil {
				return nil, err
			}
		}
	}
	return outcomes, nil
}
