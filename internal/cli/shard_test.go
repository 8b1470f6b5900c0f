package cli_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"
)

func TestShardsTogetherEqualAWholeRun(t *testing.T) {
	project := generatedFleet(1, 11, 0).write(t, t.TempDir())
	want := render(t.Context(), t, project, t.TempDir()).Output
	for _, count := range []int{1, 3, 13} {
		shared, copied := t.TempDir(), files{}
		for number := 1; number <= count; number++ {
			shard := fmt.Sprintf("--shard=%d/%d", number, count)
			for _, out := range []string{shared, t.TempDir()} {
				got := render(t.Context(), t, project, out, shard)
				requireSame(t, got.Stderr, 0, got.Status)
				if out != shared {
					maps.Copy(copied, got.Output)
				}
			}
		}
		requireSame(t, "one folder", want, readTree(t, shared))
		requireSame(t, "folders copied together", want, copied)
	}
}

func TestEachDepartedTargetHasOneShard(t *testing.T) {
	withTargets := func(count int) files {
		text := "app \"x\" { package = \"./p\" }\n"
		for i := range count {
			text += fmt.Sprintf("target \"t%d\" {}\n", i)
		}
		return files{"factmill.hcl": text, "p/x.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: x}}"}
	}
	project, out := withTargets(12).write(t, t.TempDir()), t.TempDir()
	render(t.Context(), t, project, out)
	withTargets(2).write(t, project)
	for _, step := range [][2]string{{"--check", "obsolete "}, {"--prune", "pruned "}} {
		listed := 0
		for _, shard := range []string{"1/3", "2/3", "3/3"} {
			listed += strings.Count(render(t.Context(), t, project, out, step[0], "--shard", shard).Stdout, step[1])
		}
		requireSame(t, step[0], 10, listed)
	}
	requireSame(t, "the output", render(t.Context(), t, project, t.TempDir()).Output, readTree(t, out))
}
