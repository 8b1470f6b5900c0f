package edit

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/internal/codec"
	"github.com/factmill/factmill/render/internal/krm"
)

var seeds = flag.Uint64("edit.seeds", 150, "how many histories of random hand edits to try")

// editor changes files at random, as a person might.
type editor struct{ *rand.Rand }

func (e editor) oneOf(texts ...string) string { return texts[e.IntN(len(texts))] }

func (e editor) key() string {
	return e.oneOf("name", "port", "key", "a", "b", "c", "x.y/z", "", "0", "yes", "with space", `q"]`)
}

func (e editor) node(depth int) *yaml.Node {
	text := e.oneOf("1", "2", "2.5", "true", "null", "x", "y", `"1"`, `""`, "on", `"a\nb\n"`, `"a\nc\n\n"`, `" a\n"`, `"# no"`, "0644", "{}", "[]", "é")
	if depth > 0 && e.IntN(2) == 0 {
		text = e.oneOf("a: 1\nb: 2", "name: p\nport: 1", "name: q", "port: 2\nc: [1, 1]", "- name: p\n- name: q\n  a: 1", "- port: 1\n- port: 2", "- x\n- y\n- x")
	}
	roots, _ := codec.ParseYAML("", []byte("v:\n  "+strings.ReplaceAll(text, "\n", "\n  ")))
	return krm.Child(roots[0], "v")
}

// change edits somewhere below n, in place.
func (e editor) change(n *yaml.Node) {
	stride := 1
	if n.Kind == yaml.MappingNode {
		stride = 2
	}
	count := len(n.Content) / stride
	at, roll := e.IntN(max(count, 1))*stride, e.IntN(12)
	switch last := at + stride - 1; {
	case count == 0 || roll < 2:
		entry := []*yaml.Node{e.node(1)}
		if key := e.key(); stride == 2 && krm.Child(n, key) != nil {
			return
		} else if stride == 2 {
			entry = []*yaml.Node{krm.String(key), entry[0]}
		}
		n.Content = slices.Insert(n.Content, e.IntN(count+1)*stride, entry...)
	case roll == 2:
		n.Content = slices.Delete(n.Content, at, at+stride)
	case roll == 3 && stride == 1:
		n.Content[0], n.Content[at] = n.Content[at], n.Content[0]
	case roll == 4:
		n.Content[at].HeadComment = e.oneOf("", "# one", "# two")
	case isCollection(n.Content[last]) && roll < 11:
		e.change(n.Content[last])
	default:
		n.Content[last] = e.node(1)
	}
}

func (e editor) edit(t *testing.T, v variant) variant {
	edited := maps.Clone(v)
	root := variant{pod: v[pod]}.bundle(t).Resources[0].Root
	for range 1 + e.IntN(4) {
		e.change(krm.Child(root, "spec"))
	}
	edited[pod] = string(codec.AppendYAML(nil, root))
	lines := strings.Split(v["notes"], "\n")
	at := 3 + e.IntN(len(lines)-2)
	edited["notes"] = strings.Join(slices.Replace(lines, at, min(at+e.IntN(2), len(lines)), strings.Fields(e.oneOf("", "a", "a b", "b"))...), "\n")
	if _, has := v["service.yaml"]; has && e.IntN(4) == 0 {
		delete(edited, "service.yaml")
	} else if e.IntN(4) == 0 {
		edited["service.yaml"] = "apiVersion: v1\nkind: Service\nmetadata:\n  name: web\n" + e.oneOf("", "a: 1\n", "a: 2\nb: 3\n")
	}
	return edited
}

// atVersion stands for an upgrade that touches nothing the editor does.
func atVersion(v variant, from, to int) variant {
	old, next := fmt.Sprint("version: ", from), fmt.Sprint("version: ", to)
	return v.with(pod, old, next).with("notes", old, next)
}

func sameData(t *testing.T, a, b variant) bool {
	return maps.EqualFunc(a, b, func(x, y string) bool {
		return x == y || strings.Contains(x, "apiVersion") &&
			krm.Equal(variant{pod: x}.bundle(t).Resources[0].Root, variant{pod: y}.bundle(t).Resources[0].Root)
	})
}

func TestRandomEditsAreReproduced(t *testing.T) {
	for seed := range *seeds {
		e := editor{rand.New(rand.NewPCG(seed, 0))}
		generated := sample().with(pod, "spec:", "version: 0\nspec:").with("notes", "1\n", "version: 0\n-\n--\n1\n")
		if seed%2 == 0 {
			generated["service.yaml"] = "apiVersion: v1\nkind: Service\nmetadata:\n  name: web\n"
		}
		var kept Set
		written, version := generated, 0
		for round := range 5 {
			edited := e.edit(t, written)
			want := edited
			if e.IntN(2) == 0 { // the facts change between the edit and keep
				generated, want, version = atVersion(generated, version, version+1), atVersion(edited, version, version+1), version+1
			}
			before := kept
			kept = keep(t, kept, generated, written, edited, fmt.Sprint("round ", round))
			if e.IntN(2) == 0 {
				generated, want, version = atVersion(generated, version, version+1), atVersion(want, version, version+1), version+1
			}
			got, conflicts := replay(t, kept, generated)
			if conflicts != "" || !sameData(t, got, want) || strings.Count(got[pod], "# ") != strings.Count(want[pod], "# ") {
				t.Fatalf("seed %d, round %d: %s\nwritten: %v\ngot: %v\nwant: %v\n%s\nbefore:\n%s", seed, round, conflicts, written, got, want, kept.Format(), before.Format())
			}
			written = got
		}
		// Putting everything back by hand ends every change.
		if left := keep(t, kept, generated, written, generated, "back"); len(left) > 0 {
			t.Fatalf("seed %d: these are left:\n%s", seed, left.Format())
		}
	}
}
