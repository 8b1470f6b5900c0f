package gittree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"

	"github.com/factmill/factmill/internal/diag"
)

// repository is the objects and references of one checkout. It goes to go-git's storage directly, since the package
// above that links every network transport and refuses repositories for extensions that do not matter to a reader.
type repository struct {
	*filesystem.Storage
	// gitDirs are where its submodules' repositories may be kept.
	gitDirs []string
	workDir string
}

func openRepository(gitDir, workDir string) *repository {
	files, gitDirs := osfs.New(gitDir), []string{gitDir}
	if common, ok := readPointer(filepath.Join(gitDir, "commondir"), ""); ok {
		files, gitDirs = dotgit.NewRepositoryFilesystem(files, osfs.New(common)), append(gitDirs, common)
	}
	options := filesystem.Options{KeepDescriptors: true, AlternatesFS: osfs.New(filepath.VolumeName(gitDir) + string(filepath.Separator))}
	return &repository{filesystem.NewStorageWithOptions(files, cache.NewObjectLRU(32*cache.MiByte), options), gitDirs, workDir}
}

// readPointer reads a file that holds a path after a prefix.
func readPointer(file, prefix string) (string, bool) {
	data, err := os.ReadFile(file)
	target, ok := strings.CutPrefix(strings.TrimSpace(string(data)), prefix)
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(file), target)
	}
	return target, ok && err == nil
}

// gitDirOf returns the repository of the checkout whose top is workDir.
func gitDirOf(workDir string) (string, bool) {
	dotGit := filepath.Join(workDir, ".git")
	if _, err := os.Stat(filepath.Join(dotGit, "HEAD")); err == nil {
		return dotGit, true
	}
	return readPointer(dotGit, "gitdir: ")
}

// checkout is where a directory lies in git.
type checkout struct{ gitDir, workDir, prefix string }

func findCheckout(dir string) (checkout, error) {
	absolute, err := filepath.Abs(dir)
	if err == nil {
		absolute, err = filepath.EvalSymlinks(absolute)
	}
	if err != nil {
		return checkout{}, err
	}
	for top := absolute; ; top = filepath.Dir(top) {
		if gitDir, ok := gitDirOf(top); ok {
			if _, err := os.Stat(gitDir); errors.Is(err, fs.ErrNotExist) {
				return checkout{}, diag.Errorf(diag.Pos{}, "the git repository of this checkout, %s, is not there", gitDir).
					Hintf(`if it has moved, run "git worktree repair"; in a container, mount it too`)
			}
			prefix, err := filepath.Rel(top, absolute)
			return checkout{gitDir, top, filepath.ToSlash(prefix)}, err
		}
		if top == filepath.Dir(top) {
			return checkout{}, diag.Errorf(diag.Pos{}, "the project is not in a git repository").
				Hintf("leave out --since to compare with the output on disk")
		}
	}
}

// Prefix returns the path from the top of the checkout to dir, or "." if it is in none.
func Prefix(dir string) string {
	if found, err := findCheckout(dir); err == nil {
		return found.prefix
	}
	return "."
}
