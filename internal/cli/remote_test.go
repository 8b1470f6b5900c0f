package cli_test

import (
	"bufio"
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/factmill/factmill/internal/cli"
	"github.com/factmill/factmill/internal/testserver"
)

const wavesProject = `
target "a" { labels = { wave = "v1" } }
target "b" { labels = { wave = "main" } }
layer "all" { facts = { ref = target.labels.wave } }
app "web" { package = "git::../up//prod?ref=${facts.ref}" }
app "off" {
  package = "git::../nowhere"
  when    = false
}
`

func upstreamAt(version string) files {
	return files{
		"prod/kustomization.yaml": "resources: [../base]\nnamePrefix: prod-\n",
		"base/kustomization.yaml": "resources: [map.yaml]\n",
		"base/map.yaml":           "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\ndata: {version: " + version + "}\n",
		"base/README":             "no step reads this\n",
	}
}

// consumer is a project beside the repository ../up.
type consumer struct {
	t   *testing.T
	dir string
	up  *testserver.Repository
}

func newConsumer(t *testing.T, project string) *consumer {
	testserver.Home(t)
	ownCache(t)
	top := t.TempDir()
	c := &consumer{t, files{"factmill.hcl": project}.write(t, filepath.Join(top, "p")), testserver.NewRepository(t, filepath.Join(top, "up"))}
	c.up.Commit(upstreamAt("one"))
	c.up.Tag("v1")
	return c
}

// run wants a status, and texts in what is printed. One that starts with ! must not be there.
func (c *consumer) run(status int, command string, texts ...string) {
	c.t.Helper()
	var printed, stderr strings.Builder
	got := cli.Run(c.t.Context(), append(strings.Fields(command), "-C", c.dir), &printed, &stderr)
	printed.WriteString(stderr.String())
	for _, text := range append(texts, "!CANARY", "!internal error") {
		if text, negated := strings.CutPrefix(text, "!"); got != status || strings.Contains(printed.String(), text) == negated {
			c.t.Fatalf("%s: want status %d, and %q present: %t; got %d:\n%s", command, status, text, !negated, got, &printed)
		}
	}
}

// find returns the one path that matches a pattern.
func (c *consumer) find(pattern string) string {
	c.t.Helper()
	found, err := filepath.Glob(filepath.Join(c.dir, pattern))
	if err != nil || len(found) != 1 {
		c.t.Fatalf("%s matches %v (%v)", pattern, found, err)
	}
	return found[0]
}

func (c *consumer) edit(pattern, from, to string) {
	c.t.Helper()
	data, err := os.ReadFile(c.find(pattern))
	must(c.t, err)
	must(c.t, os.WriteFile(c.find(pattern), []byte(strings.ReplaceAll(string(data), from, to)), 0o666))
}

func (c *consumer) wantOutput(target, text string) {
	c.t.Helper()
	if all := strings.Join(slices.Collect(maps.Values(readTree(c.t, c.find("out/"+target)))), ""); !strings.Contains(all, text) {
		c.t.Fatalf("%s lacks %q:\n%s", target, text, all)
	}
}

func TestRemotePackageFromPinToUpgrade(t *testing.T) {
	c := newConsumer(t, wavesProject)
	c.run(1, "render", "no pin for the package git::../up//prod?ref=v1", "factmill.hcl:5", `run "factmill fetch"`)
	c.run(0, "fetch -t a", "fetched  git::../up//prod?ref=v1: commit ", "!ref=main")
	c.run(0, "fetch", "1 fetched")
	c.run(0, "render", "2 written")
	c.run(0, "explain -t a -a web ConfigMap/prod-web data.version", "one", "factmill.vendor/up-prod-v1-")

	next := upstreamAt("two")
	next["base/NEWS"] = "added\n"
	c.up.Commit(next)
	c.run(0, "fetch", "the lock is unchanged")
	before := readTree(t, c.dir)
	must(t, os.RemoveAll(c.find("factmill.vendor")))
	c.run(1, "render", "is pinned, but is not in factmill.vendor")
	c.run(0, "fetch", "2 restored")
	requireSame(t, "the restored project", before, readTree(t, c.dir))

	c.run(1, "fetch --refresh wbe", `did you mean "web"`)
	c.run(0, "fetch --refresh web", "changed  git::../up//prod?ref=main: commit ", "  + base/NEWS\n  ~ base/map.yaml\n", "!ref=v1")
	c.run(0, "affected", "b/web", "!a/web")
	c.run(0, "render", "1 written, 1 unchanged")
	c.wantOutput("a", "version: one")
	c.wantOutput("b", "version: two")

	// Neither a second fetch nor a render needs the repository.
	must(t, os.RemoveAll(filepath.Join(c.dir, "..", "up")))
	c.run(0, "fetch", "the lock is unchanged")
	c.run(0, "render --no-cache", "2 unchanged")
	before = readTree(t, c.dir)
	c.run(1, "fetch --refresh", "is not a git repository")
	requireSame(t, "the project after a failed refresh", before, readTree(t, c.dir))
}

func TestDamageIsSeenThroughTheCacheAndMended(t *testing.T) {
	c := newConsumer(t, wavesProject)
	const folder, pin = "factmill.vendor/up-prod-v1-????????????", "factmill.lock/packages/up-prod-v1-*"
	c.run(0, "fetch")
	for want, damage := range map[string]func(){
		"base/README was edited":    func() { c.edit(folder+"/base/README", "no", "on") },
		"base/README is missing":    func() { must(t, os.Remove(c.find(folder+"/base/README"))) },
		"prod/.new was added":       func() { files{"prod/.new": ""}.write(t, c.find(folder)) },
		"line ends were converted":  func() { c.edit(folder+"/base/map.yaml", "\n", "\r\n") },
		"the lock has no pin":       func() { must(t, os.Remove(c.find(pin))) },
		"does not hold what the lo": func() { must(t, os.Remove(c.find(folder+".sum"))); c.edit(folder+"/base/README", "no", "on") },
	} {
		c.run(0, "render")
		damage()
		c.run(1, "render", want, "1 failed")
		c.run(0, "fetch", "?ref=v1: commit")
	}
	c.run(0, "render", "2 unchanged")

	c.edit(pin, "\n", "\r\n")
	c.run(0, "render", "2 unchanged")
	c.edit(pin, `"dir": "prod"`, `"dir": "../.."`)
	c.run(1, "render", `"dir" must be a path inside`)
	c.edit(pin, `"dir": "../.."`, `"dir": "prod"`)
	c.edit(pin, `"base"`, `"base/map.yaml"`)
	must(t, os.RemoveAll(c.find(folder)))
	c.run(1, "fetch", "cannot restore", "but the lock pins", "--refresh")
	c.edit(pin, "ref=v1", "ref=v2")
	c.run(1, "render", "belongs in factmill.lock/packages/up-prod-v2-")
}

func TestUnusedPackagesGoOnlyAfterAWholeGoodFetch(t *testing.T) {
	c := newConsumer(t, wavesProject)
	c.run(0, "fetch")
	files{"factmill.vendor/NOTES": "mine"}.write(t, c.dir)
	oneWave := strings.Replace(wavesProject, `"main"`, `"v1"`, 1)
	for _, run := range []struct {
		status        int
		command, more string
	}{
		{0, "fetch -t a", ""},
		{0, "fetch -a web", ""},
		{1, "fetch", `app "x" { package = "git::../up?ref=nope" }`},
		{1, "fetch", `app "x" { package = facts.typo }`},
		{4, "fetch", "source \"p\" { plugin = \"manual\" }\nclaim \"ref\" {\nsource = \"p\"\nkey = \"ref\"\nrequest = { ask = \"which?\" }\n}\n" +
			`app "x" { package = "git::../up//base?ref=${claim.ref.value}" }`},
	} {
		files{"factmill.hcl": oneWave + run.more}.write(t, c.dir)
		c.run(run.status, run.command, "!dropped")
	}
	c.run(0, "answer ref v1")
	c.run(0, "fetch", "fetched  git::../up//base?ref=v1", "dropped  git::../up//prod?ref=main")
	files{"factmill.hcl": `target "a" {}`}.write(t, c.dir)
	c.run(0, "fetch", "2 dropped")
	c.find("factmill.vendor/NOTES")
	must(t, os.Remove(c.find("factmill.vendor/NOTES")))
	c.run(0, "fetch")
	requireSame(t, "what is left", []string{"factmill.hcl", "factmill.lock/claims/ref.json"}, slices.Sorted(maps.Keys(readTree(t, c.dir))))
}

func TestRemotePackageReadsOnlyItsOwnFiles(t *testing.T) {
	c := newConsumer(t, "target \"a\" {}\napp \"web\" { package = \"git::../up//p\" }\n")
	files{"private/kustomization.yaml": "resources: []\nnamePrefix: CANARY\n"}.write(t, c.dir)
	for _, pkg := range []files{
		{"p/package.hcl": "step \"file\" {\npath = \"x\"\ntext = file(\"../../../private/kustomization.yaml\")\n}"},
		{"p/package.hcl": `step "files" { paths = ["../../../private/*.yaml"] }`},
		{"p/package.hcl": `step "kustomize" { path = "../../../private" }`},
		{"p/kustomization.yaml": "resources: [../../../private]"},
	} {
		c.up.Commit(pkg)
		c.run(0, "fetch --refresh")
		c.run(1, "render", "can read only its own files")
	}
	c.edit("factmill.hcl", "../up", "https://u:CANARY@host.invalid/up")
	c.run(1, "render", "on line 2 has credentials")
}

func TestVendorIsNeverWrittenThroughALink(t *testing.T) {
	c, elsewhere := newConsumer(t, wavesProject), t.TempDir()
	if err := os.Symlink(elsewhere, filepath.Join(c.dir, "factmill.vendor")); err != nil {
		t.Skip(err)
	}
	c.run(1, "fetch", "no symbolic link")
	requireSame(t, "the link's target", files{}, readTree(t, elsewhere))
}

func TestSinceWithRemotePackages(t *testing.T) {
	for _, committed := range []bool{true, false} {
		c := newConsumer(t, wavesProject)
		c.run(0, "fetch")
		repository, err := git.PlainInit(c.dir, false)
		must(t, err)
		work, err := repository.Worktree()
		must(t, err)
		for name := range readTree(t, c.dir) {
			if strings.HasPrefix(name, "factmill") && (committed || !strings.HasPrefix(name, "factmill.vendor")) {
				must(t, work.AddWithOptions(&git.AddOptions{Path: name, SkipStatus: true}))
			}
		}
		_, err = work.Commit("pin", &git.CommitOptions{Author: &object.Signature{Name: "a", Email: "a@example.com"}})
		must(t, err)
		c.run(0, "diff --since HEAD", "No differences")
		c.up.Commit(upstreamAt("two"))
		c.run(0, "fetch --refresh")
		if committed {
			c.run(0, "diff --since HEAD", "data.version one -> two", "1 changed")
		} else {
			c.run(0, "diff --since HEAD -t a", "No differences")
			c.run(1, "diff --since HEAD", "commit factmill.vendor to compare")
		}
	}
}

func TestWatchAndDepfileSeeAPin(t *testing.T) {
	c := newConsumer(t, wavesProject)
	c.run(0, "fetch")
	c.run(0, "render")
	c.run(0, "render --depfile deps.d")
	for _, input := range []string{"factmill.lock/packages/up-prod-v1-*", "factmill.vendor/up-prod-v1-*/base/README"} {
		if rule := readTree(t, c.dir)["deps.d"]; !strings.Contains(rule, filepath.ToSlash(c.find(input))) {
			t.Errorf("the depfile lacks %s:\n%s", input, rule)
		}
	}

	ctx, interrupt := context.WithTimeout(t.Context(), time.Minute)
	defer interrupt()
	printed, stderr := io.Pipe()
	go func() {
		cli.Run(ctx, []string{"render", "--watch", "-C", c.dir}, io.Discard, stderr)
		_ = stderr.Close() // closing a pipe cannot fail
	}()
	refreshed := false
	for lines := bufio.NewScanner(printed); lines.Scan(); {
		if strings.Contains(lines.Text(), "1 written") {
			interrupt()
		} else if strings.HasPrefix(lines.Text(), "Watching") && !refreshed {
			refreshed = true
			c.up.Commit(upstreamAt("two"))
			c.run(0, "fetch --refresh")
		}
	}
	c.wantOutput("b", "version: two")
}
