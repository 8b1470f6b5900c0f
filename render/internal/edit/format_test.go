package edit

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// The file is in projects' repositories. Never change it: add one for the next format.
func TestFormat1StaysReadable(t *testing.T) {
	golden, err := os.ReadFile("testdata/format1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	text := strings.ReplaceAll(string(golden), "\r\n", "\n")
	want := variant{
		"logo": "\xff\x00", "notes": "1\r\n2\n3",
		"role.yaml": "apiVersion: rbac.authorization.k8s.io/v1\nkind: Role\nmetadata:\n  name: reader\n  namespace: shop\n",
		pod: sample().with(pod, "  namespace:", "  labels:\n    app.kubernetes.io/name: web\n  namespace:").
			with(pod, "    - name: side\n      image: side:1\n", "").with(pod, "b, c]", `c, "5"]`).with(pod, "Port: 80", "Port: 81").
			with(pod, "1 # low", "null # none").with(pod, "|\n    one\n    two\n    three\n", "|+\n    one\n    2\n    three\n\n")[pod],
	}
	for name, spelling := range map[string]string{"as written": text, "from Windows": "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
		set, err := Parse("edits.yaml", []byte(spelling))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		got, conflicts := replay(t, set, sample())
		if d := cmp.Diff(want, got); d != "" || conflicts != "" {
			t.Errorf("%s: %s\n%s", name, conflicts, d)
		}
		if d := cmp.Diff(text, string(set.Format())); d != "" {
			t.Errorf("%s: it is written back differently:\n%s", name, d)
		}
	}
}

func TestDamagedFilesAreRefused(t *testing.T) {
	const head, entry = "format: 1\nedits:\n", "- resource: Pod/web\n  field: a\n  now: 1\n  reason: why\n"
	for text, want := range map[string]string{
		"":                        "e.yaml:1: an edit file must be one map",
		"edits: []\n":             "e.yaml:1: the edit file does not give its format",
		"format: 1\n":             "e.yaml:1: an edit file needs the list edits",
		"format: one\n":           "e.yaml:1: the format must be a number",
		"format: 2\nnovel: []\n":  "e.yaml:1: the edit file has format 2",
		head + "<<<<<<< ours\n":   "e.yaml:3: the edit file has a merge conflict",
		head + "- 5\n":            "e.yaml:3: an edit must be a map",
		head + entry + entry:      "e.yaml:7: there are two edits to Pod/web a",
		head + entry + "  new: 1": `e.yaml:7: an edit file has no setting "new"`,
		head + entry + "  now: 1": "e.yaml:7:",
		head + strings.Replace(entry, "  reason: why\n", "", 1):   "e.yaml:3: the edit has no reason",
		head + strings.Replace(entry, "  now: 1\n", "", 1):        "e.yaml:3: an edit needs was, now or both",
		head + strings.Replace(entry, "field: a", "field: a[", 1): "e.yaml:4: the path",
		head + strings.Replace(entry, "Pod/web", "Pod", 1):        "e.yaml:3: a resource is written KIND/NAME",
		head + strings.Replace(entry, "  field: a\n", "", 1):      "e.yaml:3: a resource must be a map",
		head + strings.Replace(entry, "resource", "file", 1):      "e.yaml:3: an edit to a file takes only",
		head + entry + "  comment: left\n":                        "e.yaml:7: comment must be above, beside or below",
		head + "- file: a\n  now: [1]\n  reason: why\n":           "e.yaml:4: this must be text",
		head + "- file: a\n  now: !!binary '*'\n  reason: why\n":  "e.yaml:4: this is not valid base64",
		head + strings.Replace(entry, "resource", "namespace", 1): "e.yaml:3: an edit needs either resource or file",
	} {
		if _, err := Parse("e.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}
