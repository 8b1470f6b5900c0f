package cli_test

import (
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/factmill/factmill/internal/cli"
)

// files maps slash-separated paths to their content.
type files map[string]string

// write puts the files in dir, and returns dir.
func (f files) write(t *testing.T, dir string) string {
	t.Helper()
	for name, text := range f {
		file := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func readTree(t *testing.T, dir string) files {
	t.Helper()
	found, root := files{}, os.DirFS(dir)
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(root, name)
		found[name] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// outcome is all that a run shows, less the time it took.
type outcome struct {
	Status         int
	Stdout, Stderr string
	Output         files
}

// render runs the command in this process, into the folder out.
func render(ctx context.Context, t *testing.T, project, out string, flags ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	status := cli.Run(ctx, append([]string{"render", "--no-cache", "-C", project, "--out", out}, flags...), &stdout, &stderr)
	timeless := regexp.MustCompile(` in [\d.m]+s:`).ReplaceAllString(stderr.String(), ":")
	return outcome{Status: status, Stdout: stdout.String(), Stderr: timeless, Output: readTree(t, out)}
}

func requireSame[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// generatedFleet is a project whose targets share packages, a schema and a fleet() call.
// About one target in faultOdds has one of several mistakes; zero means none.
func generatedFleet(seed uint64, targets, faultOdds int) files {
	random := rand.New(rand.NewPCG(seed, 0))
	project := files{
		"factmill.hcl": `
targets "all" {
  for_each = csv("clusters.csv")
  name     = each.value.name
  labels   = { env = each.value.env }
}
layer "global" { path = "global" }
layer "target" { path = "targets/${target.name}" }
apps "sites" {
  for_each   = facts.sites
  name       = each.value
  package    = "./site"
  depends_on = ["peers"]
  inputs     = { replicas = facts.size, release = facts.release }
}
app "peers" {
  package = "./peers"
  inputs  = { zones = fleet("env=prod", "zone") }
}
step "labels" { values = { env = target.labels.env } }
`,
		"global.yaml": "release: one\nzone: ${target.name}.test\n",
		"site/inputs.cue": `
import "strings"
#Port: int & >0 & <65536
#Inputs: {
	replicas: int & >=1
	release:  string & strings.MinRunes(2)
	ports: [...#Port] | *[80, 443]
	names: [for port in ports {"\(strings.ToUpper(release))-\(port)"}]
}`,
		"site/package.hcl": `
step "files" { paths = ["site.yaml"] }
step "set" { fields = { "spec.replicas" = inputs.replicas } }
step "configmap" {
  name = "settings"
  data = { names = join(",", inputs.names), peers = length(rendered("peers")) }
  hash = true
}
step "namespace" { name = app.name }
step "assert" {
  condition = inputs.replicas < 1000
  message   = "too many on ${target.name}"
}`,
		"site/site.yaml": "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: site # shared\n",
		"peers/package.hcl": `
step "configmap" {
  name = "peers"
  data = inputs.zones
}`,
	}
	faults := []string{"0", "many", "5000", "${facts.nope}", "${facts.size}", "${HOME}", "1.10", "[unclosed"}
	rows := "name,env\n"
	for i := range targets {
		env, size := "prod", fmt.Sprint(1+random.IntN(500))
		if i >= 4 {
			env = "dev"
			if faultOdds > 0 && random.IntN(faultOdds) == 0 {
				size = faults[random.IntN(len(faults))]
			}
		}
		sites := []string{"shop", "blog", "wiki"}[random.IntN(3):]
		rows += fmt.Sprintf("c%03d,%s\n", i, env)
		project[fmt.Sprintf("targets/c%03d.yaml", i)] = fmt.Sprintf("sites: [%s]\nsize: %s\n", strings.Join(sites, ", "), size)
	}
	project["clusters.csv"] = rows
	return project
}
