package gittree

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"

	"github.com/factmill/factmill/internal/diag"
)

const (
	shortestHash = 4
	fullHash     = 40
)

// commit finds a name or hash, followed by any number of ~N, ^N and ^{commit}.
func (r *repository) commit(revision string) (*object.Commit, error) {
	if config, err := r.Config(); err == nil {
		extensions := config.Raw.Section("extensions")
		if extensions.Option("objectformat") == "sha256" || extensions.Option("refstorage") == "reftable" {
			return nil, diag.Errorf(diag.Pos{}, "factmill cannot read a git repository that uses SHA-256 or reftable").
				Hintf("leave out --since to compare with the output on disk")
		}
	}
	plain := strings.NewReplacer("^{commit}", "", "^{}", "").Replace(revision)
	name, steps := plain, ""
	if i := strings.IndexAny(plain, "~^"); i >= 0 {
		name, steps = plain[:i], plain[i:]
	}
	if name == "" || strings.Contains(name, "@{") || strings.Contains(name, "..") || strings.Trim(steps, "~^0123456789") != "" {
		return nil, diag.Errorf(diag.Pos{}, "factmill does not understand the revision %q", revision).
			Hintf(`give one branch, tag or hash, with ~N or ^N if need be; "git rev-parse" and "git merge-base" print a hash`)
	}
	commit, err := r.named(name)
	for steps != "" && err == nil {
		operator, rest := steps[0], strings.TrimLeft(steps[1:], "0123456789")
		count := 1
		if digits := steps[1 : len(steps)-len(rest)]; digits != "" {
			count, _ = strconv.Atoi(digits) // too large a number gives the largest, which no history reaches
		}
		if steps = rest; operator == '^' && count > 0 {
			commit, err = r.parent(commit, count, revision)
			continue
		}
		for ; count > 0 && err == nil; count-- {
			commit, err = r.parent(commit, 1, revision)
		}
	}
	return commit, err
}

func (r *repository) parent(commit *object.Commit, number int, revision string) (*object.Commit, error) {
	if number > commit.NumParents() {
		return nil, diag.Errorf(diag.Pos{}, "there is no commit %s: %.7s has %s", revision, commit.Hash.String(), diag.Count(commit.NumParents(), "parent")).
			Hintf(`"git log --oneline" lists the commits`)
	}
	parent, err := commit.Parent(number - 1)
	if errors.Is(err, plumbing.ErrObjectNotFound) {
		return nil, r.missing(revision)
	}
	return parent, err
}

// named prefers a reference to a short hash, as git does.
func (r *repository) named(name string) (*object.Commit, error) {
	if name == "@" {
		name = "HEAD"
	}
	for _, rule := range plumbing.RefRevParseRules {
		if ref, err := storer.ResolveReference(r, plumbing.ReferenceName(fmt.Sprintf(rule, name))); err == nil {
			commit, err := r.peel(ref.Hash())
			if errors.Is(err, plumbing.ErrObjectNotFound) {
				return nil, r.missing(name)
			}
			return commit, err
		}
	}
	var found *object.Commit
	for _, hash := range r.hashesStarting(strings.ToLower(name)) {
		commit, err := r.peel(hash)
		if err != nil {
			continue
		}
		if found != nil && found.Hash != commit.Hash {
			return nil, diag.Errorf(diag.Pos{}, "more than one commit starts with %s", name).Hintf("give more of the hash")
		}
		found = commit
	}
	if found == nil {
		return nil, r.missing(name)
	}
	return found, nil
}

func (r *repository) hashesStarting(digits string) []plumbing.Hash {
	prefix, err := hex.DecodeString(digits[:len(digits)&^1])
	switch {
	case err != nil || len(digits) < shortestHash || len(digits) > fullHash:
		return nil
	case len(digits) == fullHash:
		return []plumbing.Hash{plumbing.NewHash(digits)}
	}
	candidates, _ := r.HashesWithPrefix(prefix) // a failure shows as a revision that is not found
	var hashes []plumbing.Hash
	for _, hash := range candidates {
		if strings.HasPrefix(hash.String(), digits) {
			hashes = append(hashes, hash)
		}
	}
	return hashes
}

// peel follows annotated tags to their commit.
func (r *repository) peel(hash plumbing.Hash) (*object.Commit, error) {
	for {
		tag, err := object.GetTag(r, hash)
		if err != nil {
			return object.GetCommit(r, hash)
		}
		hash = tag.Target
	}
}

func (r *repository) missing(revision string) error {
	if shallow, _ := r.Shallow(); len(shallow) > 0 {
		return diag.Errorf(diag.Pos{}, "this shallow clone does not have the revision %q", revision).
			Hintf(`run "git fetch --unshallow", or for another branch "git fetch --depth=1 origin BRANCH:refs/remotes/origin/BRANCH"; ` +
				"with actions/checkout, set fetch-depth: 0")
	}
	problem := diag.Errorf(diag.Pos{}, "the git repository has no revision %q", revision)
	if nearest, ok := diag.Nearest(revision, r.referenceNames(revision)); ok {
		return problem.Hintf("did you mean %q?", nearest)
	}
	return problem.Hintf(`name a branch, tag or commit; if it is only on the remote, run "git fetch" and write origin/BRANCH`)
}

func (r *repository) referenceNames(except string) (names []string) {
	if refs, err := r.IterReferences(); err == nil {
		_ = refs.ForEach(func(ref *plumbing.Reference) error { // the names only serve a suggestion
			if name := ref.Name().Short(); name != except {
				names = append(names, name)
			}
			return nil
		})
	}
	return names
}
