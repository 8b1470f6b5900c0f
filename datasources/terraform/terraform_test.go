package terraform

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/factmill/factmill/plugins"
)

const (
	printed = `{"version":{"value":12345678901234567890.10,"type":"number"},"outputs":{"value":["a"],"sensitive":false},"key":{"value":"CANARY","sensitive":true}}`
	state   = `{"version":4,"serial":1,"outputs":` + printed + `,"resources":[]}`
)

func ask(t *testing.T, file, config, query string) (plugins.Answer, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "s"), []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	session, err := Source().Open(t.Context(), plugins.Setup{Dir: dir, Config: []byte(config)})
	if err != nil {
		t.Fatal(err)
	}
	return session.Read(t.Context(), []byte(query))
}

func TestAnswers(t *testing.T) {
	for _, file := range []string{printed, state} {
		for query, want := range map[string]string{
			`{"path":"s"}`:                             `{"outputs":["a"],"version":12345678901234567890.10}`,
			`{"path":"s","output":"version"}`:          `12345678901234567890.10`,
			`{"path":"s","output":"key"}`:              `"CANARY"`,
			`{"path":"s","outputs":["outputs"]}`:       `{"outputs":["a"]}`,
			`{"path":"s","outputs":["key","outputs"]}`: `{"key":"CANARY","outputs":["a"]}`,
		} {
			answer, err := ask(t, file, `{"path":"other"}`, query)
			if err != nil || string(answer.Value) != want || answer.Sensitive != strings.Contains(want, "CANARY") {
				t.Errorf("%s: got %s (sensitive %t), %v", query, answer.Value, answer.Sensitive, err)
			}
		}
	}
}

func TestErrors(t *testing.T) {
	for _, c := range []struct{ file, query, want string }{
		{state, `{"output":"kye"}`, "the outputs are key, outputs, version"},
		{state, `{"outputs":["key","x"]}`, `no output "x"`},
		{state, `{"output":"key","outputs":["key"]}`, "keep one"},
		{state, `{"outputs":[]}`, "is empty"},
		{state, `{"path":"absent"}`, "absent"},
		{`{}`, "", "no outputs"},
		{`{"version":4}`, "", "no outputs"},
		{`{"version":4,"outputs":{}}`, "", "no outputs"},
		{`{"version":3,"modules":[]}`, "", "version 3"},
		{`{"serial":1,"encrypted_data":"CANARY"}`, "", "encrypted"},
		{`{"key":{"value":"CANARY","sensitive":true}}`, "", "every output is sensitive"},
		{`"CANARY"`, "", "neither"},
		{`{"a":{"b":"CANARY"}}`, "", "neither"},
		{"{\n CANARY", "", "line 2"},
		{"", "", "line 1"},
	} {
		if _, err := ask(t, c.file, `{"path":"s"}`, c.query); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "CANARY") {
			t.Errorf("%s, %s: got %v, want %s", c.file, c.query, err, c.want)
		}
	}
	if _, err := ask(t, state, "", ""); err == nil || !strings.Contains(err.Error(), "set path") {
		t.Errorf("without a path: got %v", err)
	}
}
