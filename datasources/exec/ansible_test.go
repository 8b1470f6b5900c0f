package exec

import (
	"encoding/json"
	"testing"
)

func TestInventories(t *testing.T) {
	const layered = `{
		"all":  {"hosts": ["lone"], "vars": {"v": "all"}, "children": ["deep"]},
		"zone": {"children": ["deep", "unlisted"], "vars": {"v": "zone", "m": {"a": 1}}},
		"deep": {"hosts": ["h2", "h1"], "vars": {"v": "deep", "m": {"b": 2}}},
		"a":    {"hosts": ["h3"], "vars": {"v": "a", "ansible_group_priority": 5}},
		"b":    {"hosts": ["h3", "h4"], "vars": {"v": "b"}},
		"c":    {"hosts": ["h4"], "vars": {"v": "c"}},
		"_meta": {"hostvars": {"h2": {"v": null, "m": 9007199254740993}, "stray": {}}}}`
	for _, c := range []struct{ list, query, want string }{
		{layered, `{"group":"zone"}`, `[{"name":"h1","groups":["deep","zone"],"vars":{"m":{"b":2},"v":"deep"}},` +
			`{"name":"h2","groups":["deep","zone"],"vars":{"m":9007199254740993,"v":null}}]`},
		{layered, `{"group":"b"}`, `[{"name":"h3","groups":["a","b"],"vars":{"v":"a"}},{"name":"h4","groups":["b","c"],"vars":{"v":"c"}}]`},
		{layered, `{"group":"ungrouped"}`, `[{"name":"lone","groups":["ungrouped"],"vars":{"v":"all"}}]`},
		{layered, `{"group":"unlisted"}`, `[]`},
		{`{"web":["w"],"ungrouped":["w"]}`, `{}`, `[{"name":"w","groups":["web"],"vars":{"asked":"w"}}]`},
		{`{"db":{"port":1},"none":{},"_meta":{"hostvars":{}}}`, ``, `[{"name":"db","groups":["db"],"vars":{"port":1}}]`},
	} {
		got, err := mustStart(t, "", "ansible", "print", c.list).Read(t.Context(), json.RawMessage(c.query))
		if err != nil || string(got.Value) != c.want {
			t.Errorf("query %s: got %s, %v; want %s", c.query, got.Value, err, c.want)
		}
	}
}

func TestBadInventories(t *testing.T) {
	for _, c := range []struct{ list, query, want string }{
		{`{"web":["w"]}`, `{"group":"wbe"}`, `no group "wbe"; it has all, ungrouped, web`},
		{`{"web":["w"]}`, `{"gruop":"web"}`, `bad query`},
		{`{"a":{"children":["b"]},"b":{"children":["a"]}}`, ``, `its own descendants`},
		{`{"a":{"children":["all"]}}`, ``, `its own descendants`},
		{`{"a":{"hosts":"h"}}`, ``, `list of host names`},
		{`{"error":"login failed"}`, ``, `list of host names`},
		{`{"a":{"vars":{"ansible_group_priority":"high"}}}`, ``, `not an integer`},
		{`{"_meta":{"hostvars":[]}}`, ``, `_meta.hostvars must`},
		{``, ``, `--list printed nothing`},
	} {
		_, err := mustStart(t, "", "ansible", "print", c.list).Read(t.Context(), json.RawMessage(c.query))
		wantError(t, err, c.want)
	}
}
