package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/factmill/factmill/internal/cli"
)

func TestSince(t *testing.T) {
	const project = `target "a" { labels = { env = "prod" } }
target "b" { labels = { env = "prod" } }
target "c" { labels = { env = "dev" } }
app "dns" {
  package = "../lib"
  when    = target.name != "c"
}
app "web" { package = "../lib" }
`
	const service = "apiVersion: v1\nkind: Service\nmetadata: {name: s}\nspec: {port: 1}\n"
	top := t.TempDir()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	repo, err := git.PlainInit(top, false)
	must(err)
	work, err := repo.Worktree()
	must(err)
	write := func(name, text string) {
		must(os.MkdirAll(filepath.Dir(filepath.Join(top, name)), 0o777))
		must(os.WriteFile(filepath.Join(top, name), []byte(text), 0o666))
	}
	edited := func(from, to string) string { return strings.Replace(project, from, to, 1) }
	brokenApp := edited(`!= "c"`, `!= typo`)
	for _, file := range [][2]string{{"lib/s.yaml", service}, {"p/factmill.hcl", "oops {\n"}, {"p/factmill.hcl", edited(`!= "c"`, `!= target.nmae`)}, {"p/factmill.hcl", project}} {
		write(file[0], file[1])
		_, err = work.Add(file[0])
		must(err)
		_, err = work.Commit("change", &git.CommitOptions{Author: &object.Signature{Name: "a", Email: "a@example.com"}})
		must(err)
	}
	for _, tc := range []struct {
		name, project, port, args string
		status                    int
		stdout, stderr            string
	}{
		{"nothing", project, "1", "diff --since HEAD --exit-code", 0, "", "No differences from HEAD"},
		{"package", project, "2", "diff --since HEAD -a dns --exit-code", 3, "dns\n  ~ Service/s spec.port 1 -> 2 on 2 targets (env=prod)\n", "2 changed"},
		{"renamed target", edited(`"b"`, `"d"`), "1", "affected --since HEAD", 0, "b/dns\nb/web\nd/dns\nd/web\n", ""},
		{"former target", edited(`"b"`, `"d"`), "1", "affected --since HEAD -t b", 0, "b/dns\nb/web\n", ""},
		{"former label", edited(`"dev"`, `"qa"`), "2", "affected --since HEAD -l env=dev", 0, "c/web\n", ""},
		{"former app", edited(`"dns"`, `"ntp"`), "1", "affected --since HEAD -a dns", 0, "a/dns\nb/dns\n", ""},
		{"moved", project + `output { layout = "${app.name}/${target.name}" }`, "1", "diff --since HEAD -t c", 0,
			"web\n  ~ app web moved out/c/web -> out/web/c on 1 target (c)\n", "1 moved"},
		{"failure is no removal", brokenApp, "1", "affected --since HEAD", 1, "", "typo"},
		{"earlier app fails", project, "2", "affected --since HEAD~1", 1, "a/web\nb/web\nc/web\n", "!= target.nmae"},
		{"earlier project fails", project, "1", "diff --since HEAD~2", 1, "", "error: at HEAD~2 ("},
		{"no project yet", project, "1", "affected --since HEAD~3 -t c", 0, "c/web\n", "everything is new"},
		{"unknown target", project, "1", "affected --since HEAD -t zz", 1, "", "no target matches"},
		{"unknown app", project, "1", "affected --since HEAD -a zz", 1, "", "no app matches"},
	} {
		write("p/factmill.hcl", tc.project)
		write("lib/s.yaml", strings.Replace(service, "port: 1", "port: "+tc.port, 1))
		var stdout, stderr strings.Builder
		status := cli.Run(t.Context(), append(strings.Fields(tc.args), "-C", filepath.Join(top, "p")), &stdout, &stderr)
		if status != tc.status || stdout.String() != tc.stdout || !strings.Contains(stderr.String(), tc.stderr) {
			t.Errorf("%s: status %d\n%s%s", tc.name, status, &stdout, &stderr)
		}
	}
}
