package starlark

import (
	"regexp"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/factmill/factmill/internal/diag"
)

const (
	smallestPattern = 100 // in the memory that it takes
	bytesPerMatch   = 8   // searched in one step
)

// reFunctions follows the module that kpt's function has, which borrows Python's names but gives Go's results.
func reFunctions() map[string]function {
	functions := map[string]function{"compile": compileRE}
	for _, name := range reMethods() {
		functions[name] = func(r *run, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
			return r.callRE(name, nil, args, kwargs)
		}
	}
	return functions
}

func reMethods() []string { return []string{"findall", "match", "search", "split", "sub"} }

func compileRE(r *run, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var pattern string
	var flags int
	if err := starlark.UnpackArgs("compile", args, kwargs, "pattern", &pattern, "flags?", &flags); err != nil {
		return nil, err
	}
	if flags != 0 {
		return nil, refuseFlags()
	}
	re, err := r.expression(pattern)
	methods := starlark.StringDict{}
	for _, name := range reMethods() {
		methods[name] = newBuiltin(name, func(r *run, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
			return r.callRE(name, re, args, kwargs)
		})
	}
	return &starlarkstruct.Module{Name: "regexp", Members: methods}, err
}

func refuseFlags() error {
	return diag.Errorf(diag.Pos{}, "flags and count have no effect in the module re").Hintf("remove them; a pattern may start with flags such as (?i)")
}

// expression compiles a pattern, once for a run.
func (r *run) expression(pattern string) (*regexp.Regexp, error) {
	if re := r.expressions[pattern]; re != nil {
		return re, nil
	}
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil, diag.Errorf(diag.Pos{}, "%v", err).Hintf("write the expression in RE2 syntax")
	}
	if r.expressions == nil {
		r.expressions = map[string]*regexp.Regexp{}
	}
	r.expressions[pattern] = re
	return re, r.spend(len(pattern)+smallestPattern, entryBytes)
}

// callRE runs a method of re or, if that is nil, the function that takes a pattern first.
func (r *run) callRE(name string, re *regexp.Regexp, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var pattern, replacement, text string
	var pieces, count, flags int
	parameters := []any{"string", &text}
	switch name {
	case "sub":
		parameters = []any{"repl", &replacement, "string", &text, "count?", &count}
	case "split":
		parameters = append(parameters, "maxsplit?", &pieces)
	}
	if re == nil {
		parameters = slices.Concat([]any{"pattern", &pattern}, parameters)
	}
	err := starlark.UnpackArgs(name, args, kwargs, append(parameters, "flags?", &flags)...)
	if err == nil && re == nil {
		re, err = r.expression(pattern)
	}
	if err == nil {
		err = r.work(len(text) / bytesPerMatch)
	}
	switch {
	case err != nil:
		return nil, err
	case count != 0 || flags != 0:
		return nil, refuseFlags()
	case name == "sub":
		return r.substitute(re, text, replacement)
	case name == "findall":
		return tupleOf(re.FindAllString(text, -1)), nil
	case name == "split" && pieces == 0:
		return tupleOf(re.Split(text, -1)), nil
	case name == "split":
		return tupleOf(re.Split(text, pieces)), nil
	case name == "search":
		if span := re.FindStringIndex(text); span != nil {
			return starlark.NewList([]starlark.Value{starlark.MakeInt(span[0]), starlark.MakeInt(span[1])}), nil
		}
		return starlark.None, nil
	}
	var matches []starlark.Value
	for _, groups := range re.FindAllStringSubmatch(text, -1) {
		matches = append(matches, tupleOf(groups))
	}
	return starlark.NewList(matches), nil
}

func (r *run) substitute(re *regexp.Regexp, text, replacement string) (starlark.Value, error) {
	if err := r.spend(len(re.FindAllStringIndex(text, -1)), len(replacement)); err != nil {
		return nil, err
	}
	if err := r.spend(1+strings.Count(replacement, "$"), len(text)); err != nil {
		return nil, err
	}
	return starlark.String(re.ReplaceAllString(text, replacement)), nil
}
