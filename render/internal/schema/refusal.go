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
	path     value.Path
	messages []string
	rule     diag.Pos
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
		if text := message(e); !strings.Contains(text, "empty disjunction") && !slices.Contains(f.messages, text) {
			f.messages = append(f.messages, text)
		}
		if f.rule.Line == 0 {
			f.rule = s.position(e)
		}
	}
	var problems diag.List
	for _, f := range faults {
		if len(f.messages) > 0 {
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
	first := f.messages[0]
	switch {
	case wasGiven && len(f.path) > 0 && strings.Contains(first, "not allowed"):
		last := len(f.path) - 1
		return diag.Errorf(v.Pos(), "%s is not an input of the package", fact).Notef(diag.Pos{File: s.file}, "the inputs are listed").
			Hintf("remove it, or add it to the schema").Suggest(f.path[last].Key, s.fieldsAt(f.path[:last]))
	case wasGiven:
		return diag.Errorf(v.Pos(), "%s cannot be %s: %s", fact, v.Brief(), reason(f.messages)).
			Notef(f.rule, "the rule is").Hintf("give a value that fits the rule")
	case strings.Contains(first, "required") || strings.Contains(first, "incomplete") || strings.Contains(first, "unresolved"):
		return diag.Errorf(f.rule, "the input %s has no value", f.path).Hintf("set the fact %s in a layer, or in the app's inputs", fact)
	}
	return diag.Errorf(f.rule, "the schema cannot work out the input %s: %s", f.path, reason(f.messages)).
		Hintf("correct the inputs it is computed from, or set the fact %s", fact)
}

// reason leaves out the clash with a default, or with one of several choices, when a rule says more.
func reason(messages []string) string {
	rules := slices.DeleteFunc(slices.Clone(messages), func(m string) bool { return strings.HasPrefix(m, "conflicting values") })
	switch {
	case len(rules) > 0:
		return strings.Join(rules, "; ")
	case len(messages) > 1:
		return "it fits none of the rule's choices"
	}
	return messages[0]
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
	if whole := cueerrors.String(e); text == "" || strings.Contains(whole, text+": ") {
		return whole[strings.Index(whole, text):]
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
