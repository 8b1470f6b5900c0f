package cli_test

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/factmill/factmill/internal/cli"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// ownCache gives the test an empty cache, and returns its folder.
func ownCache(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "cache")
	t.Setenv(cacheVariable, dir)
	return dir
}

// renderInPlace runs the command in this process, into the project's own output folder.
func renderInPlace(t *testing.T, project string, flags ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	status := cli.Run(t.Context(), append([]string{"render", "-C", project}, flags...), &stdout, &stderr)
	result := outcome{Status: status, Stdout: stdout.String(), Stderr: regexp.MustCompile(` in [\d.m]+s:`).ReplaceAllString(stderr.String(), ":")}
	out := filepath.Join(project, "out")
	if _, err := os.Stat(out); err == nil {
		result.Output = readTree(t, out)
	}
	return result
}

// withoutReasons takes the lines of --explain-cache out of an outcome, and returns them by variant.
func withoutReasons(run outcome) (outcome, map[string]string) {
	reasons, rest := map[string]string{}, ""
	for line := range strings.Lines(run.Stdout) {
		if explained, found := strings.CutPrefix(line, "rebuilt "); found {
			variant, reason, _ := strings.Cut(strings.TrimSpace(explained), ": ")
			reasons[variant] = reason
		} else {
			rest += line
		}
	}
	run.Stdout = rest
	return run, reasons
}

// rebuilt renders a project, which must give what a fresh render without the cache gives, and names the variants whose steps ran.
func rebuilt(t *testing.T, project string) string {
	t.Helper()
	got, reasons := withoutReasons(renderInPlace(t, project, "--explain-cache", "--prune"))
	requireSame(t, got.Stderr, 0, got.Status)
	requireSame(t, "the output", render(t.Context(), t, project, t.TempDir()).Output, got.Output)
	return strings.Join(slices.Sorted(maps.Keys(reasons)), " ")
}

func rewriteKeepingTime(t *testing.T, file, text string) {
	t.Helper()
	info, err := os.Stat(file)
	must(t, err)
	must(t, os.WriteFile(file, []byte(text), 0o666))
	must(t, os.Chtimes(file, time.Time{}, info.ModTime()))
}

// eachEntry visits dir, if it exists, and all that is below it.
func eachEntry(t *testing.T, dir string, visit func(path string, info fs.FileInfo)) {
	t.Helper()
	err := filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			visit(path, info)
		}
		return err
	})
	if !os.IsNotExist(err) {
		must(t, err)
	}
}

type cacheDamage struct {
	name  string
	apply func(t *testing.T, dir string)
}

func damageEachFile(name string, damage func(data []byte) []byte) cacheDamage {
	return cacheDamage{name, func(t *testing.T, dir string) {
		eachEntry(t, dir, func(path string, info fs.FileInfo) {
			if info.Mode().IsRegular() && info.Size() > 0 {
				data, err := os.ReadFile(path)
				must(t, err)
				must(t, os.WriteFile(path, damage(data), 0o666))
			}
		})
	}}
}

var cacheDamages = []cacheDamage{
	{"missing", func(t *testing.T, dir string) { must(t, os.RemoveAll(dir)) }},
	damageEachFile("emptied", func([]byte) []byte { return nil }),
	damageEachFile("truncated", func(data []byte) []byte { return data[:len(data)/2] }),
	damageEachFile("extended", func(data []byte) []byte { return append(data, data...) }),
	damageEachFile("zeroed", func(data []byte) []byte { return make([]byte, len(data)) }),
	damageEachFile("one bit flipped", func(data []byte) []byte {
		data[len(data)/2] ^= 1
		return data
	}),
}

const allVariants = "a/db a/hub a/web b/db b/hub b/web"

func smallFleet() files {
	return files{
		"factmill.hcl": `
include = ["apps/*.hcl"]
targets "all" {
  for_each = csv("clusters.csv")
  name     = each.value.name
  labels   = { env = each.value.env }
}
layer "global" { path = "global" }
layer "target" {
  path     = "targets/${target.name}"
  optional = true
}
app "web" {
  package = "./web"
  inputs  = { replicas = facts.size, unused = 1 }
}
app "hub" { package = "./hub" }
`,
		"apps/db.hcl":    `app "db" { package = "../db" }`,
		"clusters.csv":   "name,env,owner\na,prod,ann\nb,dev,bob\n",
		"global.yaml":    "size: 2\nunread: 1\nzone: one.test\nnet: {mtu: 1500, vlan: 7}\n",
		"targets/b.yaml": "size: 5\n",
		"web/package.hcl": `
step "files" { paths = ["base/*.yaml"] }
step "set" { fields = { "spec.replicas" = inputs.replicas, "spec.mtu" = facts.net.mtu, "spec.debug" = try(facts.debug, false) } }`,
		"web/base/a.yaml": "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}\n",
		"db/db.yaml":      "{apiVersion: v1, kind: Service, metadata: {name: pg}}\n",
		"hub/package.hcl": `
step "file" {
  path  = "hub.json"
  value = { zones = fleet("env=prod", "zone"), db = one(rendered("db")).metadata.name }
}`,
	}
}

// cachedFleet writes smallFleet, and renders it once.
func cachedFleet(t *testing.T) (project, cache string) {
	t.Helper()
	project, cache = smallFleet().write(t, t.TempDir()), ownCache(t)
	requireSame(t, "the first render", allVariants, rebuilt(t, project))
	return project, cache
}

func TestAnEditRebuildsExactlyItsReaders(t *testing.T) {
	for _, c := range []struct{ name, file, from, to, want string }{
		{"a fact that nothing reads", "global.yaml", "unread: 1", "unread: 2", ""},
		{"a sibling of a fact that is read", "global.yaml", "vlan: 7", "vlan: 8", ""},
		{"a new fact", "global.yaml", "", "fresh: 1\n", ""},
		{"a comment among facts", "global.yaml", "", "# remark\n", ""},
		{"a fact set again to its value", "targets/a.yaml", "", "size: 2\n", ""},
		{"an input that nothing reads", "factmill.hcl", "unused = 1", "unused = 2", ""},
		{"a column that nothing reads", "clusters.csv", "ann", "amy", ""},
		{"a README in a package", "web/README.md", "", "Words.\n", ""},
		{"a README among plain manifests", "db/README.md", "", "Words.\n", ""},
		{"a new app in its own file", "apps/new.hcl", "", `app "new" { package = "../db" }`, "a/new b/new"},
		{"a new app above the others", "factmill.hcl", `app "web"`, "app \"new\" { package = \"./db\" }\napp \"web\"", "a/new b/new"},
		{"a new target", "clusters.csv", "b,dev", "c,dev,cy\nb,dev", "c/db c/hub c/web"},
		{"a fact that one target overrides", "global.yaml", "size: 2", "size: 3", "a/web"},
		{"a target's fact", "targets/b.yaml", "5", "6", "b/web"},
		{"a nested fact", "global.yaml", "1500", "9000", "a/web b/web"},
		{"a fact that was absent", "targets/a.yaml", "", "debug: true\n", "a/web"},
		{"a fact that fleet gathers", "targets/a.yaml", "", "zone: two.test\n", "a/hub b/hub"},
		{"that fact outside the selector", "targets/b.yaml", "", "zone: two.test\n", ""},
		{"a manifest", "web/base/a.yaml", "name: web", "name: www", "a/web b/web"},
		{"a new match of a pattern", "web/base/b.yaml", "", "{apiVersion: v1, kind: Service, metadata: {name: b}}", "a/web b/web"},
		{"an app that another reads", "db/db.yaml", "pg", "my", "a/db a/hub b/db b/hub"},
	} {
		t.Run(c.name, func(t *testing.T) {
			project, _ := cachedFleet(t)
			files{c.file: strings.Replace(smallFleet()[c.file], c.from, c.to, 1)}.write(t, project)
			got := rebuilt(t, project)
			if strings.Contains(c.want, "hub") && !strings.Contains(c.want, "db") {
				// The hub needs the resources of db, which the cache does not hold.
				got = strings.NewReplacer("a/db ", "", "b/db ", "").Replace(got)
			}
			requireSame(t, "after the edit", c.want, got)
			requireSame(t, "the render after that", "", rebuilt(t, project))
		})
	}
}

func TestNothingToDoTouchesNothing(t *testing.T) {
	project, _ := cachedFleet(t)
	out, longAgo := filepath.Join(project, "out"), time.Unix(1e9, 0)
	eachEntry(t, out, func(path string, _ fs.FileInfo) { must(t, os.Chtimes(path, longAgo, longAgo)) })
	for range 2 {
		requireSame(t, "rebuilt", "", rebuilt(t, project))
	}
	eachEntry(t, out, func(path string, info fs.FileInfo) {
		if !info.IsDir() && !info.ModTime().Equal(longAgo) {
			t.Errorf("%s was written again", path)
		}
	})
}

func TestCacheFollowsAMovedOrCopiedCheckout(t *testing.T) {
	project, _ := cachedFleet(t)
	moved, copied := filepath.Join(t.TempDir(), "moved"), t.TempDir()
	must(t, os.Rename(project, moved))
	requireSame(t, "moved", "", rebuilt(t, moved))
	must(t, os.CopyFS(copied, os.DirFS(moved)))
	requireSame(t, "copied", "", rebuilt(t, copied))

	files{"targets/b.yaml": "size: 6\n"}.write(t, copied)
	requireSame(t, "the edited copy", "b/web", rebuilt(t, copied))
	if got := rebuilt(t, moved); got != "" && got != "b/web" {
		t.Errorf("an edit in the copy rebuilt %s in the original", got)
	}
}

func TestDamagedCacheIsReplaced(t *testing.T) {
	for _, damage := range cacheDamages {
		t.Run(damage.name, func(t *testing.T) {
			project, cache := cachedFleet(t)
			damage.apply(t, cache)
			files{"targets/b.yaml": "size: 6\n"}.write(t, project)
			rebuilt(t, project)
			requireSame(t, "the render after the repair", "", rebuilt(t, project))
		})
	}
}

func TestUnusableCacheIsNoError(t *testing.T) {
	for _, damage := range []cacheDamage{
		{"read-only", func(t *testing.T, dir string) {
			eachEntry(t, dir, func(path string, info fs.FileInfo) {
				must(t, os.Chmod(path, info.Mode()&^0o222))
				t.Cleanup(func() { must(t, os.Chmod(path, info.Mode())) })
			})
		}},
		{"not a directory", func(t *testing.T, dir string) {
			must(t, os.RemoveAll(dir))
			must(t, os.WriteFile(dir, []byte("a file"), 0o666))
		}},
		{"directories in place of its files", func(t *testing.T, dir string) {
			for name := range readTree(t, dir) {
				must(t, os.Remove(filepath.Join(dir, name)))
				must(t, os.Mkdir(filepath.Join(dir, name), 0o777))
			}
		}},
	} {
		t.Run(damage.name, func(t *testing.T) {
			project, cache := cachedFleet(t)
			damage.apply(t, cache)
			// Going back to the first size meets entries that could not be brought up to date.
			for _, size := range []string{"6", "5"} {
				files{"targets/b.yaml": "size: " + size + "\n"}.write(t, project)
				if got := rebuilt(t, project); !strings.Contains(got, "b/web") {
					t.Errorf("size %s rebuilt only %q", size, got)
				}
			}
		})
	}
}

func TestEditsThatKeepSizeAndTimeAreNoticed(t *testing.T) {
	project, _ := cachedFleet(t)
	const output = "out/b/web/deployment_web.yaml"
	for _, size := range []string{"6", "7", "8", "9"} {
		rewriteKeepingTime(t, filepath.Join(project, "targets/b.yaml"), "size: "+size+"\n")
		requireSame(t, "an edited input", "b/web", rebuilt(t, project))

		edited := strings.Replace(readTree(t, project)[output], size, "1", 1)
		rewriteKeepingTime(t, filepath.Join(project, output), edited)
		if run := renderInPlace(t, project); run.Status != 1 || !strings.Contains(run.Stderr, output) {
			t.Fatalf("the edited output gave status %d and:\n%s", run.Status, run.Stderr)
		}
		requireSame(t, "discarding the edit", 0, renderInPlace(t, project, "--overwrite").Status)
		requireSame(t, "the render after that", "", rebuilt(t, project))
	}
}

// Two processes share an output folder, and a third renders a checkout that differs. All share the cache.
func TestRendersAtOnce(t *testing.T) {
	ownCache(t)
	projects := []string{generatedFleet(1, 12, 0).write(t, t.TempDir()), generatedFleet(2, 12, 0).write(t, t.TempDir())}
	for _, release := range []string{"one", "two", "one"} {
		for _, project := range projects {
			files{"global.yaml": "release: " + release + "\nzone: z.test\n"}.write(t, project)
		}
		var running []*exec.Cmd
		for _, project := range append(projects, projects[0]) {
			cmd := exec.CommandContext(t.Context(), "factmill", "render", "-C", project)
			cmd.Stderr = &strings.Builder{}
			must(t, cmd.Start())
			running = append(running, cmd)
		}
		for _, cmd := range running {
			if err := cmd.Wait(); err != nil {
				t.Errorf("%v:\n%s", err, cmd.Stderr)
			}
		}
		for _, project := range projects {
			requireSame(t, "the output", render(t.Context(), t, project, t.TempDir()).Output, readTree(t, filepath.Join(project, "out")))
			rebuilt(t, project)
		}
	}
}
