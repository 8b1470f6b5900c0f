package starlark

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/render/internal/krm"
)

const maxCallers = 4

// place returns the place in the project of a place in a script, and whether that is the very line.
func (r *run) place(at syntax.Position) (diag.Pos, bool) {
	if at.Filename() != Inline {
		return diag.Pos{File: at.Filename(), Line: int(at.Line), Column: int(at.Col)}, true
	}
	if first := r.FirstLine(); first > 0 {
		return diag.Pos{File: r.At.File, Line: first + max(int(at.Line), 1) - 1}, true
	}
	return r.At, false
}

// placed returns d at a place in a script. It quotes the line if the project's files cannot show it.
func (r *run) placed(d *diag.Diagnostic, at syntax.Position) *diag.Diagnostic {
	place, exact := r.place(at)
	changed := *d
	changed.At = place
	if lines := strings.Split(r.Program.source, "\n"); !exact && at.Line > 0 && int(at.Line) <= len(lines) {
		return changed.Notef(diag.Pos{}, "on line %d of the script: %s", at.Line, strings.TrimSpace(lines[at.Line-1]))
	}
	return &changed
}

func (r *run) compileError(err error) error {
	const hint = "Starlark is like Python, but without classes, imports, exceptions and f-strings"
	var problems diag.List
	if list, ok := errors.AsType[resolve.ErrorList](err); ok {
		for _, e := range list {
			problems.Add(r.placed(diag.Errorf(diag.Pos{}, "%s", e.Msg).Hintf(hint), e.Pos))
		}
		return problems
	}
	if e, ok := errors.AsType[syntax.Error](err); ok {
		return r.placed(diag.Errorf(diag.Pos{}, "syntax error: %s", e.Msg).Hintf(hint), e.Pos)
	}
	return diag.Locate(err, r.At)
}

func (r *run) undefined(id *syntax.Ident, in *Program) error {
	d := diag.Errorf(diag.Pos{}, "the name %q is not defined", id.Name)
	given := []string{contextName}
	if r.Project != nil {
		given = slices.Concat(given, []string{resourcesName}, r.Project.VariableNames())
	}
	d = d.Hintf("define it; the script is given %s", strings.Join(given, ", "))
	if nearest, ok := diag.Nearest(id.Name, slices.Concat(in.own, given, starlark.Universe.Keys())); ok {
		d = d.Hintf("did you mean %q?", nearest)
	}
	for _, path := range moduleNames() {
		if symbolOf(path) == id.Name {
			d = d.Hintf("start the script with load(%q, %q)", path, id.Name)
		}
	}
	if d = r.placed(d, id.NamePos); d.At.Column > 0 && in.file != Inline {
		d.At.Width = len(id.Name)
	}
	return d
}

func (r *run) runError(err error) error {
	failure, ok := errors.AsType[*starlark.EvalError](err)
	if !ok {
		return diag.Locate(err, r.At)
	}
	if missing, ok := errors.AsType[missingKey](err); ok {
		err = missing.diagnostic()
	} else if _, ok := errors.AsType[*diag.Diagnostic](err); !ok {
		err = r.reworded(failure.Msg)
	}
	return r.located(err, failure.CallStack)
}

// reworded makes a diagnostic of one of the interpreter's messages.
func (r *run) reworded(message string) *diag.Diagnostic {
	if text, ok := strings.CutPrefix(message, "fail: "); ok {
		return diag.Errorf(diag.Pos{}, "the script failed: %s", text).Hintf("change what the script checks")
	}
	d := diag.Errorf(diag.Pos{}, "%s", message).Hintf("correct the script, or what it is given")
	if strings.Contains(message, "frozen list") {
		return d.Hintf("facts and inputs cannot be changed; change a copy made with list(…)")
	}
	quoted, missing := strings.CutSuffix(strings.TrimPrefix(message, "key "), " not in dict")
	key, err := strconv.Unquote(quoted)
	if !missing || err != nil {
		return d
	}
	keys := keysBelow(nil, slices.Concat(r.Items, []*yaml.Node{r.Config}))
	if nearest, ok := diag.Nearest(key, keys); ok && !slices.Contains(keys, key) {
		return d.Hintf("did you mean %q?", nearest)
	}
	return d.Hintf("if it may be missing, write .get(%s, default) or .setdefault(%[1]s, default)", quoted)
}

func keysBelow(keys []string, nodes []*yaml.Node) []string {
	for _, n := range nodes {
		keys = keysBelow(append(keys, krm.Keys(n)...), n.Content)
	}
	return keys
}

// located puts err at the innermost line of the scripts, with notes for the calls that led there and what was printed.
func (r *run) located(err error, stack starlark.CallStack) error {
	var places []syntax.Position
	for _, frame := range slices.Backward(stack) {
		onItsLine := func(at syntax.Position) bool {
			return at.Line == frame.Pos.Line && at.Filename() == frame.Pos.Filename()
		}
		if frame.Pos.Line > 0 && len(places) <= maxCallers && !slices.ContainsFunc(places, onItsLine) {
			places = append(places, frame.Pos)
		}
	}
	if len(places) == 0 {
		return diag.Locate(err, r.At)
	}
	return diag.Amend(err, func(d *diag.Diagnostic) {
		if d.At.File == "" {
			*d = *r.placed(d, places[0])
		}
		for _, caller := range places[1:] {
			if at, exact := r.place(caller); exact {
				*d = *d.Notef(at, "called")
			} else {
				*d = *d.Notef(diag.Pos{}, "called on line %d of the script", caller.Line)
			}
		}
		for _, line := range r.printed {
			*d = *d.Notef(diag.Pos{}, "printed: %s", line.Text)
		}
	})
}
