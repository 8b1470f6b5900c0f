//go:build integration

package cli_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content/file"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/factmill/factmill/internal/ociauth"
	"github.com/factmill/factmill/internal/testserver"
)

func runPeer(t *testing.T, dir string, words ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), words[0], words[1:]...)
	command.Dir = dir
	if printed, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", words, err, printed)
	}
}

func (c *consumer) use(address string) {
	files{"factmill.hcl": fmt.Sprintf("target \"a\" {}\napp \"web\" { package = %q }\n", address)}.write(c.t, c.dir)
}

func (c *consumer) wantNoPassword() {
	c.t.Helper()
	for name, text := range readTree(c.t, c.dir) {
		if strings.Contains(text, testserver.Password) {
			c.t.Errorf("%s holds the password", name)
		}
	}
}

func TestIntegrationPackageFromAGitServer(t *testing.T) {
	c := newConsumer(t, "")
	home, server := os.Getenv("HOME"), testserver.StartGit(t)
	up := testserver.NewRepository(t, filepath.Join(server.Root, "up.git"))
	up.Commit(upstreamAt("one"))
	up.Tag("v1")
	up.Commit(upstreamAt("two"))
	files{"factmill.hcl": strings.Replace(wavesProject, "../up", server.URL+"/up.git", 1) + `
source "up" {
  plugin = "git"
  url    = "` + server.URL + `/up.git"
}
data "readme" {
  source = "up"
  query  = { path = "base/README" }
}`}.write(t, c.dir)

	c.run(1, "fetch", "asks for credentials")
	server.InstallHelper(t, home, "CANARY-old")
	c.run(1, "fetch", "refused access")
	server.InstallHelper(t, home, testserver.Password)
	c.run(0, "fetch", "3 fetched")
	requests := server.Requests.Load()
	c.run(0, "fetch", "unchanged")
	c.run(0, "render", "2 written")
	requireSame(t, "requests", requests, server.Requests.Load())
	c.wantOutput("a", "version: one")
	c.wantOutput("b", "version: two")

	up.Commit(upstreamAt("three"))
	must(t, os.RemoveAll(c.find("factmill.vendor")))
	c.run(0, "fetch", "2 restored")
	c.run(0, "render --no-cache", "2 unchanged")
	c.run(0, "fetch --refresh", "1 changed", "~ base/map.yaml")

	// insteadOf may carry the password.
	withLogin := strings.Replace(server.URL, "://", "://"+testserver.User+":"+testserver.Password+"@", 1)
	files{".gitconfig": fmt.Sprintf("[url %q]\ninsteadOf = %s/alias/\n", withLogin+"/", server.URL)}.write(t, home)
	c.use("git::" + server.URL + "/alias/up.git//base")
	c.run(0, "fetch", "1 fetched")
	c.wantNoPassword()
}

func TestIntegrationVendorSurvivesGit(t *testing.T) {
	c := newConsumer(t, wavesProject)
	awkward := upstreamAt("one")
	awkward["base/dos.txt"], awkward["base/debug.log"], awkward["base/.gitignore"] = "a\r\nb\r\n", "x\n", "*.yaml\n"
	awkward["base/.gitattributes"], awkward["base/link"] = "* text eol=crlf\n", "-> README"
	c.up.Commit(awkward)
	c.run(0, "fetch")
	files{".gitignore": "*.log\nbase/\n", ".gitattributes": "* text=auto\n"}.write(t, c.dir)
	clone := filepath.Join(t.TempDir(), "clone")
	for _, command := range [][]string{{"init"}, {"add", "."}, {"commit", "-m", "pin"}, {"clone", ".", clone}} {
		runPeer(t, c.dir, append([]string{"git", "-c", "core.autocrlf=true", "-c", "user.name=a", "-c", "user.email=a@example.com"}, command...)...)
	}
	c.dir = clone
	c.run(0, "render", "2 written")
	c.run(0, "fetch", "unchanged")
	c.run(0, "diff --since HEAD", "No differences")
}

// packageCharts has helm make web-VERSION.tgz in dir.
func packageCharts(t *testing.T, dir string, versions ...string) {
	files{"web/Chart.yaml": "apiVersion: v2\nname: web\nversion: 0.0.0\n", "web/templates/map.yaml": upstreamAt("'v{{ .Chart.Version }}'")["base/map.yaml"]}.write(t, dir)
	for _, version := range versions {
		runPeer(t, dir, "helm", "package", "web", "--version", version)
	}
}

func (c *consumer) wantChart(address, version string) {
	c.t.Helper()
	c.use(address)
	c.run(0, "fetch", "1 fetched")
	folder := filepath.Dir(c.find("factmill.vendor/*/Chart.yaml"))
	if chart := readTree(c.t, folder); !strings.Contains(chart["Chart.yaml"], "version: "+version+"\n") || chart["templates/map.yaml"] == "" {
		c.t.Fatalf("%s gave %v", address, chart)
	}
	must(c.t, os.RemoveAll(folder))
	c.run(0, "fetch", "1 restored")
}

func TestIntegrationPackagesFromARegistry(t *testing.T) {
	c := newConsumer(t, "")
	home, registry, work := os.Getenv("HOME"), testserver.StartRegistry(t), t.TempDir()
	charts := "oci://" + registry.Host + "/charts"
	packageCharts(t, work, "1.0.0", "1.1.0+build", "2.0.0")
	for _, version := range []string{"1.0.0", "1.1.0+build", "2.0.0"} {
		runPeer(t, work, "helm", "push", "web-"+version+".tgz", charts, "--plain-http", "--username", testserver.User, "--password", testserver.Password)
	}
	c.use(charts + "/web:1.0.0")
	c.run(1, "fetch", "asks for credentials")
	registry.InstallHelper(t, home, "CANARY-old")
	c.run(1, "fetch", "refused access")
	registry.InstallHelper(t, home, testserver.Password)
	c.wantChart(charts+"/web:1.0.0", "1.0.0")
	c.wantChart("helm::"+charts+"/web?version=^1", "1.1.0+build")
	c.use(charts + "/web:3")
	c.run(1, "fetch", "does not have 3")

	// A directory, pushed as the oras command does it.
	push := func(version string) (digest string) {
		store, err := file.New(t.TempDir())
		must(t, err)
		defer func() { must(t, store.Close()) }()
		layer, err := store.Add(t.Context(), "deploy", "", upstreamAt(version).write(t, t.TempDir()))
		must(t, err)
		manifest, err := oras.PackManifest(t.Context(), store, oras.PackManifestVersion1_1, "application/vnd.test", oras.PackManifestOptions{Layers: []ocispec.Descriptor{layer}})
		must(t, err)
		must(t, store.Tag(t.Context(), manifest, "v1"))
		repository, err := new(ociauth.Client).Repository(t.Context(), registry.Host+"/web")
		must(t, err)
		_, err = oras.Copy(t.Context(), store, "v1", repository, "v1", oras.DefaultCopyOptions)
		must(t, err)
		return manifest.Digest.String()
	}
	first := push("one")
	c.use("oci://" + registry.Host + "/web:v1//deploy/prod")
	c.run(0, "fetch", first[:19])
	push("two")
	must(t, os.RemoveAll(c.find("factmill.vendor")))
	c.run(0, "fetch", "restored")
	c.run(0, "render")
	c.wantOutput("a", "version: one")
	c.run(0, "fetch --refresh", "~ deploy/base/map.yaml")
	c.run(0, "render")
	c.wantOutput("a", "version: two")
	c.use("oci://" + registry.Host + "/web@" + first + "//deploy/prod")
	c.run(0, "fetch")
	c.run(0, "render")
	c.wantOutput("a", "version: one")
	c.wantNoPassword()
}

func TestIntegrationChartFromAnIndexThatHelmWrote(t *testing.T) {
	c, work := newConsumer(t, ""), t.TempDir()
	packageCharts(t, work, "1.0.0", "1.1.0+build", "2.0.0-rc.1")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != testserver.Password {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		http.FileServer(http.Dir(work)).ServeHTTP(w, r)
	}))
	defer server.Close()
	runPeer(t, work, "helm", "repo", "index", ".")
	runPeer(t, work, "helm", "repo", "add", "test", server.URL, "--username", testserver.User, "--password", testserver.Password)
	c.wantChart("helm::"+server.URL+"/web", "1.1.0+build")
	runPeer(t, work, "helm", "repo", "index", ".", "--json", "--url", server.URL)
	c.wantChart("helm::"+server.URL+"/web?version=1.0.0", "1.0.0")
	c.wantNoPassword()
}
