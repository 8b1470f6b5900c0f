package cli_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestNothingDependsOnJobs(t *testing.T) {
	for seed := range uint64(6) {
		project := generatedFleet(seed, 30, 3).write(t, t.TempDir())
		want := render(t.Context(), t, project, t.TempDir(), "-j", "1")
		if want.Status != 1 || len(want.Output) < 30 || strings.Contains(want.Stderr, "internal error") {
			t.Fatalf("seed %d: want some variants written and some failed, got %d files and:\n%s", seed, len(want.Output), want.Stderr)
		}
		for _, jobs := range []string{"2", "5", "16"} {
			requireSame(t, fmt.Sprintf("seed %d, -j %s", seed, jobs), want, render(t.Context(), t, project, t.TempDir(), "-j", jobs))
		}
	}
}

func TestOutputOrderIsTheSameFromRunToRun(t *testing.T) {
	project := files{
		"factmill.hcl": `
targets "all" {
  for_each = ["a", "b", "bad-1", "bad-2"]
  name     = each.value
}
app "x" { package = "./p" }`,
		"p/package.hcl": `
step "configmap" {
  for_each = { for i in range(12) : "map-${i}" => i }
  name     = each.key
  data     = { n = each.value }
}
step "assert" {
  select    = { name = "map-1*" }
  condition = !startswith(target.name, "bad")
  message   = "refused"
}`,
	}.write(t, t.TempDir())
	want := render(t.Context(), t, project, t.TempDir())
	if strings.Count(want.Output["a/x/kustomization.yaml"], "configmap_") != 12 || !strings.Contains(want.Stderr, "2 failed") {
		t.Fatalf("unexpected first run: %+v", want)
	}
	for i := range 50 {
		requireSame(t, "a later run", want, render(t.Context(), t, project, t.TempDir(), "-j", []string{"1", "16"}[i%2]))
	}
}

// The race detector gives this test its force.
func TestSharedSchemaUnderParallelRendering(t *testing.T) {
	project := generatedFleet(1, 200, 0).write(t, t.TempDir())
	want := render(t.Context(), t, project, t.TempDir(), "-j", "1")
	if want.Status != 0 || !strings.Contains(fmt.Sprint(want.Output), "ONE-80,ONE-443") {
		t.Fatalf("the schema's comprehension did not reach the output:\n%s", want.Stderr)
	}
	requireSame(t, "16 workers", want, render(t.Context(), t, project, t.TempDir(), "-j", "16"))
}
