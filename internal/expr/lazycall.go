package expr

import (
	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/inventory/value"
)

// The calls in this file evaluate less than all of their arguments.

func isRecoverable(err error) bool {
	for _, d := range diag.From(err) {
		if !d.Recoverable {
			return false
		}
	}
	return true
}

type try struct{ call }

func (t *try) eval(env *Env) (value.Value, error) { return env.forced(t) }

func (t *try) point(env *Env) (operand Operand, err error) {
	for _, arg := range t.args {
		if operand, err = env.point(arg); err == nil || !isRecoverable(err) {
			break
		}
	}
	return operand, err
}

type can struct{ call }

func (c *can) eval(env *Env) (value.Value, error) {
	operand, err := env.point(c.args[0])
	if err == nil {
		// A map is there whatever its values are, and evaluating them could be a needless cycle.
		_, _, err = env.shape(operand)
	}
	if err != nil && !isRecoverable(err) {
		return value.Value{}, err
	}
	return value.NewBool(err == nil).At(&c.at), nil
}

// lookup is lookup(map, key, default), which reads one key.
type lookup struct{ call }

func (l *lookup) eval(env *Env) (value.Value, error) {
	source, err := env.point(l.args[0])
	if err != nil {
		return value.Value{}, err
	}
	if kind, err := source.Kind(); err != nil || kind != value.Map {
		return l.evalWhole(env, source)
	}
	key, err := env.key(l.args[1])
	if err != nil {
		return value.Value{}, err
	}
	part, err := source.follow("", value.Path{value.Key(key)}, l.at.Pos)
	switch {
	case err == nil:
		return env.force(part)
	case isRecoverable(err):
		return l.args[2].eval(env)
	}
	return value.Value{}, err
}

// measure is keys() or length(), which read no values.
type measure struct{ call }

func (m *measure) eval(env *Env) (value.Value, error) {
	source, err := env.point(m.args[0])
	if err != nil {
		return value.Value{}, err
	}
	kind, steps, err := env.shape(source)
	switch {
	case err != nil:
		return value.Value{}, err
	case kind != value.Map && (kind != value.List || m.name == "keys"):
		return m.evalWhole(env, source)
	}
	result := value.NewInt(int64(len(steps)))
	if m.name == "keys" {
		keys := make([]string, len(steps))
		for i, step := range steps {
			keys[i] = step.Key
		}
		result = value.NewStrings(keys)
	}
	if env.Explaining && source.root != "" {
		env.uses = append(env.uses, value.Use{Root: m.name + "(" + source.path.From(source.root) + ")", Value: result})
	}
	return result.At(&m.at), nil
}

// evalWhole leaves the call to the library, given its first argument.
func (c *call) evalWhole(env *Env, first Operand) (value.Value, error) {
	v, err := env.force(first)
	if err != nil {
		return value.Value{}, err
	}
	return c.evalAfter(env, []value.Value{v})
}
