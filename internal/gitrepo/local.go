package gitrepo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

// local reads objects where they lie. go-git's file transport would need the git program, and copy them.
type local struct {
	*filesystem.Storage
	reading *sync.Mutex
}

func openLocal(dir, name string, reading *sync.Mutex) (store, error) {
	top := name
	if !filepath.IsAbs(top) {
		top = filepath.Join(dir, top)
	}
	dotGit := filepath.Join(top, ".git")
	for _, gitDir := range []string{dotGit, follow(dotGit, "gitdir: "), top} {
		if _, err := os.Stat(filepath.Join(gitDir, "HEAD")); gitDir == "" || err != nil {
			continue
		}
		files := osfs.New(gitDir)
		if common := follow(filepath.Join(gitDir, "commondir"), ""); common != "" {
			files = dotgit.NewRepositoryFilesystem(files, osfs.New(common))
		}
		options := filesystem.Options{KeepDescriptors: true, AlternatesFS: osfs.New(filepath.VolumeName(gitDir) + string(filepath.Separator))}
		return local{filesystem.NewStorageWithOptions(files, cache.NewObjectLRUDefault(), options), reading}, nil
	}
	return nil, fmt.Errorf("%s is not a git repository; the path must name the top of a checkout, or a bare repository", top)
}

// follow returns the path that a file holds after prefix, as those of linked work trees do, or "".
func follow(file, prefix string) string {
	data, err := os.ReadFile(file)
	target, ok := strings.CutPrefix(strings.TrimSpace(string(data)), prefix)
	switch {
	case err != nil || !ok:
		return ""
	case filepath.IsAbs(target):
		return target
	}
	return filepath.Join(filepath.Dir(file), target)
}

func (l local) snapshot(_ context.Context, ref string) (Snapshot, error) {
	l.reading.Lock()
	defer l.reading.Unlock()
	hash, err := resolve(l.Storage, ref)
	if err != nil {
		return Snapshot{}, err
	}
	return snapshotOf(l.Storage, hash)
}
