// Package examples_test keeps the example projects working.
package examples_test

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/factmill/factmill/internal/cli"
)

func TestFleet(t *testing.T) {
	t.Setenv("FACTMILL_CACHE_DIR", t.TempDir())
	out := t.TempDir()
	render(t, out)
	t.Run("the hub scrapes every other cluster", func(t *testing.T) { checkHub(t, out) })
	t.Run("only its members get the bundle", func(t *testing.T) { checkBundle(t, out) })
	t.Run("Flux applies every variant in order", func(t *testing.T) { checkFlux(t, out) })
	t.Run("facts reach the files", func(t *testing.T) { checkValues(t, out) })
	t.Run("kustomize builds every variant", func(t *testing.T) { checkKustomize(t, out) })
	t.Run("a second run writes nothing", func(t *testing.T) { checkSecondRun(t, out) })
}

func TestFleetLock(t *testing.T) {
	t.Setenv("FACTMILL_CACHE_DIR", t.TempDir())
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("fleet")); err != nil {
		t.Fatal(err)
	}
	lock, committed := filepath.Join(dir, "factmill.lock"), contents(t, "fleet/factmill.lock")
	if len(committed) != 24 {
		t.Fatalf("the lock has %d records, want two for each of 12 clusters", len(committed))
	}
	before := backdate(t, dir)
	run(t, "fetch", "-C", dir)
	if !maps.EqualFunc(before, modified(t, dir), time.Time.Equal) {
		t.Error("fetch wrote or removed files, though the lock is complete")
	}
	if err := os.RemoveAll(lock); err != nil {
		t.Fatal(err)
	}
	run(t, "fetch", "-C", dir)
	if got := contents(t, lock); !maps.Equal(got, committed) {
		t.Errorf("fetching from no lock gave\n%v\nwant\n%v", got, committed)
	}
}

func checkHub(t *testing.T, out string) {
	configMap := decode[struct{ Data map[string]string }](t, read(t, out, "hub-eu-1/monitoring-hub/configmap_prometheus-*.yaml"))
	config := decode[struct {
		Jobs []struct {
			Static []struct{ Targets []string } `yaml:"static_configs"`
		} `yaml:"scrape_configs"`
	}](t, configMap.Data["prometheus.yml"])
	var got, want []string
	for _, job := range config.Jobs {
		for _, static := range job.Static {
			got = append(got, static.Targets...)
		}
	}
	for _, cluster := range []string{"dev-eu-1", "dev-eu-2", "dev-us-1", "prod-ap-1", "prod-eu-1", "prod-eu-2",
		"prod-us-1", "prod-us-2", "staging-ap-1", "staging-eu-1", "staging-us-1"} {
		host := "metrics." + cluster + ".example.com"
		want = append(want, host)
		contains(t, out, cluster+"/monitoring-agent/ingress_prometheus.yaml", "host: "+host)
	}
	equal(t, got, want)
}

func checkBundle(t *testing.T, out string) {
	equal(t, glob(t, out, "*/pci-policies"), []string{"prod-eu-1/pci-policies", "prod-us-1/pci-policies", "staging-eu-1/pci-policies"})
	for cluster, features := range map[string]string{
		"prod-eu-1":    "search,reviews,cookie-consent,card-payments",
		"prod-eu-2":    "search,reviews,cookie-consent",
		"staging-eu-1": "search,cookie-consent,card-payments",
	} {
		contains(t, out, cluster+"/shop/configmap_shop-*.yaml", "FEATURES: "+features+"\n")
	}
}

func checkFlux(t *testing.T, out string) {
	var paths []string
	dependencies := map[string][]string{}
	for _, file := range glob(t, out, "*/flux/kustomization_*.yaml") {
		spec := decode[struct {
			Spec struct {
				Path      string
				DependsOn []struct{ Name string } `yaml:"dependsOn"`
			}
		}](t, read(t, out, file)).Spec
		variant := strings.TrimPrefix(spec.Path, "./out/")
		paths = append(paths, variant+"/kustomization.yaml")
		for _, dependency := range spec.DependsOn {
			dependencies[variant] = append(dependencies[variant], dependency.Name)
		}
	}
	slices.Sort(paths)
	equal(t, paths, glob(t, out, "*/*/kustomization.yaml"))
	equal(t, dependencies["prod-eu-1/shop"], []string{"shop-db", "ingress-nginx", "issuers"})
	equal(t, dependencies["prod-eu-1/pci-policies"], []string{"shop"})
	equal(t, dependencies["prod-eu-1/ingress-nginx"], nil)
}

func checkValues(t *testing.T, out string) {
	const tfvars = `cluster_name       = "prod-eu-1"
region             = "eu-west-1"
kubernetes_version = "1.33"
pod_cidr           = "10.69.0.0/16"
ingress_vip        = "10.10.0.4"
node_count         = 12
`
	contains(t, out, "prod-eu-1/terraform/cluster.auto.tfvars", tfvars)
	contains(t, out, "prod-us-2/ingress-nginx/service_ingress-nginx.yaml", "loadBalancerIP: 10.20.0.3\n")
	contains(t, out, "prod-eu-1/shop/deployment_shop.yaml", "replicas: 6\n")
	contains(t, out, "dev-eu-1/shop/deployment_shop.yaml", "value: debug\n", "value: EUR\n", "storefront:2.8.0-rc.1\n")
	contains(t, out, "dev-eu-1/shop/configmap_shop-*.yaml", "DATABASE_HOST: postgres.shop-db.svc\n")
	contains(t, out, "prod-ap-1/external-dns/deployment_external-dns.yaml", "--txt-owner-id=prod-ap-1", "image: ap.registry.example.com/")
	contains(t, out, "prod-ap-1/external-dns/clusterrolebinding_external-dns.yaml", "namespace: external-dns\n")
	equal(t, glob(t, out, "dev-*/shop/poddisruptionbudget_*"), nil)
}

func checkKustomize(t *testing.T, out string) {
	variants := glob(t, out, "*/*/kustomization.yaml")
	if len(variants) != 85 {
		t.Errorf("%d variants have resources, want 85", len(variants))
	}
	for _, file := range variants {
		dir := filepath.Join(out, filepath.Dir(file))
		built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), dir)
		if err != nil {
			t.Errorf("%s: %v", file, err)
		} else if want := len(glob(t, dir, "*_*.yaml")); built.Size() != want {
			t.Errorf("%s: built %d resources, want %d", file, built.Size(), want)
		}
	}
}

func checkSecondRun(t *testing.T, out string) {
	before := backdate(t, out)
	render(t, out)
	if !maps.EqualFunc(before, modified(t, out), time.Time.Equal) {
		t.Error("the second run wrote or removed files")
	}
}

func render(t *testing.T, out string) {
	t.Helper()
	if printed := run(t, "render", "-C", "fleet", "--out", out); strings.Count(printed, "\n") != 1 {
		t.Fatalf("want only the closing line, got:\n%s", printed)
	}
}

func run(t *testing.T, args ...string) string {
	t.Helper()
	var printed bytes.Buffer
	if status := cli.Run(t.Context(), args, &printed, &printed); status != 0 {
		t.Fatalf("%s ended with status %d:\n%s", args[0], status, &printed)
	}
	return printed.String()
}

// backdate makes a rewrite show even where the file system's clock is coarse, and returns the files' times.
func backdate(t *testing.T, dir string) map[string]time.Time {
	t.Helper()
	for file := range modified(t, dir) {
		if err := os.Chtimes(file, time.Time{}, time.Unix(1e9, 0)); err != nil {
			t.Fatal(err)
		}
	}
	return modified(t, dir)
}

// contents returns the text of each file under dir, with the line ends that git may have changed put back.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for file := range modified(t, dir) {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		texts[strings.TrimPrefix(file, filepath.Clean(dir))] = strings.ReplaceAll(string(data), "\r\n", "\n")
	}
	return texts
}

func modified(t *testing.T, dir string) map[string]time.Time {
	t.Helper()
	times := map[string]time.Time{}
	err := filepath.Walk(dir, func(file string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			times[file] = info.ModTime()
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return times
}

func glob(t *testing.T, dir, pattern string) []string {
	t.Helper()
	matches, err := fs.Glob(os.DirFS(dir), pattern)
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(matches)
	return matches
}

// read returns the text of the one file that matches pattern.
func read(t *testing.T, dir, pattern string) string {
	t.Helper()
	matches := glob(t, dir, pattern)
	if len(matches) != 1 {
		t.Fatalf("%s matches %q, want one file", pattern, matches)
	}
	data, err := os.ReadFile(filepath.Join(dir, matches[0]))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func decode[T any](t *testing.T, text string) (decoded T) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), &decoded); err != nil {
		t.Fatal(err)
	}
	return decoded
}

func contains(t *testing.T, dir, pattern string, parts ...string) {
	t.Helper()
	text := read(t, dir, pattern)
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%s", pattern, part, text)
		}
	}
}

func equal(t *testing.T, got, want []string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
