package inventory_test

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// change is a generated fact: how it is written, and what it does to the value below when merged eagerly.
type change struct {
	hcl, yaml string
	apply     func(below any) any
}

// removed is what unset makes of a value.
type removed struct{}

// generate makes a fact whose type follows from its key, so that layers never clash.
func generate(r *rand.Rand, key string, depth int) change {
	n := r.IntN(3)
	digit := strconv.Itoa(n)
	switch pick := r.IntN(10); {
	case pick == 0:
		return change{"null", "null", func(any) any { return nil }}
	case pick == 1:
		return change{"unset()", "!unset ", func(any) any { return removed{} }}
	case key == "s" && pick < 5:
		return change{digit + " + 0", "'${" + digit + " + 0}'", func(any) any { return n }}
	case key == "s":
		return change{digit, digit, func(any) any { return n }}
	case key == "l" && pick < 5:
		return change{"append([" + digit + "])", "!append [" + digit + "]", func(below any) any { return append(listOf(below), n) }}
	case key == "l" && pick < 7:
		return change{"without([" + digit + "])", "!without [" + digit + "]", func(below any) any {
			return slices.DeleteFunc(listOf(below), func(item int) bool { return item == n })
		}}
	case key == "l":
		return change{"[" + digit + "]", "[" + digit + "]", func(any) any { return []int{n} }}
	case pick == 2:
		m := generateMap(r, depth)
		return change{"override(" + m.hcl + ")", "!override " + m.yaml, func(any) any { return m.apply(nil) }}
	case pick == 3:
		return change{"facts.base", "'${facts.base}'", func(below any) any {
			m := mapOf(below)
			m["s"], m["l"] = 7, []int{1, 2}
			return m
		}}
	}
	return generateMap(r, depth)
}

func listOf(v any) []int {
	list, _ := v.([]int)
	return append([]int{}, list...)
}

func mapOf(v any) map[string]any {
	m := map[string]any{}
	if below, ok := v.(map[string]any); ok {
		maps.Copy(m, below)
	}
	return m
}

func generateMap(r *rand.Rand, depth int) change {
	var hcl, yaml []string
	changes := map[string]change{}
	for i, key := range []string{"s", "l", "m", "n"} {
		if r.IntN(4) > 0 && (i < 2 || depth > 0) {
			c := generate(r, key, depth-1)
			changes[key], hcl, yaml = c, append(hcl, key+" = "+c.hcl), append(yaml, key+": "+c.yaml)
		}
	}
	return change{"{" + strings.Join(hcl, ", ") + "}", "{" + strings.Join(yaml, ", ") + "}", func(below any) any {
		m := mapOf(below)
		for key, c := range changes {
			m[key] = c.apply(m[key])
			if _, gone := m[key].(removed); gone {
				delete(m, key)
			}
		}
		return m
	}}
}

func TestLazyMergeAgreesWithAnEagerOne(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		texts := []string{"base = { s = 3 + 4, l = [1] }", "base: {l: !append [2]}"}
		var want, got any
		for range 1 + r.IntN(5) {
			c := generateMap(r, 2)
			want, texts = c.apply(want), append(texts, []string{"top = " + c.hcl, "top: " + c.yaml}[r.IntN(2)])
		}
		facts := must(layers(texts...).facts())
		// Reading a part first, whether or not it is there, must change nothing.
		_, _ = lookup(facts, []string{"base", "top.m.l", "top.n.m", "top.s"}[r.IntN(4)])
		merged, err := lookup(facts, "top")
		if err == nil {
			err = json.Unmarshal([]byte(merged.String()), &got)
		}
		if wanted := string(must(json.Marshal(want))); err != nil || string(must(json.Marshal(got))) != wanted {
			t.Fatalf("%s\ngot %s, %v\nwant %s", strings.Join(texts, "\n"), merged, err, wanted)
		}
	}
}
