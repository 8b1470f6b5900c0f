package krmfn

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/factmill/factmill/internal/codec"
)

func TestResourceListRoundTrip(t *testing.T) {
	const text = "# Head.\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a # line\ndata:\n  id: 9007199254740993\n  text: |\n    one\n    two\n"
	items, err := codec.ParseYAML("a.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	encoded := Encode(Input{Items: items, Config: items[0]})
	if !strings.Contains(string(encoded), "\nfunctionConfig:\n") {
		t.Errorf("no configuration in\n%s", encoded)
	}
	out, err := Decode("f", encoded)
	if err != nil || len(out.Items) != 1 {
		t.Fatalf("got %v, %v", out, err)
	}
	if got := string(codec.AppendYAML(nil, out.Items[0])); got != text {
		t.Errorf("got\n%s", got)
	}
	if out, err := Decode("f", Encode(Input{})); err != nil || len(out.Items) != 0 {
		t.Errorf("no items gave %v, %v", out, err)
	}
}

func TestDecodeResults(t *testing.T) {
	want := []Result{{Message: "m", Severity: Warning, Resource: Reference{"v1", "Pod", "ns", "a"}, Field: "spec.x", File: "a.yaml"}}
	const rest = "message: m, field: {path: spec.x}, file: {path: a.yaml}, "
	const current = "{" + rest + "severity: warning, resourceRef: {apiVersion: v1, kind: Pod, name: a, namespace: ns}}"
	const old = "{" + rest + "severity: warn, resourceRef: {apiVersion: v1, kind: Pod, metadata: {name: a, namespace: ns}}}"
	for _, results := range []string{"[" + current + "]", "{name: f, items: [" + old + "]}", "[{items: [" + old + "]}]"} {
		out, err := Decode("f", []byte("kind: ResourceList\nitems: []\nresults: "+results))
		if err != nil || !slices.Equal(out.Results, want) {
			t.Errorf("%s gave %v, %v", results, out.Results, err)
		}
	}
}

func TestDecodeRefusesWhatIsNoResource(t *testing.T) {
	for _, text := range []string{"starting up", "a: [", "kind: ResourceList\nitems: 3", "kind: ResourceList\nitems: [3]", "log: line\n---\nkind: ResourceList"} {
		if _, err := Decode("f", []byte(text)); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
	if _, err := Decode("f", []byte("\n")); !errors.Is(err, ErrNoOutput) {
		t.Errorf("no output gave %v", err)
	}
}

func TestSplitCommand(t *testing.T) {
	for line, want := range map[string][]string{
		` a  b `:                {"a", "b"},
		`sed -e 's/a b/\1/' ""`: {"sed", "-e", `s/a b/\1/`, ""},
		`a\ b "c\"d\e" $X*`:     {"a b", `c"d\e`, "$X*"},
		"a \\\n b'c'd":          {"a", "bcd"},
		`a "b`:                  nil,
		`a \`:                   nil,
		` `:                     nil,
	} {
		if got, err := SplitCommand(line); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%q gave %q, %v", line, got, err)
		}
	}
}

func TestJSONComesBackAsBlockYAML(t *testing.T) {
	out, err := Decode("f", []byte(`{"kind": "ResourceList", "items": [{"kind": "A", "data": {"a": "no", "b": "1", "c": [1.50], "d": {}}}]}`))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := string(codec.AppendYAML(nil, out.Items[0])), "kind: A\ndata:\n  a: \"no\"\n  b: \"1\"\n  c:\n"; !strings.HasPrefix(got, want) {
		t.Errorf("got\n%s", got)
	}
}
