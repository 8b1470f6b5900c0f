package diff_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/factmill/factmill/internal/diff"
)

// side takes paths and contents in turn.
func side(files ...string) *diff.Side {
	s := &diff.Side{Dir: "out/t/app"}
	for i := 0; i < len(files); i += 2 {
		s.Files = append(s.Files, diff.File{Path: files[i], Data: []byte(files[i+1])})
	}
	return s
}

func resource(kind, name, rest string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: %s\nmetadata: {name: %s}\n%s\n", kind, name, rest)
}

func pod(rest string) *diff.Side { return side("pod.yaml", resource("Pod", "p", rest)) }

func compare(detail diff.Detail, before, after *diff.Side) *diff.Report {
	c := diff.Collector{Detail: detail}
	c.Add(diff.Pair{Target: "t", App: "app", Old: before, New: after})
	return c.Report(diff.Fleet{"t": {}})
}

func TestChanges(t *testing.T) {
	for name, tc := range map[string]struct {
		before, after *diff.Side
		want          string
	}{
		"same":        {pod("a: 1"), pod("a: 1"), ""},
		"type":        {pod("a: 1"), pod("a: '1'"), `~ Pod/p a 1 -> "1"`},
		"null":        {pod(""), pod("a: null"), `+ Pod/p a added null`},
		"named item":  {pod("c: [{name: a, i: x}]"), pod("c: [{name: b}, {name: a, i: z}]"), `~ Pod/p c[name=a].i x -> z|+ Pod/p c[name=b] added {"name": "b"}`},
		"order":       {pod("c: [{name: a}, {name: b}]"), pod("c: [{name: b}, {name: a}]"), `~ Pod/p c reordered ["a", "b"] -> ["b", "a"]`},
		"insertion":   {pod("c: [a, b]"), pod("c: [x, a, b]"), `+ Pod/p c[0] added x`},
		"lone port":   {pod("c: [{port: 1}]"), pod("c: [{port: 2}]"), `~ Pod/p c[0].port 1 -> 2`},
		"comment":     {pod("a: 1"), pod("a: 1 # why"), `~ Pod/p changed only in comments, order or formatting`},
		"file name":   {pod(""), side("q.yaml", resource("Pod", "p", "")), `~ Pod/p moved pod.yaml -> q.yaml`},
		"json":        {side("a.json", `{"n": 9007199254740992}`), side("a.json", `{"n": 9007199254740993}`), `~ a.json n 9007199254740992 -> 9007199254740993`},
		"text":        {side("a.txt", "a\nb\n"), side("a.txt", "a\nc\n"), `~ a.txt changed|    - b|    + c`},
		"new variant": {nil, pod(""), `+ app app added`},
		"listing": {side("kustomization.yaml", "resources: []"),
			side("kustomization.yaml", "resources: [pod.yaml]", "pod.yaml", resource("Pod", "p", "")), `+ Pod/p added`},
		"hashed name": {side("a.yaml", resource("ConfigMap", "c-2456789bcd", "")), side("b.yaml", resource("ConfigMap", "c-fghkmt2456", "")),
			`~ ConfigMap/c-* metadata.name c-2456789bcd -> c-fghkmt2456`},
	} {
		text := strings.TrimPrefix(compare(diff.Fields, tc.before, tc.after).Text(false), "app\n  ")
		if got := strings.TrimSpace(strings.NewReplacer(" on 1 target (t)", "", "\n  ", "|").Replace(text)); got != tc.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, tc.want)
		}
	}
}

func TestSecretValuesAreNeverShown(t *testing.T) {
	secret := func(rest string) string { return resource("Secret", "s", rest) }
	states := []string{secret(""), secret("data: {a: CANARY1}"), secret("data: {a: CANARY2}"), secret("data: CANARY3"),
		secret(`stringData: {a: "x\nCANARY4\n"}`), secret("data: {a: CANARY5"), secret("data: {a: CANARY6}\n---\na: b"),
		secret("data: [{name: CANARY7}]"), secret("data: [{name: CANARY8}]"),
		resource("Secret", "s, annotations: {kubectl.kubernetes.io/last-applied-configuration: CANARY9}", ""),
		resource("List", "l", "items: [{kind: Secret, data: {a: CANARY10}}]")}
	for _, before := range states {
		for _, after := range states {
			r := compare(diff.Fields, side("s.yaml", before), side("s.yaml", after))
			encoded, err := json.Marshal(r)
			if all := r.Text(false) + r.Markdown() + string(encoded); err != nil || strings.Contains(all, "CANARY") || (len(r.Groups) == 0) != (before == after) {
				t.Errorf("from %q to %q: %v\n%s", before, after, err, all)
			}
		}
	}
}

func TestScopes(t *testing.T) {
	fleet := diff.Fleet{}
	for i := range 24 {
		fleet[fmt.Sprintf("t%02d", i)] = map[string]string{"env": []string{"dev", "qa", "prod"}[i%3], "region": []string{"eu", "us"}[i%2]}
	}
	for want, has := range map[string]func(i int) bool{
		"24 targets (all)":               func(int) bool { return true },
		"8 targets (env=prod)":           func(i int) bool { return i%3 == 2 },
		"16 targets (env!=dev)":          func(i int) bool { return i%3 != 0 },
		"4 targets (env=dev,region=eu)":  func(i int) bool { return i%6 == 0 },
		"2 targets (t00, t06)":           func(i int) bool { return i == 0 || i == 6 },
		"8 targets (region=us,env!=dev)": func(i int) bool { return i%2 == 1 && i%3 != 0 },
	} {
		c := diff.Collector{Detail: diff.Fields}
		for i := range 24 {
			if has(i) {
				c.Add(diff.Pair{Target: fmt.Sprintf("t%02d", i), App: "app", Old: pod("a: x"), New: pod(fmt.Sprint("a: ", i))})
			}
		}
		if groups := c.Report(fleet).Groups; len(groups) != 1 || groups[0].String() != want {
			t.Errorf("got %v, want one group on %s", groups, want)
		}
	}
}

func TestMarkdownIsBoundedAndInert(t *testing.T) {
	c := diff.Collector{Detail: diff.Fields}
	for i := range 2000 {
		c.Add(diff.Pair{Target: "t", App: fmt.Sprint("app", i/4), Old: side(fmt.Sprint(i), "a\n"), New: side(fmt.Sprint(i), "```\r```\n@all\n")})
	}
	c.Add(diff.Pair{Target: "t", App: "zz", Old: pod("")})
	text := c.Report(diff.Fleet{}).Markdown()
	if len(text) >= 60_000 || !strings.Contains(text, "Left out for length") || !strings.Contains(text, "- app zz removed") {
		t.Errorf("%d bytes, ending in %s", len(text), text[len(text)-400:])
	}
	if strings.Count(text, "\n```\n") != strings.Count(text, "\n```diff\n") || strings.Contains(text, "\r") {
		t.Error("a value can close a fence")
	}
}

func TestGitAppliesThePatch(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	random := rand.New(rand.NewPCG(1, 2))
	var states [2][]string
	for i := range 600 {
		var text string
		for range random.IntN(3) * random.IntN(30) {
			text += []string{"a\n", "b\n", "c\n", "\n", "d\r\n", "-- e\n", "f"}[random.IntN(7)]
		}
		for s := range states {
			if random.IntN(6) > 0 {
				states[s] = append(states[s], fmt.Sprint("file ", i), text)
			}
			for range 3 {
				at := random.IntN(len(text) + 1)
				text = text[:at] + []string{"", "x\n"}[random.IntN(2)] + text[min(len(text), at+2):]
			}
		}
	}
	top := t.TempDir()
	root, before, after := filepath.Join(top, "sub"), side(states[0]...), side(states[1]...)
	dir := filepath.Join(root, before.Dir)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	for _, file := range before.Files {
		if err := os.WriteFile(filepath.Join(dir, file.Path), file.Data, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for _, args := range [][]string{{"init", top}, {"-c", "core.autocrlf=false", "apply", "--whitespace=nowarn"}} {
		git := exec.Command("git", args...)
		git.Dir, git.Stdin = root, strings.NewReader(compare(diff.Patch, before, after).Patch("sub"))
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("%v: %.600s", err, out)
		}
	}
	for _, file := range after.Files {
		if got, err := os.ReadFile(filepath.Join(dir, file.Path)); err != nil || string(got) != string(file.Data) {
			t.Fatalf("%s = %q, %v; want %q", file.Path, got, err, file.Data)
		}
	}
	if left, _ := os.ReadDir(dir); len(left) != len(after.Files) {
		t.Errorf("%d files are left, want %d", len(left), len(after.Files))
	}
}
