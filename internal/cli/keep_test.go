package cli_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/google/go-cmp/cmp"

	"github.com/factmill/factmill/internal/cli"
)

// editedProject is a project in a subfolder of a git checkout.
type editedProject struct {
	t    *testing.T
	dir  string
	work *git.Worktree
}

const editedService = "out/a/web/service_web.yaml"

func newEditedProject(t *testing.T) editedProject {
	top := t.TempDir()
	repo, err := git.PlainInit(top, false)
	must(t, err)
	work, err := repo.Worktree()
	must(t, err)
	p := editedProject{t, filepath.Join(top, "fleet"), work}
	files{
		"factmill.hcl": `target "a" {}
app "web" { package = "./web" }
step "labels" { values = { release = "r1" } }
`,
		"web/all.yaml": `apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  weight: 1
  ports:
    - name: http
      port: 80
    - name: https
      port: 443
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: web
data:
  conf: |
    a 1
    b 2
  size: "3"
`}.write(t, p.dir)
	p.run(0, "render")
	return p
}

func (p editedProject) run(status int, line string) string {
	p.t.Helper()
	var out strings.Builder
	if got := cli.Run(p.t.Context(), append(strings.Fields(line), "-C", p.dir), &out, &out); got != status {
		p.t.Fatalf("%s: status %d, want %d\n%s", line, got, status, &out)
	}
	return out.String()
}

func (p editedProject) read(file string) string {
	data, err := os.ReadFile(filepath.Join(p.dir, file))
	must(p.t, err)
	return string(data)
}

func (p editedProject) replace(file, old, replacement string) {
	p.t.Helper()
	if !strings.Contains(p.read(file), old) {
		p.t.Fatalf("%s does not hold %q", file, old)
	}
	files{file: strings.Replace(p.read(file), old, replacement, 1)}.write(p.t, p.dir)
}

func (p editedProject) stage(paths ...string) {
	for _, path := range paths {
		_, err := p.work.Add("fleet/" + path)
		must(p.t, err)
	}
}

func (p editedProject) commit(paths ...string) {
	p.stage(paths...)
	_, err := p.work.Commit("change", &git.CommitOptions{Author: &object.Signature{Name: "a", Email: "a@example.com"}})
	must(p.t, err)
}

func TestKeepFindsTheBaseInGit(t *testing.T) {
	edit := func(p editedProject) { p.replace(editedService, "weight: 1", "weight: 5") }
	upgrade := func(p editedProject) { p.replace("factmill.hcl", "r1", "r2") }
	for name, story := range map[string]func(editedProject){
		"at HEAD":      func(p editedProject) { p.commit("out"); edit(p); upgrade(p) },
		"in the index": func(p editedProject) { p.stage("out"); edit(p); upgrade(p) },
		"in history": func(p editedProject) {
			p.commit("out")
			edit(p)
			p.commit("out")
			upgrade(p)
			p.commit("factmill.hcl")
		},
		"by rendering an earlier commit": func(p editedProject) {
			p.commit("factmill.hcl", "web")
			edit(p)
			upgrade(p)
			p.commit("factmill.hcl")
		},
		"with edits that are not committed": func(p editedProject) {
			p.commit("factmill.hcl", "web", "out")
			p.replace(editedService, "weight: 1", "weight: 4")
			p.run(0, "keep --reason first")
			p.replace(editedService, "weight: 4", "weight: 5")
			upgrade(p)
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newEditedProject(t)
			story(p)
			p.run(0, "keep --reason why")
			if kept := p.read("edits/a/web.yaml"); !strings.HasSuffix(kept, "edits:\n- resource: Service/web\n  field: spec.weight\n  was: 1\n  now: 5\n  reason: why\n") {
				t.Errorf("kept:\n%s", kept)
			}
			p.run(0, "render --check")
			if text := p.read(editedService); !strings.Contains(text, "weight: 5") || !strings.Contains(text, "release: r2") {
				t.Errorf("rendered:\n%s", text)
			}
		})
	}
}

func TestKeepRecordsAnEditThatAlreadyConflicts(t *testing.T) {
	p := newEditedProject(t)
	p.commit("factmill.hcl", "web", "out")
	p.replace(editedService, "weight: 1", "weight: 5")
	p.replace("web/all.yaml", "weight: 1", "weight: 2")
	for _, line := range []string{"keep --reason why", "render"} {
		if out := p.run(1, line); !strings.Contains(out, "it replaced:   1\n  the edit:      5\n  generated now: 2\n  which is set at web/all.yaml:6") {
			t.Errorf("%s:\n%s", line, out)
		}
	}
	p.run(0, "keep --drop --conflicting")
	p.run(0, "render")
	p.replace(editedService, "weight: 2", "")
}

func TestSinceSeesKeptEdits(t *testing.T) {
	p := newEditedProject(t)
	p.commit("factmill.hcl", "web")
	p.replace(editedService, "weight: 1", "weight: 5")
	p.run(0, "keep --reason why")
	p.commit("edits")
	p.run(0, "diff --since HEAD --exit-code")
	if out := p.run(0, "diff --since HEAD~1"); !strings.Contains(out, "spec.weight 1 -> 5") {
		t.Error(out)
	}
}

func TestRandomHandEditsOutliveUpgrades(t *testing.T) {
	number, generated := regexp.MustCompile(`\b\d+\b`), regexp.MustCompile(`release: r\d+`)
	for seed := range uint64(4) {
		random, p := rand.New(rand.NewPCG(seed, 0)), newEditedProject(t)
		for round := 1; round < 6; round++ {
			p.commit("factmill.hcl", "web", "out")
			for _, file := range []string{editedService, "out/a/web/configmap_web.yaml"} {
				text := number.ReplaceAllStringFunc(p.read(file), func(old string) string { return pick(random, []string{old, old, "1", "7", "80"}) })
				files{file: text + pick(random, []string{"", fmt.Sprintf("extra%c: [1, x]\n", 'a'+round)})}.write(t, p.dir)
			}
			want := readTree(t, filepath.Join(p.dir, "out/a"))
			for name, text := range want {
				want[name] = generated.ReplaceAllString(text, fmt.Sprint("release: r", round+1))
			}
			steps := []func(){
				func() { p.run(0, "keep --reason why") },
				func() { p.replace("factmill.hcl", fmt.Sprint(`"r`, round), fmt.Sprint(`"r`, round+1)) },
			}
			for _, i := range random.Perm(2) {
				steps[i]()
			}
			p.run(0, "render")
			p.run(0, "render --check --no-cache")
			if d := cmp.Diff(want, readTree(t, filepath.Join(p.dir, "out/a"))); d != "" {
				t.Fatalf("seed %d, round %d:\n%s", seed, round, d)
			}
		}
	}
}
