package cli_test

import (
	"strings"
	"testing"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/factmill/factmill/internal/cli"
)

// Both sides build a base of the same path, and neither may get the other's.
func TestSinceSeesAChangeInAKustomizeBase(t *testing.T) {
	const both = "a/web\nb/web\n"
	committed := files{
		"factmill.hcl": `target "a" {}
target "b" {}
app "web" { package = "./overlay" }
app "dns" { package = "./dns" }
`,
		"overlay/kustomization.yaml": "resources: [../base]\nnamePrefix: prod-\n",
		"base/kustomization.yaml":    "resources: [service.yaml]\nconfigMapGenerator: [{name: settings, envs: [settings.env]}]\n",
		"base/service.yaml":          "{apiVersion: v1, kind: Service, metadata: {name: web}}\n",
		"base/settings.env":          "MODE=fast\n",
		"dns/kustomization.yaml":     "configMapGenerator: [{name: dns, literals: [zone=example.com]}]\n",
	}
	for _, tc := range []struct{ file, text, want string }{
		{"base/service.yaml", "{apiVersion: v1, kind: Service, metadata: {name: www}}\n", both},
		{"base/settings.env", "MODE=slow\n", both},
		{"base/kustomization.yaml", "resources: [service.yaml]\n", both},
		{"base/unlisted.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: web}}\n", ""},
	} {
		t.Run(tc.file, func(t *testing.T) {
			dir := t.TempDir()
			committed.write(t, dir)
			repo, err := git.PlainInit(dir, false)
			must(t, err)
			work, err := repo.Worktree()
			must(t, err)
			must(t, work.AddGlob("."))
			_, err = work.Commit("start", &git.CommitOptions{Author: &object.Signature{Name: "a", Email: "a@example.com"}})
			must(t, err)
			files{tc.file: tc.text}.write(t, dir)
			for _, when := range []string{"before", "after"} {
				var stdout, stderr strings.Builder
				status := cli.Run(t.Context(), []string{"affected", "--since", "HEAD", "-C", dir}, &stdout, &stderr)
				if status != 0 || stdout.String() != tc.want {
					t.Errorf("%s a render: status %d and %q, want %q\n%s", when, status, &stdout, tc.want, &stderr)
				}
				renderInPlace(t, dir)
			}
		})
	}
}
