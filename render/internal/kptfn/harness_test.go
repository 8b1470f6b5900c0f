package kptfn

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/internal/codec"
	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/render/internal/krmfn"
)

// example is one run of a function. want is the output, or "" if nothing may change; fails is a part of the error.
type example struct {
	name, image, config, items, want, fails, says string
}

func parse(t testing.TB, text string) []*yaml.Node {
	t.Helper()
	roots, err := codec.ParseYAML("test.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return roots
}

func emit(roots []*yaml.Node) string {
	texts := make([]string, len(roots))
	for i, root := range roots {
		texts[i] = string(codec.AppendYAML(nil, root))
	}
	return strings.Join(texts, "---\n")
}

func data(entries string) string { return "{kind: ConfigMap, data: {" + entries + "}}" }

func input(t testing.TB, config, items string) krmfn.Input {
	in := krmfn.Input{Items: parse(t, items)}
	if config != "" {
		in.Config = parse(t, config)[0]
	}
	in.FileOf = func(root *yaml.Node) string {
		if root == in.Config {
			return "config.yaml"
		}
		return "items.yaml"
	}
	return in
}

// check also makes sure that the input is left alone, and that what does not change is shared.
func check(t *testing.T, image string, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			function, _ := Lookup(cmp.Or(e.image, image))
			in := input(t, e.config, e.items)
			before := emit(in.Items)
			out, err := function(in)
			if emit(in.Items) != before {
				t.Error("the input was changed in place")
			}
			if err != nil || e.fails != "" {
				if d := diag.From(err); err == nil || e.fails == "" || d[0].Hint == "" || !strings.Contains(d[0].Error()+" "+d[0].Hint, e.fails) {
					t.Fatalf("got the error %v, want %q with a hint", err, e.fails)
				}
				return
			}
			if got, want := emit(out.Items), emit(parse(t, cmp.Or(e.want, e.items))); got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
			if said := fmt.Sprint(out.Results); !strings.Contains(said, e.says) {
				t.Errorf("the results are %s, want %q", said, e.says)
			}
			for i, item := range out.Items {
				if e.want == "" && item != in.Items[i] {
					t.Errorf("item %d was copied though it did not change", i)
				}
			}
		})
	}
}
