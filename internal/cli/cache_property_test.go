package cli_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var (
	cacheSeeds = flag.Uint64("cache.seeds", 2, "how many histories of random edits to try")
	cacheEdits = flag.Int("cache.edits", 50, "how many edits make a history")
	cacheSweep = flag.Bool("cache.sweep", false, "also try every edit by itself")
)

// twins are two copies of a project. They get the same edits, and only the first is rendered with the cache.
type twins struct {
	t                *testing.T
	random           *rand.Rand
	project          *editable
	written, output  files
	cached, uncached string
	cache            string
	rebuilt, spared  int
}

// projects are edited apart, so that a history of a few edits meets each one's choices.
var projects = []struct{ name, text string }{{"features", everyFeature}, {"generators", everyGenerator}}

func newTwins(t *testing.T, project string, seed uint64) *twins {
	w := &twins{t: t, random: rand.New(rand.NewPCG(seed, 0)), project: parseEditable(project),
		cached: t.TempDir(), uncached: t.TempDir(), cache: ownCache(t)}
	w.save()
	if first := w.render(); first.Status != 0 {
		t.Fatalf("the project is broken from the start:\n%s", first.Stderr)
	}
	return w
}

func TestCacheNeverChangesAResult(t *testing.T) {
	for _, project := range projects {
		for seed := range *cacheSeeds {
			t.Run(fmt.Sprint(project.name, "-seed-", seed), func(t *testing.T) {
				w := newTwins(t, project.text, seed)
				for range *cacheEdits {
					w.step()
				}
				if w.rebuilt == 0 || w.spared < w.rebuilt/4 {
					t.Errorf("the cache spared %d variants, and %d were rebuilt; want many of each", w.spared, w.rebuilt)
				}
			})
		}
	}
}

func (w *twins) step() {
	switch roll := w.random.IntN(20); {
	case roll < 13:
		for range 1 + w.random.IntN(3) {
			c := pick(w.random, w.project.choices)
			w.choose(c, c.sound)
		}
	case roll < 16:
		c := pick(w.random, slices.DeleteFunc(slices.Clone(w.project.choices), func(c *choice) bool { return c.wrong == nil }))
		sound := c.current
		w.choose(c, c.wrong)
		w.render(w.flags()...)
		w.render()
		w.choose(c, []string{sound})
	case roll < 19:
		w.disturbOutput()
	default:
		damage := pick(w.random, cacheDamages)
		w.t.Log("cache:", damage.name)
		damage.apply(w.t, w.cache)
	}
	if w.render(w.flags()...).Status != 0 && w.random.IntN(2) == 0 {
		w.render("--prune", "--overwrite")
	}
}

func (w *twins) flags() []string {
	if w.random.IntN(2) == 0 {
		return nil
	}
	return strings.Fields(pick(w.random, []string{"-t a", "-t b*", "-l env=prod", "-a web", "-a db", "-a probe-rendered -t a",
		"-a widget --prune", "--check", "--check -o json", "--prune", "--overwrite", "--prune --overwrite", "-j 1", "-j 8"}))
}

// choose gives c another of the options, if there is one.
func (w *twins) choose(c *choice, options []string) {
	others := slices.DeleteFunc(slices.Clone(options), func(option string) bool { return option == c.current })
	if len(others) > 0 {
		next := pick(w.random, others)
		w.t.Logf("edit: %s %q becomes %q", c.file, c.current, next)
		c.current = next
		w.save()
	}
}

// save writes what changed in the project to both copies. Half of the time, edited files keep their mtimes.
func (w *twins) save() {
	next, stealthy := w.project.files(), w.random.IntN(2) == 0
	for _, dir := range []string{w.cached, w.uncached} {
		for name := range w.written {
			if _, stays := next[name]; !stays {
				removeWithEmptyParents(w.t, filepath.Join(dir, name))
			}
		}
		for name, text := range next {
			switch old, existed := w.written[name]; {
			case existed && old == text:
			case existed && stealthy:
				rewriteKeepingTime(w.t, filepath.Join(dir, name), text)
			default:
				files{name: text}.write(w.t, dir)
			}
		}
	}
	w.written = next
}

func removeWithEmptyParents(t *testing.T, file string) {
	must(t, os.Remove(file))
	for dir := filepath.Dir(file); os.Remove(dir) == nil; {
		dir = filepath.Dir(dir)
	}
}

func (w *twins) disturbOutput() {
	names := slices.Sorted(maps.Keys(w.output))
	if w.random.IntN(4) == 0 {
		names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, ".index") })
	}
	if len(names) == 0 {
		return
	}
	name, how := pick(w.random, names), pick(w.random, []string{"delete", "delete the folder of", "extend", "alter", "add beside"})
	w.t.Log("output:", how, name)
	for _, dir := range []string{w.cached, w.uncached} {
		switch file := filepath.Join(dir, "out", name); how {
		case "delete":
			must(w.t, os.Remove(file))
		case "delete the folder of":
			must(w.t, os.RemoveAll(filepath.Dir(file)))
		case "extend":
			must(w.t, os.WriteFile(file, []byte(w.output[name]+"# by hand\n"), 0o666))
		case "alter":
			rewriteKeepingTime(w.t, file, strings.Replace(w.output[name], "e", "E", 1))
		default:
			files{"NOTES.md": "mine\n"}.write(w.t, filepath.Dir(file))
		}
	}
}

// render renders both copies, and requires the same outcome.
func (w *twins) render(flags ...string) outcome {
	w.t.Helper()
	want := renderInPlace(w.t, w.uncached, append(flags, "--no-cache")...)
	explain := !slices.Contains(flags, "json") && w.random.IntN(4) > 0
	if explain {
		flags = append(flags, "--explain-cache")
	}
	got, reasons := withoutReasons(renderInPlace(w.t, w.cached, flags...))
	w.t.Logf("render %s: status %d, %d rebuilt", flags, got.Status, len(reasons))
	requireSame(w.t, "without the cache and with it", want, got)
	if strings.Contains(got.Stderr, "internal error") {
		w.t.Fatal(got.Stderr)
	}
	var variants int
	if _, err := fmt.Sscanf(got.Stderr, "Rendered %d", &variants); err == nil && explain {
		w.rebuilt, w.spared = w.rebuilt+len(reasons), w.spared+variants-len(reasons)
	}
	w.output = got.Output
	return got
}

// Random histories may miss a choice, or hide it behind another edit.
func TestCacheNoticesEachEditAlone(t *testing.T) {
	if !*cacheSweep {
		t.Skip("slow; runs with -cache.sweep")
	}
	for _, project := range projects {
		t.Run(project.name, func(t *testing.T) {
			w := newTwins(t, project.text, 0)
			for _, c := range w.project.choices {
				for _, option := range slices.Concat(c.sound[1:], c.wrong, c.sound[:1]) {
					w.choose(c, []string{option})
					w.render("--prune")
				}
			}
		})
	}
}
