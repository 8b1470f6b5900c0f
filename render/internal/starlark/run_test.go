package starlark

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/factmill/factmill/internal/codec"
	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/internal/expr"
	"github.com/factmill/factmill/render/internal/krm"
)

const manifests = `# The head.
kind: A
metadata:
  name: a # the name
spec:
  mode: 0644
  id: 123456789012345678901234567890
  text: 'old' # quoted
  on: yes
  80: port
  args:
    - one # first
    - two # second
  containers:
    # The app.
    - name: app
      image: x # pinned
---
kind: B
metadata:
  name: b # other
`

// project serves facts, and files by their names.
type project map[string]string

func (p project) Variable(name string) (expr.View, bool) {
	facts, _ := codec.DecodeYAML("facts.yaml", []byte("{dns: {zone: z, ttl: 9007199254740993}, values: [{a: 1}, 2], none: {}}"))
	return expr.ViewOf(facts), name == "facts"
}

func (p project) VariableNames() []string { return []string{"facts"} }

func (p project) Load(_, path string) (*Program, error) {
	if source, ok := p[path]; ok {
		return Compile(path, source), nil
	}
	return nil, diag.Errorf(diag.Pos{}, "no file %s", path).Suggest(path, slices.Sorted(maps.Keys(p)))
}

func newJob(t testing.TB, source string) Job {
	items, err := codec.ParseYAML("a.yaml", []byte(manifests))
	if err != nil {
		t.Fatal(err)
	}
	files := project{
		"lib.star": "def zone():\n  return facts.dns.zone\ndef bad():\n  return 1 // 0\n",
		"a.star":   `load("b.star", "b")`, "b.star": `load("a.star", "a")`, "broken.star": "\nx = (",
	}
	return Job{Program: CompileStep("s.star", source), At: diag.Pos{File: "p.hcl", Line: 1}, Items: items, Config: krm.With(nil, "k", krm.String("v")), Project: files}
}

func TestChanges(t *testing.T) {
	const b = "---\nkind: B\nmetadata:\n  name: b # other\n"
	for _, c := range []struct{ source, old, replacement, from string }{
		{`pass`, "", "", "[0 1]"},
		{`resources[0]["spec"]["text"] = "new"`, "'old'", "'new'", "[0 1]"},
		{`resources[0]["spec"]["id"] += 1`, "890\n", "891\n", "[0 1]"},
		{`resources[0]["metadata"]["name"] = "no"`, "name: a #", `name: "no" #`, "[0 1]"},
		{`resources[0]["spec"]["args"].insert(0, "zero")`, "    - one", "    - zero\n    - one", "[0 1]"},
		{`resources[0]["spec"]["args"].pop(0)`, "    - one # first\n", "", "[0 1]"},
		{`resources[0]["spec"]["args"][1] = 2`, "- two", "- 2", "[0 1]"},
		{`resources[0]["spec"]["containers"] = [{"image": "z", "name": "app"}]`, "image: x", "image: z", "[0 1]"},
		{`resources[1].update(z = facts.dns, a = (1.0, None))`, "# other\n", "# other\nz:\n  zone: z\n  ttl: 9007199254740993\na:\n  - 1.0\n  - null\n", "[0 1]"},
		{`resources.pop()`, b, "", "[0]"},
		{`resources = [r for r in resources if r["kind"] == "A"]`, b, "", "[0]"},
		{`ctx.resource_list["items"] = resources[:1]`, b, "", "[0]"},
		{`resources = [r for r in ctx.resource_list["items"] if r["kind"] == "A"]`, "", "", "[0 1]"},
		{`resources += [{"kind": "C"}]`, b, b + "---\nkind: C\n", "[0 1 -1]"},
		{`resources.append(resources[1])`, b, b + b, "[0 1 -1]"},
		{"load('encoding/json.star', 'json')\nresources = json.decode(json.encode(resources))", "", "", "[0 1]"},
	} {
		job := newJob(t, c.source)
		outcome, err := Run(job)
		var texts []string
		var from []int
		for _, item := range outcome.Items {
			texts, from = append(texts, string(codec.AppendYAML(nil, item.Root))), append(from, item.From)
			if c.old == "" && item.Root != job.Items[item.From] {
				t.Errorf("%s copied what it did not change", c.source)
			}
		}
		if got := strings.Join(texts, "---\n"); err != nil || got != strings.Replace(manifests, c.old, c.replacement, 1) || fmt.Sprint(from) != c.from {
			t.Errorf("%s gave %v, %v\n%s", c.source, err, from, got)
		}
	}
}

func TestValues(t *testing.T) {
	const start = `
load("lib.star", "zone")
load("krmfn.star", "krmfn")
load("encoding/json.star", "json")
load("encoding/yaml.star", "yaml")
load("encoding/base64.star", "base64")
load("encoding/csv.star", "csv")
load("hash.star", "hash")
load("math.star", "math")
load("re.star", "re")
def assignments():
  l, s, t, d, n = [1], "a", (1,), {"a": 1}, 3
  alias, same = l, d
  l += [2]; l += (3,); s += "b"; s = s + "c" + s; s *= 2; t += (2,); d |= facts.none; d |= {"b": 2}; n *= 2; n <<= 1; n += n
  return alias, s, t, same, n
def spread(a, b = 1 + 1, *rest, **named):
  return a, b, rest, named
`
	for expression, want := range map[string]string{
		`assignments()`:                   `([1, 2, 3], "abcababcab", (1, 2), {"a": 1, "b": 2}, 24)`,
		`spread(0, c = 1, *[2, 3])`:       `(0, 2, (3,), {"c": 1})`,
		`"%s-%d" % ("a", 1), 2 * [0] * 2`: `("a-1", [0, 0, 0, 0])`,

		`zone(), facts["dns"]["ttl"] + 1, facts.values[0].a`:                           `("z", 9007199254740994, 1)`,
		`facts.get("no", 1), "dns" in facts, "no" not in facts, hasattr(facts, "no")`:  `(1, True, True, False)`,
		`type(facts), len(facts), bool(facts.none), list(facts.dns), facts.dns.keys()`: `("dict", 3, False, ["zone", "ttl"], ["zone", "ttl"])`,
		`facts.values == [{"a": 1}, 2], {"a": 1} in facts.values, facts.none != {}`:    `(True, True, False)`,
		`facts.values[0] | {"b": 2}, dict(**facts.values[0]), facts.values[0].items()`: `({"a": 1, "b": 2}, {"a": 1}, [("a", 1)])`,
		`resources[0]["spec"]["mode"], ctx.resource_list["functionConfig"]`:            `(420, {"k": "v"})`,

		`krmfn.match_gvk(resources[0], "", "A"), krmfn.match_name(resources[0], "b"), krmfn.match_namespace(resources[0], "")`: `(True, False, True)`,

		`json.encode(facts.dns)`:                                                                              `"{\"ttl\":9007199254740993,\"zone\":\"z\"}"`,
		`yaml.dumps({"b": [1], "a": "no"}, facts.none)`:                                                       `"a: \"no\"\nb:\n- 1\n---\n{}\n"`,
		`yaml.loads("b: [yes, 'no', 9007199254740993]"), yaml.loads("")`:                                      `({"b": [True, "no", 9007199254740993]}, None)`,
		`base64.encode("?>"), base64.decode("Pz4", encoding = "url_raw")`:                                     `("Pz4=", "?>")`,
		`csv.read_all("h\na;b", comma = ";", fields_per_record = -1, skip = 1), csv.write_all([["a,", "b"]])`: `([["a", "b"]], "\"a,\",b\n")`,
		`hash.md5("")[:6], hash.sha1("")[:6], hash.sha256("")[:6], math.ceil(1.5)`:                            `("d41d8c", "da39a3", "e3b0c4", 2)`,
		`re.match("(a)(b)", "xab"), re.search("b", "ab"), re.search("c", "ab"), re.findall("a.", "abac")`:     `([("ab", "a", "b")], [1, 2], None, ("ab", "ac"))`,
		`re.sub("(a)", "<$1>", "ab"), re.compile(",").split("a,b,c")`:                                         `("<a>b", ("a", "b", "c"))`,
	} {
		outcome, err := Run(newJob(t, start+"print(repr(("+expression+")))"))
		if err != nil || outcome.Printed[0].Text != want {
			t.Errorf("%s gave %v, %v; want %s", expression, outcome.Printed, err, want)
		}
	}
}

func failure(t *testing.T, job Job) string {
	t.Helper()
	_, err := Run(job)
	if err == nil {
		return "no error"
	}
	d := diag.From(err)[0]
	if d.Hint == "" {
		t.Errorf("%v has no hint", d)
	}
	return fmt.Sprintf("%v | %s | %v", d, d.Hint, d.Notes)
}

func TestMistakes(t *testing.T) {
	for source, want := range map[string]string{
		"x = 1\nif False:\n  y = fcats":              `s.star:3: the name "fcats" is not defined | did you mean "facts"?`,
		"count = 1\nprint(cuont)":                    `did you mean "count"?`,
		"json.encode(1)":                             `load("encoding/json.star", "json")`,
		"\nx = = 1":                                  "s.star:2: syntax error",
		"\nbreak":                                    "s.star:2: break not in a loop",
		"\nfacts.dns.zoen":                           `s.star:2: facts.dns has no key "zoen" | did you mean "zone"?`,
		"facts['values'][0]['other']":                `facts.values[0] has no key "other"`,
		"resources[0]['metdata']":                    `did you mean "metadata"?`,
		"resources[1]['spec']":                       `.get("spec", default)`,
		"facts.dns['a'] = 1":                         "facts.dns cannot be changed",
		"facts.values.append(1)":                     "list(…)",
		"\nx = 'a' + [1]":                            "s.star:2: unknown binary op: string + list",
		"print('here')\nfail('no', 1)":               "s.star:2: the script failed: no 1 | change what the script checks | [{ printed: here}]",
		"load('lib.star', 'bad')\n\nbad()":           "lib.star:4: floored division by zero | correct the script, or what it is given | [{s.star:3 called}]",
		"load('lib.star', 'zon')":                    "s.star:1: load: name zon not found",
		"\nload('lbi.star', 'x')":                    "s.star:2: no file lbi.star",
		"load('json.star', 'json')":                  "is called encoding/json.star",
		"load('broken.star', 'x')":                   "broken.star:2: syntax error",
		"load('a.star', 'x')":                        "b.star:1: a.star is loaded by a file that it loads",
		"load('http.star', 'http')":                  "s.star:1: the module http.star is not available",
		"load('time.star', 'time')":                  "never reads the clock",
		"ctx.open_api":                               "ctx.open_api is not available",
		"load('re.star', 're')\nre.sub('(', '', '')": "s.star:2: error parsing regexp",
		"resources = None":                           "p.hcl:1: the script left None in the place of the list",
		"resources.append('a')":                      "left a string among the resources",
		"resources[0]['spec']['f'] = [len]":          "at resources[0].spec.f[0]",
		"resources[0]['spec'][80] = 1":               "left the key 80 in resources[0].spec",
		"ctx.resource_list['items'] = resources[:1]\nresources = []": "replaces both",
	} {
		if got := failure(t, newJob(t, source)); !strings.Contains(got, want) {
			t.Errorf("%q gave\n%s\nwant %s", source, got, want)
		}
	}
}

func TestInlinePlaces(t *testing.T) {
	for first, want := range map[int]string{7: "p.hcl:8: ", 0: "on line 2 of the script: fail(x)"} {
		job := newJob(t, "")
		job.Program, job.FirstLine = CompileStep(Inline, "x = 1\nfail(x)"), func() int { return first }
		if got := failure(t, job); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestRunaways(t *testing.T) {
	const memory, steps, shared = "MiB of data", "million steps", "l = ['x' * 1000000]\nfor i in range(60): l = [l, l]\n"
	for source, want := range map[string]string{
		"while True: pass":                         steps,
		"s = 'x'\nwhile True: s += s":              memory,
		"max(range(1 << 60))":                      steps,
		"def f(): f()\nf()":                        "calls nest",
		"def f(x): sorted([1], key = f)\nf(1)":     "calls nest",
		"s = 'x' * 1000000000":                     memory,
		"l = [0]\nl *= 1000000000":                 memory,
		"list(range(1 << 60))":                     memory,
		"l = []\nl += range(1 << 60)":              memory,
		"print(*range(1 << 40))":                   memory,
		"s = 'x' * 100000\ns.replace('x', s)":      memory,
		"s = 'x' * 100000\ns.join(['a'] * 100000)": memory,
		"s = 'x' * 100000\nwhile True: s[1:]":      memory,
		shared + "str(l)":                          memory,
		shared + "'%s' % l":                        memory,
		shared + "resources[0]['l'] = l":           memory,
		"n = 3\nwhile True: n *= n":                "bits",
		"n = 3\nwhile True: n += n":                "bits",
		"resources[0]['a'] = resources":            "holds itself",
		"l = []\nl.append(l)\nl == l":              "holds itself",
	} {
		if got := failure(t, newJob(t, source)); !strings.Contains(got, want) {
			t.Errorf("%q gave %s", source, got)
		}
	}
}

func TestTextCanGrowInALoop(t *testing.T) {
	if _, err := Run(newJob(t, "s = ''\nfor i in range(650):\n  s += 'x' * 400\n  s = s + 'y' * 400")); err != nil {
		t.Error(err)
	}
}

func TestRunsShareAProgram(t *testing.T) {
	job := newJob(t, "load('re.star', 're')\nresources[0]['spec']['args'].append(re.sub('z', 'y', facts.dns.zone))")
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if outcome, err := Run(job); err != nil || len(krm.Dig(outcome.Items[0].Root, "spec", "args").Content) != 3 {
				t.Errorf("got %v, %v", outcome, err)
			}
		})
	}
	group.Wait()
}
