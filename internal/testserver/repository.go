package testserver

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// Repository is a bare git repository that is written without the git program. Its default branch is main.
type Repository struct {
	t    *testing.T
	git  *git.Repository
	head []plumbing.Hash
}

// NewRepository makes one in dir.
func NewRepository(t *testing.T, dir string) *Repository {
	t.Helper()
	made, err := git.PlainInitWithOptions(dir, &git.PlainInitOptions{Bare: true, InitOptions: git.InitOptions{DefaultBranch: plumbing.Main}})
	noError(t, err)
	return &Repository{t: t, git: made}
}

func signature() object.Signature {
	return object.Signature{Name: "A", Email: "a@example.com", When: time.Unix(1e9, 0).UTC()}
}

// Commit makes these files all that main holds, and returns the hash. The text "-> X" makes a symbolic link to X,
// "submodule" a submodule, and one that starts with #! an executable.
func (r *Repository) Commit(files map[string]string) string {
	r.t.Helper()
	hash := r.store(&object.Commit{Author: signature(), Committer: signature(), Message: "change", TreeHash: r.tree(files), ParentHashes: r.head})
	r.head = []plumbing.Hash{hash}
	noError(r.t, r.git.Storer.SetReference(plumbing.NewHashReference(plumbing.Main, hash)))
	return hash.String()
}

// Tag puts an annotated tag on the last commit, or moves it there.
func (r *Repository) Tag(name string) {
	r.t.Helper()
	hash := r.store(&object.Tag{Name: name, Tagger: signature(), Message: name + "\n", TargetType: plumbing.CommitObject, Target: r.head[0]})
	noError(r.t, r.git.Storer.SetReference(plumbing.NewHashReference(plumbing.NewTagReferenceName(name), hash)))
}

func (r *Repository) tree(files map[string]string) plumbing.Hash {
	below := map[string]map[string]string{}
	var tree object.Tree
	for name, text := range files {
		if dir, rest, nested := strings.Cut(name, "/"); !nested {
			tree.Entries = append(tree.Entries, r.leaf(name, text))
		} else if below[dir] == nil {
			below[dir] = map[string]string{rest: text}
		} else {
			below[dir][rest] = text
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(below)) {
		tree.Entries = append(tree.Entries, object.TreeEntry{Name: dir, Mode: filemode.Dir, Hash: r.tree(below[dir])})
	}
	key := func(e object.TreeEntry) string {
		if e.Mode == filemode.Dir {
			return e.Name + "/"
		}
		return e.Name
	}
	slices.SortFunc(tree.Entries, func(a, b object.TreeEntry) int { return strings.Compare(key(a), key(b)) })
	return r.store(&tree)
}

func (r *Repository) leaf(name, text string) object.TreeEntry {
	entry := object.TreeEntry{Name: name, Mode: filemode.Regular}
	switch target, isLink := strings.CutPrefix(text, "-> "); {
	case isLink:
		entry.Mode, text = filemode.Symlink, target
	case text == "submodule":
		entry.Mode = filemode.Submodule
	case strings.HasPrefix(text, "#!"):
		entry.Mode = filemode.Executable
	}
	entry.Hash = r.store(blob(text))
	return entry
}

type blob string

func (b blob) Encode(into plumbing.EncodedObject) error {
	into.SetType(plumbing.BlobObject)
	w, err := into.Writer()
	if err == nil {
		_, err = w.Write([]byte(b))
	}
	return err
}

func (r *Repository) store(o interface {
	Encode(plumbing.EncodedObject) error
}) plumbing.Hash {
	encoded := &plumbing.MemoryObject{}
	noError(r.t, o.Encode(encoded))
	hash, err := r.git.Storer.SetEncodedObject(encoded)
	noError(r.t, err)
	return hash
}
