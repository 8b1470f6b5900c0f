package engine

import (
	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/internal/explain"
	"github.com/factmill/factmill/inventory"
	"github.com/factmill/factmill/inventory/value"
)

// explaining loads the facts of the one target that a selection names.
func (e *Engine) explaining(s Selection) (*inventory.Facts, error) {
	targets, err := e.selectTargets(s, nil)
	if err != nil {
		return nil, err
	}
	if len(targets) != 1 {
		var names []string
		for _, target := range targets {
			names = append(names, target.Name)
		}
		return nil, UsageError{diag.Errorf(diag.Pos{}, "explain needs one target, but the selection has %d", len(targets)).
			Hintf("name one with -t: %s", diag.Enumerate(names, 12))}
	}
	return e.inventory.Explaining(targets[0])
}

// UsageError is a command line that cannot be carried out.
type UsageError struct{ Err error }

func (u UsageError) Error() string { return u.Err.Error() }
func (u UsageError) Unwrap() error { return u.Err }

// ExplainFact says how a fact came to be on one target. A fact that fails is explained as far as it can be,
// and its error is reported.
func (e *Engine) ExplainFact(s Selection, path value.Path) (*explain.Fact, error) {
	facts, err := e.explaining(s)
	if err != nil {
		return nil, err
	}
	defer e.reportWarnings(facts)
	fact, err := explain.OfFact(facts, path)
	e.Report.Add(diag.Subject{Target: facts.Target.Name}, err)
	return fact, nil
}

// ExplainField says how a field of a rendered resource came to be. It returns nil if the variant fails.
func (e *Engine) ExplainField(s Selection, app, resource string, field value.Path) (*explain.Field, error) {
	facts, err := e.explaining(s)
	if err != nil {
		return nil, err
	}
	defer e.reportWarnings(facts)
	explained, err := explainField(e.planFor(facts), app, resource, field)
	e.Report.Add(diag.Subject{Target: facts.Target.Name, App: app}, err)
	return explained, nil
}

func explainField(p *plan, app, resource string, field value.Path) (*explain.Field, error) {
	v, err := p.variant(app)
	if err != nil {
		return nil, err
	}
	result, err := v.render()
	if err != nil {
		return nil, err
	}
	final, writes, err := result.History(resource, field)
	if err != nil {
		return nil, err
	}
	return explain.OfField(p.facts, app, resource, field, final, writes), nil
}
