package schema

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue"
	cueerrors "cuelang.org/go/cue/errors"

	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/inventory/value"
)

// fault is all of CUE's complaints about one input: there is one for each branch of a disjunction.
type fault struct {
	path       value.Path
	complaints []complaint
	rule       diag.Pos
}

// refusal turns CUE's errors into one diagnostic per input, at the fact that gave its value.
func (s *Schema) refusal(app string, given value.Value, err error) error {
	var faults []*fault
	for _, e := range cueerrors.Errors(err) {
		path := inputPath(e.Path(), given)
		i := slices.IndexFunc(faults, func(f *fault) bool { return slices.Equal(f.path, path) })
		if i < 0 {
			i, faults = len(faults), append(faults, &fault{path: path})
		}
		f := faults[i]
		v, _ := given.Lookup(path)
		if c := complaintOf(e, v); !strings.Contains(c.text, "empty disjunction") && !slices.Contains(f.complaints, c) {
			f.complaints = append(f.complaints, c)
		}
		if f.rule.Line == 0 {
			f.rule = s.position(e)
			f.rule.Column = 0 // CUE's column is often that of the default, not of the broken bound
		}
	}
	var problems diag.List
	for _, f := range faults {
		// What is wrong with a map is mostly an echo of what is wrong inside it.
		echo := slices.ContainsFunc(faults, func(inner *fault) bool {
			return len(inner.complaints) > 0 && len(inner.path) > len(f.path) && slices.Equal(inner.path[:len(f.path)], f.path)
		})
		if len(f.complaints) > 0 && !echo {
			problems.Add(s.describe(app, given, f))
		}
	}
	if problems == nil {
		return diag.Errorf(given.Pos(), "the inputs of %s do not fit the schema: %v", app, err).Notef(s.pos(s.inputs.Pos()), "the schema is")
	}
	return problems
}

func (s *Schema) describe(app string, given value.Value, f *fault) *diag.Diagnostic {
	fact := value.Path{value.Key("apps"), value.Key(app)}.With(f.path...)
	v, wasGiven := given.Lookup(f.path)
	first := f.complaints[0].text
	switch {
	case wasGiven && len(f.path) > 0 && strings.Contains(first, "not allowed"):
		last := len(f.path) - 1
		return diag.Errorf(v.Pos(), "%s is not an input of the package", fact).Notef(diag.Pos{File: s.file}, "the inputs are listed").
			Hintf("remove it, or add it to the schema").Suggest(f.path[last].Key, s.fieldsAt(f.path[:last]))
	case wasGiven:
		return diag.Errorf(v.Pos(), "%s cannot be %s: %s", fact, v.Brief(), reason(f)).
			Notef(f.rule, "the rule is").Hintf("give a value that fits the rule")
	case strings.Contains(first, "required") || strings.Contains(first, "incomplete") || strings.Contains(first, "unresolved"):
		return diag.Errorf(f.rule, "the input %s has no value", f.path).Hintf("set the fact %s in a layer, or in the app's inputs", fact)
	}
	return diag.Errorf(f.rule, "the schema cannot work out the input %s: %s", f.path, reason(f)).
		Hintf("correct the inputs it is computed from, or set the fact %s", fact)
}

// reason puts CUE's complaints about a value in one clause. It leaves out the clash with a default, or with one of
// several choices, when a rule says more.
func reason(f *fault) string {
	var rules, types, choices []string
	for _, c := range f.complaints {
		switch {
		case c.wantedType != "":
			types = append(types, c.wantedType)
		case c.wanted != "":
			choices = append(choices, c.wanted)
		default:
			rules = append(rules, c.text)
		}
	}
	switch {
	case rules != nil:
		return strings.Join(rules, "; ")
	case choices != nil:
		slices.Sort(choices)
		return "it must be " + strings.Join(choices, " or ")
	}
	slices.Sort(types)
	return "it must be of type " + strings.Join(slices.Compact(types), " or ")
}

// complaint is one of CUE's errors. For a clash of values or types it also has the schema's side.
type complaint struct {
	text, wanted, wantedType string
}

func complaintOf(e cueerrors.Error, given value.Value) complaint {
	c := complaint{text: message(e)}
	_, args := e.Msg()
	if !strings.HasPrefix(c.text, "conflicting values") || len(args) != 2 && len(args) != 4 {
		return c
	}
	// CUE gives the two sides in no fixed order: the values, and then their types if those differ.
	sides, own := args[len(args)-2:], given.String()
	if len(args) == 4 {
		own = [...]string{"null", "bool", "int", "float", "string", "list", "struct"}[given.Kind()]
	}
	i := slices.IndexFunc(sides, func(side any) bool { return fmt.Sprint(side) == own })
	switch {
	case i < 0:
	case len(args) == 4:
		c.wantedType = fmt.Sprint(sides[1-i])
	default:
		c.wanted = fmt.Sprint(sides[1-i])
	}
	return c
}

func inputPath(selectors []string, given value.Value) value.Path {
	var path value.Path
	for _, selector := range selectors {
		if selector == definition && path == nil {
			continue
		}
		step := value.Key(selector)
		if key, err := strconv.Unquote(selector); err == nil {
			step = value.Key(key)
		} else if i, err := strconv.Atoi(selector); err == nil && given.Kind() != value.Map {
			step = value.Index(i)
		}
		path = append(path, step)
		given, _ = given.Step(step)
	}
	return path
}

// fieldsAt lists the fields that the schema names at path.
func (s *Schema) fieldsAt(path value.Path) []string {
	v := s.inputs
	for _, step := range path {
		selector := cue.Str(step.Key).Optional()
		if step.Kind == value.ByIndex {
			selector = cue.AnyIndex
		}
		v = v.LookupPath(cue.MakePath(selector))
	}
	var names []string
	for fields, err := v.Fields(cue.Optional(true)); err == nil && fields.Next(); {
		names = append(names, fields.Selector().Unquoted())
	}
	return names
}

func message(e cueerrors.Error) string {
	format, args := e.Msg()
	text := fmt.Sprintf(format, args...)
	whole := cueerrors.String(e)
	if text == "" {
		return whole
	}
	if _, cause, wraps := strings.Cut(whole, text+": "); wraps {
		return text + ": " + cause
	}
	return text
}

func (s *Schema) position(e cueerrors.Error) diag.Pos {
	for _, p := range cueerrors.Positions(e) {
		if at := s.pos(p); at.Line > 0 {
			return at
		}
	}
	return diag.Pos{File: s.file}
}
