package git

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	gogit "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/factmill/factmill/internal/testserver"
	"github.com/factmill/factmill/plugins"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fixture is a repository, root/repo, in which n.json holds the number of the commit.
type fixture struct {
	root    string
	repo    *gogit.Repository
	commits []plumbing.Hash
}

func author() *object.Signature {
	return &object.Signature{Name: "A", Email: "a@example.com", When: time.Unix(1e9, 0)}
}

func (f *fixture) commit(t *testing.T, files map[string]string) {
	t.Helper()
	for name, text := range files {
		file := filepath.Join(f.root, "repo", name)
		check(t, os.MkdirAll(filepath.Dir(file), 0o755))
		check(t, os.WriteFile(file, []byte(text), 0o644))
	}
	tree, err := f.repo.Worktree()
	check(t, err)
	check(t, tree.AddGlob("."))
	hash, err := tree.Commit("change", &gogit.CommitOptions{Author: author()})
	check(t, err)
	f.commits = append(f.commits, hash)
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	testserver.Home(t)
	f := &fixture{root: t.TempDir()}
	var err error
	f.repo, err = gogit.PlainInit(filepath.Join(f.root, "repo"), false)
	check(t, err)
	for _, n := range []string{"0", "1", "2", "3"} {
		f.commit(t, map[string]string{"n.json": n})
	}
	f.commit(t, map[string]string{"n.json": "4", "d/a.yml": "id: 9007199254740993\n", "t.csv": "a\nx\n", "VERSION": "1.0\n",
		"bad.json": "{", "big": "version https://git-lfs.github.com/spec/v1\n"})
	_, err = f.repo.CreateTag("light", f.commits[1], nil)
	check(t, err)
	_, err = f.repo.CreateTag("v1", f.commits[2], &gogit.CreateTagOptions{Tagger: author(), Message: "v1"})
	check(t, err)
	for _, branch := range []string{"release/old", "v1"} {
		check(t, f.repo.Storer.SetReference(plumbing.NewHashReference(plumbing.NewBranchReferenceName(branch), f.commits[3])))
	}
	return f
}

type args = map[string]string

func encode(a args) json.RawMessage {
	encoded, _ := json.Marshal(a)
	return encoded
}

func openSession(t *testing.T, dir string, config args) plugins.Session {
	t.Helper()
	session, err := Source().Open(t.Context(), plugins.Setup{Config: encode(config), Dir: dir})
	check(t, err)
	t.Cleanup(func() { check(t, session.Close()) })
	return session
}

func wantValue(t *testing.T, session plugins.Session, query args, want string) {
	t.Helper()
	if answer, err := session.Read(t.Context(), encode(query)); err != nil || string(answer.Value) != want {
		t.Errorf("%v: got %s, %v; want %s", query, answer.Value, err, want)
	}
}

func wantError(t *testing.T, session plugins.Session, query args, want string, wantRetry bool) {
	t.Helper()
	_, err := session.Read(t.Context(), encode(query))
	if _, retry := plugins.RetryAfter(err); err == nil || !strings.Contains(err.Error(), want) || retry != wantRetry || strings.Contains(err.Error(), "CANARY") {
		t.Errorf("%v: got %v (retry %t); want %q (retry %t)", query, err, retry, want, wantRetry)
	}
}

// exercise holds for every way of reaching the fixture.
func (f *fixture) exercise(t *testing.T, config args) {
	session := openSession(t, f.root, config)
	for ref, want := range (args{"": "4", "master": "4", f.commits[0].String(): "0", f.commits[2].String(): "2", f.commits[4].String(): "4",
		"light": "1", "v1": "2", "refs/heads/v1": "3", "release/old": "3"}) {
		wantValue(t, session, args{"path": "n.json", "ref": ref}, want)
	}
	for path, want := range (args{"./d/a.yml": `{"id":9007199254740993}`, "t.csv": `[{"a":"x"}]`, "VERSION": `"1.0\n"`}) {
		wantValue(t, session, args{"path": path}, want)
	}
	wantValue(t, session, args{"path": "n.json", "format": "text"}, `"4"`)
	for path, want := range (args{"d": "is a directory", "d/b": "no file d/b", "e/b": "no file", "n.json/x": "no file", "../x": "within the repository",
		"bad.json": "HEAD:bad.json", "big": "Git LFS"}) {
		wantError(t, session, args{"path": path}, want, false)
	}
	for _, ref := range []string{"mastr", "release", "heads", "master/x", "../config", f.commits[0].String()[:8]} {
		wantError(t, session, args{"path": "n.json", "ref": ref}, "no branch or tag", false)
	}
	wantError(t, session, args{"path": "n.json", "ref": strings.Repeat("a", 40)}, strings.Repeat("a", 40), false)

	f.commit(t, map[string]string{"n.json": "5"})
	wantValue(t, session, args{"path": "n.json"}, "4")
	wantValue(t, openSession(t, f.root, config), args{"path": "n.json"}, "5")
	config["ref"] = "light"
	wantValue(t, openSession(t, f.root, config), args{"path": "n.json"}, "1")
}

func TestLocalRepositoriesNeedNoGitProgram(t *testing.T) {
	t.Setenv("PATH", "")
	newFixture(t).exercise(t, args{"url": "repo"})
	newFixture(t).exercise(t, args{"url": "repo/.git"})
	f := newFixture(t)
	check(t, f.repo.RepackObjects(&gogit.RepackConfig{}))
	f.exercise(t, args{"url": "file://" + filepath.ToSlash(f.root) + "/repo"})
}

func TestUncommittedChangesAreNeitherReadNorTouched(t *testing.T) {
	f := newFixture(t)
	file := filepath.Join(f.root, "repo", "n.json")
	check(t, os.WriteFile(file, []byte("99"), 0o644))
	wantValue(t, openSession(t, f.root, args{"url": "repo"}), args{"path": "n.json"}, "4")
	if data, _ := os.ReadFile(file); string(data) != "99" {
		t.Errorf("the work tree now has %s", data)
	}
}

func TestBadConfigurations(t *testing.T) {
	testserver.Home(t)
	for want, config := range map[string]args{
		"not a git repository": {"url": "nowhere"},
		"neither a git URL":    {"url": "http://u:CANARY%zz@127.0.0.1/r"},
		"none of https":        {"url": "ftp://u:CANARY@127.0.0.1/r"},
		"keep one":             {"url": "http://127.0.0.1/r", "token": "CANARY", "password": "CANARY"},
		"needs a username":     {"url": "http://127.0.0.1/r", "password": "CANARY"},
		"token is for HTTP":    {"url": "git@127.0.0.1:r.git", "token": "CANARY"},
	} {
		_, err := Source().Open(context.Background(), plugins.Setup{Config: encode(config), Dir: t.TempDir()})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "CANARY") {
			t.Errorf("%v: got %v, want %q", config, err, want)
		}
	}
}
