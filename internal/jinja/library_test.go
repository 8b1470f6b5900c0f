package jinja

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// TestBuiltinsTakeAnyArguments looks for panics: each builtin must give a result or an error for values of every type.
func TestBuiltinsTakeAnyArguments(t *testing.T) {
	values := strings.Split(`0;1;-1;3;-big;2.5;('nan'|float);('inf'|float);'';'a';'{0[}%(é';'\\';'a\n b';('<'|safe);none;true;nope;(1 if off);`+
		`[];nums;hosts;();(1,'a');{};labels;{1:2,'a':3};labels.items();range(3);(nums|select);range;namespace()`, ";")
	l, random, variables := builtins(), rand.New(rand.NewPCG(1, 0)), testVariables(t)
	for _, use := range []struct {
		builtins table
		form     string // of the subject, the name and the arguments
	}{
		{l.filters, "[%s] | map(%q, %s) | list"}, {l.tests, "[%s] | select(%q, %s) | list"}, {l.functions, "%s, %s(%s)"},
		{l.stringMethods, "(%s | string).%s(%s)"}, {l.listMethods, "[%s, 1].%s(%s)"}, {l.dictMethods, "{'a': %s}.%s(%s)"},
	} {
		for _, name := range slices.Sorted(maps.Keys(use.builtins)) {
			for range 200 {
				args := make([]string, 1+random.IntN(len(use.builtins[name].names)+2))
				for i := range args {
					args[i] = values[random.IntN(len(values))]
				}
				source := "{{ " + fmt.Sprintf(use.form, args[0], name, strings.Join(args[1:], ", ")) + " }}"
				func() {
					defer func() {
						if thrown := recover(); thrown != nil {
							t.Errorf("%s: %v", source, thrown)
						}
					}()
					_, _ = testCase{Source: source}.render(variables)
				}()
			}
		}
	}
}
