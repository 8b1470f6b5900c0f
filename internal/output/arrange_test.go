package output

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/factmill/factmill/internal/diag"
)

func TestMain(m *testing.M) {
	// A fixed seed makes runs repeat; -rapid.seed still replaces it.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func namesOf(t tester, ids []ID, others ...File) map[ID]string {
	t.Helper()
	var resources []File
	for _, id := range ids {
		resources = append(resources, File{Resource: id})
	}
	files, err := Arrange(resources, others)
	must(t, err)
	names := map[ID]string{}
	for _, file := range files {
		names[file.Resource] = file.Path
	}
	return names
}

func TestFileNames(t *testing.T) {
	want := map[ID]string{
		{"apps", "Deployment", "x", "web"}:        "deployment_web.yaml",
		{"rbac", "ClusterRole", "", "system:a"}:   "clusterrole_system-a.yaml",
		{"", "ConfigMap", "x", "c"}:               "configmap_c_x.yaml",
		{"", "ConfigMap", "y", "c"}:               "configmap_c_y.yaml",
		{"a.io", "Gateway", "x", "g"}:             "gateway_g_x_a.io.yaml",
		{"b.io", "Gateway", "x", "g"}:             "gateway_g_x_b.io.yaml",
		{"b.io", "Gateway", "y", "g"}:             "gateway_g_y.yaml",
		{"", "Secret", "x", "s"}:                  "secret_s_x.yaml",
		{"", "NUL.x", "", "../../a"}:              "nul-x_..-..-a.yaml",
		{"", "Job", "", strings.Repeat("j", 253)}: "job_" + strings.Repeat("j", 191) + ".yaml",
	}
	ids := []ID{{"", "Role", "", "a:b"}, {"", "Role", "", "A-b"}}
	for id := range want {
		ids = append(ids, id)
	}
	got := namesOf(t, ids, plain("Secret_S.yaml/readme", ""))
	for id, name := range want {
		if got[id] != name {
			t.Errorf("%v is in %s, not %s", id, got[id], name)
		}
	}
	for _, id := range ids[:2] {
		if name := got[id]; !strings.HasPrefix(name, "role_a-b_") || len(name) != len("role_a-b_01234567.yaml") {
			t.Errorf("%v is in %s, which has no short hash", id, name)
		}
	}
}

func TestFileNamesAreDistinctPortableAndStable(t *testing.T) {
	part := rapid.SampledFrom([]string{"a", "A", "a_a", "a:b", "a-b", "é", "con", "x.", strings.Repeat("n", 260), strings.Repeat("n", 261)})
	optional := rapid.OneOf(rapid.Just(""), part)
	id := rapid.Custom(func(t *rapid.T) ID {
		return ID{optional.Draw(t, "group"), part.Draw(t, "kind"), optional.Draw(t, "namespace"), part.Draw(t, "name")}
	})
	rapid.Check(t, func(t *rapid.T) {
		ids := rapid.SliceOfNDistinct(id, 1, 60, rapid.ID).Draw(t, "ids")
		names, again := namesOf(t, ids), namesOf(t, rapid.Permutation(ids).Draw(t, "order"))
		used := map[string]bool{}
		for _, id := range ids {
			name := names[id]
			must(t, CheckName(name))
			if used[fold(name)] || again[id] != name {
				t.Fatalf("%v is in %s, then in %s", id, name, again[id])
			}
			used[fold(name)] = true
		}
	})
}

func TestKustomization(t *testing.T) {
	files := variant("web", "a/web", resource("Service/x/web", ""), plain("notes.txt", ""), resource("Deployment/x/web", "")).Files
	want := "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources:\n- deployment_web.yaml\n- service_web.yaml\n"
	if len(files) != 4 || files[1].Path != kustomizationFile || string(files[1].Data) != want {
		t.Errorf("got %v", files)
	}
	own := variant("web", "a/web", plain(kustomizationFile, "own")).Files
	if len(own) != 1 || string(own[0].Data) != "own\n" {
		t.Errorf("got %v", own)
	}
}

func TestArrangeRefuses(t *testing.T) {
	web := resource("Service/x/web", "")
	at := func(file File) File {
		file.At = diag.Pos{File: "package.hcl", Line: 7}
		return file
	}
	for want, files := range map[string][2][]File{
		"resource Service/x/web is made twice": {{web, at(web)}},
		"a resource has no kind":               {{at(File{})}},
		"two files have the path readme":       {nil, {plain("README", ""), at(plain("readme", ""))}},
		"two files have the path e\u0301":      {nil, {plain("é", ""), at(plain("e\u0301", ""))}},
		"a and A/b/c need one path":            {nil, {plain("a", ""), at(plain("A/b/c", ""))}},
		"a/b/c and a/b need one path":          {nil, {plain("a/b/c", ""), at(plain("a/b", ""))}},
		"kustomization.yaml clashes":           {{web}, {at(plain("kustomization.yaml", ""))}},
		"Kustomization clashes":                {{web}, {at(plain("Kustomization", ""))}},
		`"../x" cannot be a path`:              {nil, {at(plain("../x", ""))}},
	} {
		_, err := Arrange(files[0], files[1])
		expectError(t, err, "package.hcl:7: "+want)
	}
}

func TestCheckPathAndName(t *testing.T) {
	for _, path := range []string{"a", "a/b.c", ".env", "a/.github/x", "with space/é", "console", "com10", "a..b"} {
		must(t, CheckPath(path))
	}
	for _, path := range []string{
		"", "/a", "a/", "a//b", ".", "./a", "..", "a/../../b", `a\b`, "C:/a", "a\nb", "a\x00", "\xff", "a.", "a /b", "NUL", "a/con.txt",
		"com1", "LPT².x", ".git/config", "a/.GIT/x", "GIT~1", ".g\u200cit", ".factmill/a.index", strings.Repeat("a", 256), strings.Repeat("a/", 300) + "a",
	} {
		expectError(t, CheckPath(path), "cannot be a path")
		expectError(t, CheckName(path), "cannot name a directory")
	}
	must(t, CheckName("prod-eu_1.a"))
	for _, name := range []string{"a/b", ".a", strings.Repeat("a", 201)} {
		expectError(t, CheckName(name), "cannot name a directory")
	}
}

func TestOverlapsAgreesWithComparingEveryPair(t *testing.T) {
	dir := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "A", "a-b", "a.b", "ab", "b"}), 1, 3),
		func(parts []string) string { return strings.Join(parts, "/") })
	rapid.Check(t, func(t *rapid.T) {
		var places []Place
		for i, dir := range rapid.SliceOfN(dir, 0, 8).Draw(t, "dirs") {
			places = append(places, Place{"t", string(rune('a' + i)), dir})
		}
		within := func(inner, outer Place) bool {
			return inner != outer && strings.HasPrefix(strings.ToLower(inner.Dir)+"/", strings.ToLower(outer.Dir)+"/")
		}
		overlaps := Overlaps(places)
		for _, place := range places {
			clashes := slices.ContainsFunc(places, func(p Place) bool { return within(p, place) || within(place, p) })
			reported := slices.ContainsFunc(overlaps, func(o Overlap) bool {
				return (o.Inner == place || o.Outer == place) && within(o.Inner, o.Outer)
			})
			if clashes != reported {
				t.Fatalf("%v in %v", place, overlaps)
			}
		}
		expect(t, "in another order", Overlaps(rapid.Permutation(places).Draw(t, "order")), overlaps...)
	})
}
