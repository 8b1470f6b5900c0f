package helm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"text/template"
)

const (
	// inlineName is the name of the text that is given to tpl.
	inlineName = "gotpl"
	maxNesting = 2000
	// maxInline bounds the parsed texts that an executor keeps, since values can make any number.
	maxInline = 1000
)

// errInner stands for the error of an included template, which is in run.failures.
var errInner = errors.New("an included template failed")

// executor runs the templates of a set, for one goroutine at a time. It shares their parse trees.
type executor struct {
	*run
	set       *templateSet
	templates *template.Template
	inline    map[string]*template.Template // by text
}

// run is the state of one pass over the templates.
type run struct {
	ctx   context.Context
	world *world
	file  *templateFile
	out   *lineWriter
	// entered holds the templates that include and tpl are running, outermost first.
	entered []*template.Template
	// failures has an error for each of those that failed, innermost first.
	failures []error
}

func newExecutor(set *templateSet, parsed *template.Template, r *run) (*executor, error) {
	own, err := parsed.Clone()
	if err != nil {
		return nil, err
	}
	e := &executor{run: r, set: set, templates: own, inline: map[string]*template.Template{}}
	own.Option("missingkey=zero").Funcs(e.functions())
	return e, nil
}

// functions returns those that need the executor.
func (e *executor) functions() template.FuncMap {
	all := template.FuncMap{"include": e.include, "tpl": e.tpl}
	maps.Copy(all, e.clockFunctions())
	maps.Copy(all, e.randomFunctions())
	return all
}

func (e *executor) include(name string, dot any) (string, error) {
	t := e.templates.Lookup(name)
	if t == nil {
		return "", undefinedError(name)
	}
	return e.enter(t, dot)
}

func (e *executor) tpl(text string, dot any) (string, error) {
	if strings.Contains(text, "{{") {
		t, err := e.parseInline(text)
		if err != nil {
			_, reason := cutSyntaxError(inlineName, err)
			return "", fmt.Errorf("the text is not a valid template: %s", reason)
		}
		if text, err = e.enter(t, dot); err != nil {
			return "", err
		}
	}
	return strings.ReplaceAll(text, noValue, ""), nil
}

func (e *executor) parseInline(text string) (t *template.Template, err error) {
	if t, ok := e.inline[text]; ok {
		return t, nil
	}
	owner := e
	// What the text defines must be seen only by the text itself.
	if strings.Contains(text, "define") || strings.Contains(text, "block") {
		if owner, err = newExecutor(e.set, e.templates, e.run); err != nil {
			return nil, err
		}
	}
	if t, err = owner.templates.New(inlineName).Parse(text); err != nil {
		return nil, err
	}
	if len(e.inline) >= maxInline {
		clear(e.inline)
	}
	e.inline[text] = t
	return t, nil
}

func (r *run) enter(t *template.Template, dot any) (string, error) {
	if err := r.ctx.Err(); err != nil {
		return "", err
	}
	if len(r.entered) >= maxNesting {
		return "", fmt.Errorf("templates include each other more than %d deep", maxNesting)
	}
	var out strings.Builder
	r.entered = append(r.entered, t)
	err := t.Execute(&out, dot)
	r.entered = r.entered[:len(r.entered)-1]
	if err != nil {
		r.failures = append(r.failures, err)
		return "", errInner
	}
	return out.String(), nil
}
