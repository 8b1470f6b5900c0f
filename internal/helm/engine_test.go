package helm

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	helmloader "helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/factmill/factmill/internal/helm/wire"
)

func loadTexts(t *testing.T, names []string, texts [][]byte) *loadedChart {
	t.Helper()
	l, err := newLoader([]wire.Source{{Path: "chart", Files: names}}, texts)
	must(t, err)
	c, err := l.load("chart")
	must(t, err)
	return c
}

func testRelease() *wire.Release {
	return &wire.Release{Name: "one", Namespace: "two", KubeVersion: wire.DefaultKubeVersion, Compare: true}
}

func printedByEngine(t *testing.T, dir string, values map[string]any) map[string]string {
	t.Helper()
	c, err := helmloader.Load(dir)
	must(t, err)
	must(t, chartutil.ProcessDependencies(c, values))
	version, err := common.ParseKubeVersion(wire.DefaultKubeVersion)
	must(t, err)
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion = *version
	top, err := util.ToRenderValues(c, values, common.ReleaseOptions{Name: "one", Namespace: "two", Revision: 1, IsInstall: true}, capabilities)
	must(t, err)
	texts, err := engine.Render(c, top)
	must(t, err)
	for name, text := range texts {
		if strings.TrimSpace(text) == "" || strings.HasSuffix(name, "NOTES.txt") {
			delete(texts, name)
		}
	}
	return texts
}

// One loaded chart serves all values at once, and again, so anything that a rendering leaves behind shows.
func TestPrintsWhatHelmsEngineDoes(t *testing.T) {
	dir, valuesFiles := writeCharts(t)
	shop := filepath.Join(dir, "shop")
	original, err := helmloader.Load(shop)
	must(t, err)
	var names []string
	var texts [][]byte
	for _, file := range original.Raw {
		names, texts = append(names, file.Name), append(texts, file.Data)
	}
	c := loadTexts(t, names, texts)
	var group sync.WaitGroup
	for _, file := range valuesFiles {
		data, err := os.ReadFile(filepath.Join(dir, file))
		must(t, err)
		values, err := common.ReadValues(data)
		must(t, err)
		want := printedByEngine(t, shop, values)
		for range 4 {
			group.Go(func() {
				reply, texts := c.render(t.Context(), testRelease(), values)
				got := map[string]string{}
				for i, output := range reply.Outputs {
					got[output.Name] = string(texts[i])
				}
				if diff := cmp.Diff(want, got); diff != "" || reply.Doubt != nil {
					t.Errorf("%s: problems %v, doubt %v, difference:\n%s", file, reply.Problems, reply.Doubt, diff)
				}
			})
		}
	}
	group.Wait()
}

func renderText(t *testing.T, text string) (wire.Reply, [][]byte) {
	t.Helper()
	c := loadTexts(t, []string{chartFile, "templates/a.yaml"}, [][]byte{[]byte("{apiVersion: v2, name: c, version: 1.0.0}"), []byte(text)})
	reply, texts := c.render(t.Context(), testRelease(), map[string]any{"given": "x"})
	must(t, reply.Problems.Err())
	return reply, texts
}

func TestFindsDependenceOnClockAndChance(t *testing.T) {
	for _, pipeline := range []string{
		`randAlphaNum 1`, `randAlpha 8 | lower`, `randAscii 3`, `randNumeric 1 | eq "7"`, `randBytes 1`, `uuidv4 | trunc 1`,
		`randAlphaNum 9 | sha256sum | trunc 1`, `shuffle "aab"`, `randInt 0 2`, `randInt 0 100 | eq 42`, `mod (randInt 0 100001) 2`,
		`now | date "2006"`, `now | date "06" | trunc 1`, `now | date "Monday" | eq "Friday"`, `now | date "02" | eq "31"`, `(now).Year | eq 2030`,
		`now | date "01" | eq "12"`, `(now).After (toDate "2006" "2100")`, `now | unixEpoch`, `date "2006" "no time"`, `htmlDate .Values.absent`,
		`dateInZone "15" 1.5 "UTC"`, `ago (toDate "2006" "2001")`, `durationRound (toDate "2006" "2001")`,
		`bcrypt "a"`, `htpasswd "a" "b"`, `encryptAES "a" "b"`, `genPrivateKey "rsa"`, `(genCA "a" 1).Cert`, `(genSelfSignedCert "a" nil nil 1).Key`,
		`(genSignedCert "a" nil (list "b") 1 (genCA "a" 1)).Cert`, `(genCAWithKey "a" 1 "key").Cert`,
		`(buildCustomCert ((genCA "a" 1).Cert | b64enc) "").Cert`, `tpl "{{ uuidv4 }}" .`, `if eq (randInt 0 9) 5 }}{{ fail "unlucky" }}{{ end`,
	} {
		if reply, _ := renderText(t, "a: {{ "+pipeline+" }}"); reply.Doubt == nil || len(reply.Doubt.Calls) == 0 {
			t.Errorf("%s is taken to be steady", pipeline)
		}
	}
}

func TestAllowsWhatIsSteady(t *testing.T) {
	for pipeline, want := range map[string]string{
		`default (randAlphaNum 10) .Values.given`:                  "x",
		`.Values.given | default (now | date "2006")`:              "x",
		`ternary "a" (genCA "a" 1).Cert true`:                      "a",
		`randAlphaNum 12 | len`:                                    "12",
		`randInt 3 4`:                                              "3",
		`(genCAWithKey "a" 1 "key").Key`:                           "key",
		`toDate "2006-01-02" "2020-05-06" | date "Jan 2"`:          "May 6",
		`dateInZone "15:04" 0 "Asia/Tokyo"`:                        "09:00",
		`durationRound "49h"`:                                      "2d",
		`keys (dict "d" 1 "a" 1 "c" 1 "b" 1 "e" 1) | join ""`:      "abcde",
		`values (dict "d" 4 "a" 1 "c" 3 "b" 2 "e" 5) | join ""`:    "12345",
		`tpl "{{ define \"x\" }}a{{ end }}{{ template \"x\" }}" .`: "a",
	} {
		if reply, texts := renderText(t, "{{ "+pipeline+" }}"); reply.Doubt != nil || string(texts[0]) != want {
			t.Errorf("%s gives %q with doubt %v, want %q", pipeline, texts[0], reply.Doubt, want)
		}
	}
}

func TestKnowsTheLineThatPrintsEachLine(t *testing.T) {
	reply, texts := renderText(t, `{{- $x := 1 -}}
a: 1
{{- if false }}
b: 2
{{- else }}
c:
  {{- dict "d" 1 "e" 2 | toYaml | nindent 2 }}
{{- end }}
{{ range until 2 -}}
f{{ . }}: 3
{{ end -}}
{{ "g" }}: 4
`)
	if diff := cmp.Diff([]int{2, 6, 7, 7, 10, 10, 12}, reply.Outputs[0].Lines); diff != "" {
		t.Errorf("%s\n%s", texts[0], diff)
	}
}
