package inventory_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/factmill/factmill/internal/diag"
)

func layers(texts ...string) files { return layered("", texts...) }

func TestKnownFaultsOfOtherTools(t *testing.T) {
	run(t, []example{
		{"zero values override", layers("tls: true\nreplicas: 3\nsuffix: x", "tls: false\nreplicas: 0\nsuffix: ''"), "", `{'tls': false, 'replicas': 0, 'suffix': ''}`},
		{"an empty map erases nothing", layers("dns: {zone: a.test}", "dns: {}"), "dns", `{'zone': 'a.test'}`},
		{"a removal reaches past a silent layer", layers("l: [dns, mesh]", "x: 1", "l: !without [mesh, nosuch]"), "l", `['dns']`},
		{"mutual references", layers("a: {peer: '${facts.b.peer}'}\nb: {peer: '${facts.a.peer}'}"), "b", "error 1.yaml:1: … a.peer -> b.peer -> a.peer … 1.yaml:2]"},
		{"an unknown variable is not shipped as text", layers("region: eu\nhost: api.${regoin}.test"), "host", "error 1.yaml:2:13+6 … facts.region"},
		{"integers do not pass through a float", layers("asn: 4200000001", `{"id": 9007199254740993}`, `s = "as${facts.asn}/${facts.id + 0}"`), "",
			`{'asn': 4200000001, 'id': 9007199254740993, 's': 'as4200000001/9007199254740993'}`},
		{"a computed map merges like a written one", layers("m: {a: 1}", `m = merge({ b = 2 }, { c = 3 })`, `m = { for k in ["d"] : k => 4 }`), "m", `{'a': 1, 'b': 2, 'c': 3, 'd': 4}`},
	})
}

func TestMarkers(t *testing.T) {
	run(t, []example{
		{"formats mix", layers("m = { z = 1, l = [1] }", "m: {a: 2}", `{"m": {"l": [2]}}`), "m", `{'z': 1, 'l': [2], 'a': 2}`},
		{"null replaces", layers("a: {b: 1}", "a: null"), "a", `null`},
		{"null cuts off", layers("a: {b: 1}", "a:", "a: {c: 1}"), "a", `{'c': 1}`},
		{"map over scalar", layers("a: 1", "a: {b: 1}"), "a", "error 2.yaml:1: … a map here, but a number … 1.yaml:1] … override"},
		{"list over map", layers("a: {b: 1}", "a = [1]"), "a", "error 2.hcl:1: … a list here, but a map … 1.yaml:1]"},
		{"clash under the winner", layers("a: {b: 1}", "a: 1", "a: 2"), "a", "error 2.yaml:1: … but a map"},
		{"override", layers("a: {b: 1}\nc: {d: 1}", "a: !override 5", "c = override({})"), "", `{'a': 5, 'c': {}}`},
		{"override then merge", layers("a: 1", `{"a": "${override({b = 1})}"}`, "a: {c: 2}"), "a", `{'b': 1, 'c': 2}`},
		{"append", layers("l: [1]", "l: !append [2]", "l = append([3])", `{"l": "${append([1])}"}`), "l", `[1, 2, 3, 1]`},
		{"append to nothing", layers("l: [0]", "l: !unset", "l: !append [2]"), "l", `[2]`},
		{"append an expression", layers("l: [1]\nk: [2]", "l: !append ${facts.k}"), "l", `[1, 2]`},
		{"append to a scalar", layers("l: 1", "l: !append [2]"), "l", "error 2.yaml:1: … but a number"},
		{"append a scalar", layers("l: [1]", "l: !append 2"), "l", "error … append needs a list"},
		{"without then append", layers("l: [1, {a: 1}, 1, 2]", "l = without([1, { a = 1 }])", "l: !append [1]"), "l", `[2, 1]`},
		{"unset", layers("m: {a: 1, b: 2, c: 3}", "m:\n  a: !unset\n  z: !unset", "m = { b = unset() }"), "m", `{'c': 3}`},
		{"unset with a value", layers("a: !unset 1"), "", "error … takes no value"},
		{"final", layers("a: !final 1", "a: 1"), "a", "error 2.yaml:1: … is final … 1.yaml:1]"},
		{"final map and {}", layers("a = final({ b = 1 })", "a: {}"), "a", `{'b': 1}`},
		{"final null and {}", layers("a = final(null)", "a: {}"), "a", "error … is final"},
		{"final unset", layers("a: !final 1", "a: !unset"), "", "error … is final"},
		{"final append", layers("l: [1]", "l = final(append([2]))", "l: !append [3]"), "l", "error 3.yaml … is final"},
		{"final under an override", layers("m: {a: !final 1}", "m: !override {b: 1}"), "m.b", "error 2.yaml … holds a final"},
		{"final under an unset", layers("m: {a: !final 1}", "m: !unset"), "", "error 2.yaml … holds a final"},
		{"beside a final", layers("m: {a: !final 1}", "m: {b: 2}"), "m", `{'a': 1, 'b': 2}`},
		{"required", layers("a: !required ask the network team"), "a", "error 1.yaml:1: … ask the network team"},
		{"required and set", layers(`a = required("x")`, "a: {b: 1}"), "a", `{'b': 1}`},
		{"required and {}", layers(`a = required("x")`, "a: {}"), "a", "error … is required"},
		{"required and without", layers(`a = required("x")`, "a: !without [1]"), "a", "error … is required"},
		{"required and unread", layers("a: !required x\nb: 1"), "b", `1`},
		{"marker inside an expression", layers(`a = true ? append([1]) : []`), "a", "error … must wrap the whole value"},
		{"two markers", layers(`a = override(append([1]))`), "", "error … cannot be combined"},
		{"misspelt tag", layers("a: !apend [1]"), "", `error … did you mean "append"`},
		{"repeated key", layers("m = { a = 1, a = 2 }"), "", "error 1.hcl:1:14+1 … repeated"},
	})
}

func TestMergeByKey(t *testing.T) {
	env := func(lists ...string) files {
		for i, list := range lists {
			lists[i] = "apps: {web: {env: " + list + "}}"
		}
		return layered(`merge "apps.*.env" { by = "name" }`, lists...)
	}
	const base, path = "[{name: a, v: 1, w: 1}, {name: b}]", "apps.web.env"
	run(t, []example{
		{"merges and adds", env(base, "[{name: c}, {name: a, v: 2}]"), path, `[{'name': 'a', 'v': 2, 'w': 1}, {'name': 'b'}, {'name': 'c'}]`},
		{"overrides an item", env(base, "[!override {name: a}]"), path, `[{'name': 'a'}, {'name': 'b'}]`},
		{"overrides the list", env(base, "!override [{name: c}]"), path, `[{'name': 'c'}]`},
		{"removes by key", env(base, "!without [a, {name: b}]", "[{name: a}]"), path, `[{'name': 'a'}]`},
		{"computed key", env(base, `[{name: '${lower("A")}', v: 3}]`), path + "[name=a].v", `3`},
		{"no key", env(base, "[{v: 1}]"), path, `error 2.yaml … has no "name"`},
		{"repeated key", env(base, "[{name: c}, {name: c}]"), path, "error 2.yaml … two items"},
		{"final item", env("[!final {name: a}]", "!without [a]"), path, "error 2.yaml … is final"},
	})
}

func TestText(t *testing.T) {
	run(t, []example{
		{"whole expression keeps its type", layers("n: 2\na: ${facts.n * 2}\nb: '${facts.n} '"), "", `{'n': 2, 'a': 4, 'b': '2 '}`},
		{"escapes", layers("a: $${X} %{y} $HOME\nb: !raw {c: ['${X}']}\n$${k}: 1"), "", `{'a': '${X} %{y} $HOME', 'b': {'c': ['${X}']}, '${k}': 1}`},
		{"shell variable", layers("a: |\n  echo $${VAR}\n  echo ${VAR}"), "a", "error 1.yaml:3:10+3 … $${VAR} … !raw"},
		{"shell default", layers("a: echo ${VAR:-x}"), "a", "error 1.yaml:1:9+9 … $${VAR:-x} … !raw"},
		{"regular expression group", layers("a: ${1}:9100"), "a", "error 1.yaml:1:4+4 … $${1}"},
		{"octal", layers("a: 0755"), "", `error 1.yaml:1:4 … 0o755`},
		{"file text is not evaluated", layers(`a = file("x.txt")`).with("x.txt", "${nope}"), "a", `'${nope}'`},
		{"two documents", layers("a: 1\n---\nb: 1"), "", "error 1.yaml:3 … one YAML document"},
		{"empty file", layers("# nothing", "a: 1"), "", `{'a': 1}`},
	})
}

func TestLaziness(t *testing.T) {
	run(t, []example{
		{"overridden expression", layers("a = facts.nope\nl = [1 / 0]", "a: 1\nl: []"), "", `{'a': 1, 'l': []}`},
		{"sibling sees the merged value", layers("d: {zone: a, api: 'x.${facts.d.zone}'}", "d: {zone: b}"), "d.api", `'x.b'`},
		{"alias merged into", layers("base = { h = required(), p = 1 }\na = facts.base", "a: {h: x}"), "a", `{'h': 'x', 'p': 1}`},
		{"alias leaves its source alone", layers("b = { p = 1 }\na = facts.b", "a: {p: !unset , q: 2}"), "", `{'b': {'p': 1}, 'a': {'q': 2}}`},
		{"source reads its alias", layers("b = { p = facts.a.p }\na = facts.b", "a: {p: 2}"), "b", `{'p': 2}`},
		{"a map reads its own keys", layers("m = { a = keys(facts.m), n = length(facts.m), c = can(facts.m) }"), "m", `{'a': ['a', 'n', 'c'], 'n': 3, 'c': true}`},
		{"try catches a missing key", layers("a = try(facts.m.x, facts.z, 1)\nm = {}"), "a", `1`},
		{"try lets required through", layers("a = try(facts.r, 1)\nr = required()"), "a", "error … is required"},
		{"try lets another fact's error through", layers("a = try(facts.b.c, 1)\nb = facts.nope"), "a", `error 1.hcl:2 … no key "nope"`},
		{"can lets a cycle through", layers("a = can(facts.a)"), "a", "error … a -> a"},
		{"lookup lets another fact's error through", layers("a = lookup(facts.m, \"k\", 1)\nm = { k = facts.nope }"), "a", "error 1.hcl:2"},
		{"self", layers("a: 1", "a = facts.a + 1"), "a", "error 2.hcl … a -> a"},
		{"map holds itself", layers("a = { b = facts.a }"), "a", "error … a -> a.b -> a"},
		{"map holds the root", layers("a = facts"), "", "error … depends on itself"},
		{"maps grow each other", layers("a = { x = facts.b, y = facts.b }\nb = { x = facts.a, y = facts.a }", "a = { x = facts.a, y = facts.a }\nb = { x = facts.b, y = facts.b }"), "a", "error"},
	})
}

func TestResultDoesNotDependOnWhatWasReadFirst(t *testing.T) {
	for source, wantClash := range map[string]bool{"{ x = facts.n }": true, "merge({ x = 1 })": false} {
		for _, first := range []string{"n", "base"} {
			facts := must(layers("n = 1\nbase = { m = "+source+" }\na = facts.base", "a: {m: 1}").facts())
			must(lookup(facts, first))
			if _, err := lookup(facts, "a"); (err != nil) != wantClash {
				t.Errorf("%s, after reading %s: %v", source, first, err)
			}
		}
	}
}

func TestWarnings(t *testing.T) {
	facts := must(layers("v: 1.10\nl: [a]", "l: !without [nosuch]").facts())
	must(lookup(facts, ""))
	if got := describe(facts.Env.Warnings); !inOrder(got, "warning 1.yaml:1:4 … warning 2.yaml:1:14+6 … nosuch") {
		t.Error(got)
	}
}

func TestEachMistakeIsReportedOnce(t *testing.T) {
	_, err := lookup(must(layers("a = facts.x\nb = facts.a\nc = { d = facts.y }").facts()), "")
	if problems := diag.From(err); len(problems) != 2 {
		t.Error(describe(problems))
	}
}

func TestOrigins(t *testing.T) {
	facts := must(layers("m:\n  a: 1\n  b: 1\n  l: [x]", "m = {\n b = 2\n l = append([\n\"y\"])\n c = upper(\"z\")\n}", "{\"m\":\n{\"d\": 1}}").facts())
	for path, want := range map[string]string{"m.a": "1.yaml:2", "m.b": "2.hcl:2", "m.l[0]": "1.yaml:4", "m.l[1]": "2.hcl:4", "m.c": "2.hcl:5", "m.d": "3.json:2"} {
		if got := must(lookup(facts, path)).Pos().String(); got != want {
			t.Errorf("%s is from %s, want %s", path, got, want)
		}
	}
}

func BenchmarkManyFacts(b *testing.B) {
	const count = 20000
	for name, format := range map[string]string{
		"chain":  `"k%d": "${try(facts.m.k%d, 0) + 1}"`,
		"misses": `"k%d": "${try(facts.m.x%d, length(facts.m))}"`,
		"errors": `"k%d": "${%d / 0}"`,
	} {
		entries := make([]string, count)
		for i := range entries {
			entries[i] = fmt.Sprintf(format, i, i+1)
		}
		project := layers(`{"m": {`+strings.Join(entries, ", ")+`}}`, "m: {z: 1}")
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := lookup(must(project.facts()), ""); (err != nil) != (name == "errors") {
					b.Fatal(err)
				}
			}
		})
	}
}
