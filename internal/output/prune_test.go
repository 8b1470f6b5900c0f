package output

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestStaleVariantsWaitForPrune(t *testing.T) {
	dir := t.TempDir()
	x := plain("x", "1")
	first := fleet{"a": {variant("db", "a/db", x), variant("web", "a/web", x)}, "b": {variant("web", "b/web", x)}}
	run{}.ok(t, dir, first)
	put(t, dir, "a/db/NOTES", "mine")
	expect(t, "stale", run{}.ok(t, dir, one(x)).removals, "a/db", "b/web")
	expectTree(t, dir, first.model().put("a/db/NOTES", "mine"))

	put(t, dir, "b/web/x", "edited")
	before := snap(t, dir)
	expectError(t, run{prune: true}.render(dir, one(x)).err, "out/b/web/x: this file was edited by hand")
	expectTree(t, dir, before)

	run{prune: true, overwrite: true}.ok(t, dir, one(x))
	expectTree(t, dir, one(x).model().put("a/db/NOTES", "mine"))
	run{prune: true}.ok(t, dir, fleet{})
	expectTree(t, dir, snapshot{}.put("a/db/NOTES", "mine"))
}

func TestProtectedResourceStaysListed(t *testing.T) {
	data, web := resource("PVC/x/data", "1"), resource("Service/x/web", "2")
	for _, rest := range [][]File{{web}, {plain("x", "1")}, {}} {
		dir := t.TempDir()
		run{}.ok(t, dir, one(data, resource("Service/x/web", "1"), resource("Job/x/old", "1")))
		for range 2 {
			expect(t, "held", run{}.ok(t, dir, one(rest...)).removals, "a/web PVC/x/data")
			expectTree(t, dir, one(append(rest, data)...).model())
		}
		run{prune: true}.ok(t, dir, one(rest...))
		expectTree(t, dir, one(rest...).model())
	}
}

func TestProtectionFollowsIdentity(t *testing.T) {
	dir := t.TempDir()
	x, y := resource("PVC/x/data", "1"), resource("PVC/y/data", "1")
	run{}.ok(t, dir, one(x))
	expect(t, "held when only the file name changes", run{}.ok(t, dir, one(x, y)).removals)
	expect(t, "held", run{}.ok(t, dir, one(y)).removals, "a/web PVC/x/data")
	if listing := snap(t, dir)["a/web/kustomization.yaml"]; !strings.HasSuffix(listing, "resources:\n- pvc_data.yaml\n- pvc_data_x.yaml\n") {
		t.Errorf("listed:\n%s", listing)
	}

	put(t, dir, "a/web/pvc_data_x.yaml", "edited")
	expectError(t, run{prune: true}.render(dir, one(y)).err, "edited by hand")
	must(t, os.Remove(dir+"/a/web/pvc_data_x.yaml"))
	expect(t, "held once its file is gone", run{}.ok(t, dir, one(y)).removals)
	expectTree(t, dir, one(y).model())
}

func TestHeldFileInTheWayBlocksTheVariant(t *testing.T) {
	first := one(resource("PVC/x/data", "1"), plain("x", "1"))
	for _, next := range []fleet{
		one(resource("PVC/y/data", "1"), plain("x", "2")),
		one(plain("PVC_data.yaml/x", "1")),
		one(plain(kustomizationFile, "own")),
	} {
		dir := t.TempDir()
		run{}.ok(t, dir, first)
		res := run{overwrite: true}.ok(t, dir, next)
		expect(t, "held", res.removals, "a/web PVC/x/data")
		if res.blocked != 1 || len(res.changes) > 0 {
			t.Errorf("got %+v", res)
		}
		expectTree(t, dir, first.model())
		run{prune: true}.ok(t, dir, next)
		expectTree(t, dir, next.model())
	}
}

func TestPruneOfOneHeldResourceKeepsTheOthers(t *testing.T) {
	dir := t.TempDir()
	data, logs := resource("PVC/x/data", "1"), resource("PVC/x/logs", "1")
	run{}.ok(t, dir, one(data, logs))
	tree, err := Open(t.Context(), dir, Options{Protect: []string{"PVC"}})
	must(t, err)
	target, err := tree.Target("a")
	must(t, err)
	outcomes, err := target.Write(one(resource("PVC/y/data", "1"))["a"])
	must(t, err)
	must(t, tree.Prune(outcomes[0].Held[1:]))
	must(t, tree.Close())
	expectTree(t, dir, one(data).model())
}

func TestRenameInheritsTheDirectory(t *testing.T) {
	data := resource("PVC/x/data", "1")
	for _, name := range [][2]string{{"old", "db"}, {"a", "web"}, {"z", "db"}} {
		for _, place := range []string{"site/web", name[0] + "/" + name[1]} {
			dir := t.TempDir()
			with := func(target, app string, files ...File) fleet { return fleet{target: {variant(app, place, files...)}} }
			run{}.ok(t, dir, with("old", "web", data, plain("x", "1"), plain("gone", "1")))
			next := with(name[0], name[1], plain("x", "2"))
			for _, check := range []bool{true, false} {
				res := run{check: check}.ok(t, dir, next)
				expect(t, "changes", res.changes, "removed "+place+"/gone", "updated "+place+"/x")
				expect(t, "removals", res.removals, place+" PVC/x/data")
			}
			expectTree(t, dir, with(name[0], name[1], data, plain("x", "2")).model())
		}
	}
}

func TestDirectoryOfAnUnwrittenHeirIsNotStale(t *testing.T) {
	dir := t.TempDir()
	first := fleet{"old": {variant("web", "site/web", plain("x", "1"))}}
	run{}.ok(t, dir, first)
	expect(t, "stale", run{only: "old", prune: true}.ok(t, dir, fleet{"new": first["old"]}).removals)
	expectTree(t, dir, first.model())
}

func TestPruneSparesFilesOfNestedVariants(t *testing.T) {
	outer := fleet{"a": {variant("web", "site", plain("base/x", "1"), plain("y", "1"))}}
	inner := fleet{"b": {variant("web", "site/base", plain("x", "1"))}}
	dir := t.TempDir()
	for _, f := range []fleet{outer, inner, outer} {
		run{prune: true}.ok(t, dir, f)
		expectTree(t, dir, f.model())
	}
}

func TestChangesOfCase(t *testing.T) {
	dir := t.TempDir()
	r := run{prune: true, wrap: caseless}
	r.ok(t, dir, one(plain("README", "1")))
	r.ok(t, dir, one(plain("readme", "1")))
	expectTree(t, dir, one(plain("readme", "1")).model())

	app := []Variant{variant("Web", "a/Web", plain("readme", "1"))}
	expect(t, "stale", r.ok(t, dir, fleet{"a": app}).removals, "a/web")
	before := snap(t, dir)
	if before["a/web/readme"] != "1\n" {
		t.Fatalf("pruning a/web took the files of a/Web: %v", slices.Sorted(maps.Keys(before)))
	}
	expectError(t, r.render(dir, fleet{"A": app}).err, "cannot tell the target from its earlier name")
	expectTree(t, dir, before)
}
