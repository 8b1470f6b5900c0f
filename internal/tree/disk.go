package tree

import (
	"io/fs"
	"os"
	"path/filepath"
)

// Disk is the Source for the project in a directory.
type Disk string

func (d Disk) path(name string) string { return filepath.Join(string(d), filepath.FromSlash(name)) }

// ReadFile implements Source.
func (d Disk) ReadFile(name string) ([]byte, error) { return os.ReadFile(d.path(name)) }

// ReadDir implements Source. It leaves out devices and pipes, and a broken link is a file that cannot be read.
func (d Disk) ReadDir(dir string) ([]Entry, error) {
	found, err := os.ReadDir(d.path(dir))
	entries := make([]Entry, 0, len(found))
	for _, f := range found {
		entry, mode := Entry{Name: f.Name(), Kind: File}, f.Type()
		if mode&fs.ModeSymlink != 0 {
			entry.Link, mode = true, 0
			if info, err := os.Stat(filepath.Join(d.path(dir), f.Name())); err == nil {
				mode = info.Mode()
			}
		}
		if mode.IsDir() {
			entry.Kind = Dir
		}
		if mode.IsDir() || mode.IsRegular() {
			entries = append(entries, entry)
		}
	}
	return entries, err
}

// Resolve implements Source.
func (d Disk) Resolve(name string) (string, error) {
	root, err := realPath(string(d))
	if err != nil {
		return "", err
	}
	target, err := realPath(d.path(name))
	if err != nil {
		return "", err
	}
	relative, err := filepath.Rel(root, target)
	return filepath.ToSlash(relative), err
}

func realPath(name string) (string, error) {
	name, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(name)
}
