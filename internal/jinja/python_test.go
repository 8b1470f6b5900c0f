//go:build integration

package jinja

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

var (
	seed   = flag.Uint64("jinja.seed", 1, "seed of the generated templates")
	rounds = flag.Int("jinja.count", 800, "number of generated templates of each kind")
)

type pythonResult struct{ Text, Error string }

func renderInPython(t *testing.T, cases []testCase) (results []pythonResult) {
	pythons := []string{"python3", "/usr/bin/python3"}
	found := slices.IndexFunc(pythons, func(python string) bool { return exec.Command(python, "-c", "import jinja2, yaml").Run() == nil })
	if found < 0 {
		t.Fatal("this test needs a python3 with jinja2 and yaml")
	}
	input, err := json.Marshal(cases)
	if err != nil {
		t.Fatal(err)
	}
	command := exec.Command(pythons[found], "testdata/render.py")
	command.Stdin, command.Stderr = bytes.NewReader(input), os.Stderr
	output, err := command.Output()
	if err == nil {
		err = json.Unmarshal(output, &results)
	}
	if err != nil || len(results) != len(cases) {
		t.Fatalf("%d results for %d cases: %v", len(results), len(cases), err)
	}
	return results
}

// TestIntegrationSameAsPython requires of each template the same text, an error on both sides, or a refusal by name.
func TestIntegrationSameAsPython(t *testing.T) {
	cases := slices.DeleteFunc(readCases(t, "*"), func(c testCase) bool { return strings.Contains(c.place, "own.txt") })
	for i := range cases {
		cases[i].want = "table"
	}
	cases = append(cases, generateCases(*seed, *rounds)...)

	type tally struct{ same, failed, refused int }
	tallies, variables := map[string]*tally{}, testVariables(t)
	for i, python := range renderInPython(t, cases) {
		c := cases[i]
		if tallies[c.want] == nil {
			tallies[c.want] = &tally{}
		}
		switch text, err := c.render(variables); {
		case err == nil && python.Error == "" && text == python.Text:
			tallies[c.want].same++
		case err != nil && python.Error != "":
			tallies[c.want].failed++
		case err != nil && strings.Contains(err.Error(), "is not supported in Jinja2 templates"):
			tallies[c.want].refused++
		default:
			t.Errorf("%s %+v\n  source %s\n    ours %q %v\n  Python %q %s", c.place,
				[]bool{c.Syntax.TrimBlocks, c.Syntax.LStripBlocks}, strings.ReplaceAll(c.Source, "\n", "␤"), text, err, python.Text, python.Error)
		}
	}
	for kind, n := range tallies {
		t.Logf("%s: %+v", kind, *n)
		// Errors and refusals agree too easily, so most cases must give text.
		if n.same < n.failed || n.same < 10*n.refused {
			t.Errorf("too few of the %s cases gave text", kind)
		}
	}
}
