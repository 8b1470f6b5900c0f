package kptfn

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestApplySetters(t *testing.T) {
	check(t, "apply-setters", []example{
		{
			name: "types follow the quotes", config: data(`n: "3", e: "", t: "a: b"`),
			items: "a: x # kpt-set: ${n}\nb: 'x' # kpt-set: ${n}\nc: 1 # kpt-set: ${e}\nd: 1 # kpt-set: ${t}\nl:\n- x # kpt-set: ${n}.${n}\n",
			want:  "a: 3 # kpt-set: ${n}\nb: '3' # kpt-set: ${n}\nc: \"\" # kpt-set: ${e}\nd: \"a: b\" # kpt-set: ${t}\nl:\n- 3.3 # kpt-set: ${n}.${n}\n",
		},
		{
			name: "others are recovered", config: data("tag: v2"),
			items: "a: r:5000/web:v1 # kpt-set: ${image}:${tag}\n", want: "a: r:5000/web:v2 # kpt-set: ${image}:${tag}\n",
		},
		{name: "a value is not a pattern", config: data("a: '${b}', b: c"), items: "a: x # kpt-set: ${a}\n", want: "a: ${b} # kpt-set: ${a}\n"},
		{name: "not recoverable", config: data("tag: v2"), items: "k: v\na: web # kpt-set: ${image}:${tag}\n", fails: "items.yaml:2: no value is given for image"},
		{name: "nothing to do", config: data("x: y, n: '3'"), items: "a: web # kpt-set: ${image}\nb: 3 # kpt-set: ${n}\nc: d # ${x}\n"},
		{
			name: "lists", config: data(`l: "[b, {c: 1}]", e: ""`),
			items: "a: # kpt-set: ${l}\n- a\nb: [a] # kpt-set: ${l}\nc: # kpt-set: ${e}\n- a\nd: [] # kpt-set: ${l}\ne: # kpt-set: ${l}\nf: 1\n",
			want: "a: # kpt-set: ${l}\n- b\n- {c: 1}\nb: # kpt-set: ${l}\n- b\n- {c: 1}\nc: [] # kpt-set: ${e}\n" +
				"d: # kpt-set: ${l}\n- b\n- {c: 1}\ne: # kpt-set: ${l}\n- b\n- {c: 1}\nf: 1\n",
		},
		{name: "no list", config: data("l: a"), items: "a: [a] # kpt-set: ${l}\n", fails: "no YAML list"},
		{name: "a pattern on a list", config: data("l: '[a]'"), items: "a: [a] # kpt-set: x-${l}\n", fails: "cannot set a list"},
		{name: "a value that is no text", config: data("l: [a]"), items: "a: b", fails: "config.yaml:1: the setter l must be a string"},
	})
}

func TestSetters(t *testing.T) {
	got := Setters(parse(t, "a: 1 # kpt-set: ${b}-${a}\nc: # kpt-set: ${l}\n- x # kpt-set: ${a}\nd: 1 # ${no}\ne: 1 # kpt-set: ${open\n"))
	if !slices.Equal(got, []string{"a", "b", "l"}) {
		t.Errorf("got %v", got)
	}
}

func TestCaptureIsAGreedyMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(longest int) string {
		var text strings.Builder
		for range random.IntN(longest + 1) {
			text.WriteByte("ab-"[random.IntN(3)])
		}
		return text.String()
	}
	for range 3000 {
		written := word(1)
		for range 1 + random.IntN(3) {
			written += "${x}" + word(2)
		}
		text := word(10)
		var want []string
		if groups := regexp.MustCompile(strings.ReplaceAll(written, "${x}", "(.*)")).FindStringSubmatch(text); groups != nil && !slices.Contains(groups[1:], "") {
			want = groups[1:]
		}
		if got := parsePattern(written).capture(text); !slices.Equal(got, want) {
			t.Fatalf("%s on %s gave %q, want %q", written, text, got, want)
		}
	}
}

func TestSearchReplace(t *testing.T) {
	const items = "a: {b: [{c: x}, {c: y}], d.e: x}\nf: x\n"
	const placed = "metadata: {annotations: {internal.config.kubernetes.io/path: a/b/c.yaml, config.kubernetes.io/index: '0'}}\n"
	check(t, "search-replace", []example{
		{name: "only reports", config: data("by-value: y"), items: items, says: "a.b[1].c"},
		{name: "by value", config: data("by-value: x, put-value: '1'"), items: items, want: "a: {b: [{c: 1}, {c: y}], d.e: 1}\nf: 1\n"},
		{name: "every item", config: data("by-path: 'a.b[*].c', put-value: z"), items: items, want: "a: {b: [{c: z}, {c: z}], d.e: x}\nf: x\n"},
		{name: "one item", config: data("by-path: '**.*[1].c', put-value: z"), items: items, want: "a: {b: [{c: x}, {c: z}], d.e: x}\nf: x\n"},
		{name: "stars and value", config: data("by-path: 'a.**', by-value: x, put-value: z"), items: items, want: "a: {b: [{c: z}, {c: y}], d.e: z}\nf: x\n"},
		{name: "a key with a dot", config: data("by-path: a.d.e, put-value: z"), items: items, want: "a: {b: [{c: x}, {c: y}], d.e: z}\nf: x\n"},
		{name: "creates", config: data("by-path: b.c, put-value: '2'"), items: "a: 1\n", want: "a: 1\nb:\n  c: 2\n"},
		{name: "cannot create", config: data("by-path: a.c, put-value: '2'"), items: "a: 1\n", fails: "a is a number"},
		{
			name: "groups", config: data("by-value-regex: 'web-(.*)', put-value: 'app-${1}', put-comment: 'kpt-set: ${n}-${1}'"),
			items: "a: my-web-1\n", want: "a: app-1 # kpt-set: ${n}-1\n",
		},
		{name: "no such group", config: data("by-value-regex: x, put-value: '${1}'"), items: items, fails: "no group for ${1}"},
		{name: "a comment on a list", config: data("by-path: a, put-comment: 'kpt-set: ${l}'"), items: "a: [b]\n", want: "a: # kpt-set: ${l}\n- b\n"},
		{name: "the file", config: data("by-file-path: '**/c.yaml', by-value: '0', put-value: x"), items: placed + "a: 0\n", want: placed + "a: x\n"},
		{name: "another file", config: data("by-file-path: '*.yaml', by-value: '0', put-value: x"), items: placed + "a: 0\n"},
		{name: "a typo", config: data("by-vlaue: x"), items: items, fails: `did you mean "by-value"`},
		{name: "both", config: data("by-value: x, by-value-regex: x"), items: items, fails: "both"},
		{name: "a bad expression", config: data("by-value-regex: '('"), items: items, fails: "missing closing )"},
	})
}
