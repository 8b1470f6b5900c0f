package gotemplate

import (
	"encoding/json"
	"math/big"
	"reflect"
	"strings"
	"text/template/parse"

	"github.com/factmill/factmill/internal/diag"
)

func (f *frame) pipeline(pipe *parse.PipeNode, dot any) (result any, err error) {
	if pipe == nil {
		return nil, nil
	}
	var piped []any
	for i, command := range pipe.Cmds {
		if result, err = f.command(command.Args[0], command.Args[1:], piped, dot); err != nil {
			return nil, err
		}
		if i+1 == len(pipe.Cmds) || !isRequired(pipe.Cmds[i+1].Args[0]) {
			if err := f.defined(result, command.Args[0]); err != nil {
				return nil, err
			}
		}
		if i+1 < len(pipe.Cmds) {
			piped = append(piped[:0], result)
		}
	}
	for _, name := range pipe.Decl {
		if !pipe.IsAssign {
			f.variables = append(f.variables, variable{name.Ident[0], result})
		} else if !f.assign(name.Ident[0], result) {
			return nil, f.undeclared(name)
		}
	}
	return result, nil
}

func (f *frame) undeclared(n *parse.VariableNode) error {
	return diag.Errorf(f.file.pos(n), "there is no variable %s", n.Ident[0]).Hintf("declare it with := first")
}

// isRequired picks out the one function that is handed a field that is not there, so that it can give its message.
func isRequired(n parse.Node) bool {
	name, ok := n.(*parse.IdentifierNode)
	return ok && name.Ident == "required"
}

func (f *frame) defined(v any, n parse.Node) error {
	if m, ok := v.(missing); ok && !m.testable {
		return f.locate(m.err(), n)
	}
	return nil
}

// command evaluates a word with its arguments. piped holds the result of the command before it, if there is one.
func (f *frame) command(word parse.Node, args []parse.Node, piped []any, dot any) (result any, err error) {
	var fields []string
	switch n := word.(type) {
	case *parse.IdentifierNode:
		result, err = f.callFunction(n, args, piped, dot)
		return result, f.locate(err, n)
	case *parse.FieldNode:
		result, fields = dot, n.Ident
	case *parse.ChainNode:
		result, err = f.command(n.Node, nil, nil, dot)
		fields = n.Field
	case *parse.VariableNode:
		found := f.find(n.Ident[0])
		if found == nil {
			return nil, f.undeclared(n)
		}
		result, fields = found.value, n.Ident[1:]
	case *parse.PipeNode:
		result, err = f.pipeline(n, dot)
	case *parse.DotNode:
		result = dot
	case *parse.BoolNode:
		result = n.True
	case *parse.StringNode:
		result = n.Text
	case *parse.NumberNode:
		result, err = number(n)
	}
	for i := 0; err == nil && i < len(fields); i++ {
		method := methodOf(result, fields[i])
		switch {
		case method == nil:
			result, err = fieldOf(result, fields[i])
		case i+1 < len(fields):
			result, err = method.apply(f.run, nil)
		default:
			var values []any
			if values, err = f.arguments(word, args, piped, dot); err == nil {
				result, err = method.apply(f.run, values)
			}
			args, piped = nil, nil
		}
	}
	if err == nil && len(args)+len(piped) > 0 {
		err = diag.Errorf(diag.Pos{}, "%s is no function, so it takes no arguments", word).Hintf("a function's name comes first, or after a |")
	}
	return result, f.locate(err, word)
}

func number(n *parse.NumberNode) (any, error) {
	digits := strings.ToLower(strings.TrimLeft(n.Text, "+-"))
	isHex := strings.HasPrefix(digits, "0x")
	switch {
	case n.IsComplex:
		return nil, diag.Errorf(diag.Pos{}, "%s is a complex number", n.Text).Hintf("write it in quotes")
	case digits[0] != '\'' && (strings.ContainsAny(digits, ".p") || !isHex && strings.Contains(digits, "e")):
		return n.Float64, nil
	case n.IsInt:
		return integer(big.NewInt(n.Int64)), nil
	}
	return integer(new(big.Int).SetUint64(n.Uint64)), nil
}

// integer returns n as an int or, if it is too large, as its digits.
func integer(n *big.Int) any {
	if small := int(n.Int64()); n.IsInt64() && int64(small) == n.Int64() {
		return small
	}
	return json.Number(n.String())
}

func (f *frame) argument(callee, n parse.Node, dot any) (any, error) {
	v, err := f.command(n, nil, nil, dot)
	if err == nil && !isRequired(callee) {
		err = f.defined(v, n)
	}
	return v, err
}

func (f *frame) arguments(callee parse.Node, args []parse.Node, piped []any, dot any) ([]any, error) {
	values := make([]any, len(args), len(args)+len(piped))
	for i, n := range args {
		var err error
		if values[i], err = f.argument(callee, n, dot); err != nil {
			return nil, err
		}
	}
	return append(values, piped...), nil
}

func (f *frame) callFunction(name *parse.IdentifierNode, args []parse.Node, piped []any, dot any) (any, error) {
	if len(args) > 0 && (name.Ident == "and" || name.Ident == "or") {
		return f.shortCircuit(name, args, piped, dot)
	}
	values, err := f.arguments(name, args, piped, dot)
	if err != nil {
		return nil, err
	}
	return f.file.functions[name.Ident].apply(f.run, values)
}

func (f *frame) shortCircuit(name *parse.IdentifierNode, args []parse.Node, piped []any, dot any) (v any, err error) {
	for _, n := range args {
		if v, err = f.argument(name, n, dot); err != nil {
			return nil, err
		}
		if holds, err := truth(v); err != nil || holds == (name.Ident == "or") {
			return v, err
		}
	}
	if len(piped) > 0 {
		return piped[0], nil
	}
	return v, nil
}

// methodOf finds a method of a value that a function made, such as Major of a semver.
func methodOf(receiver any, name string) *function {
	switch receiver.(type) {
	case nil, *lazy, map[string]any, missing, json.Number:
		return nil
	}
	if method := reflect.ValueOf(receiver).MethodByName(name); method.IsValid() && method.Type().NumOut() > 0 {
		return library(name, method.Interface())
	}
	return nil
}

func fieldOf(receiver any, name string) (any, error) {
	if m, ok := receiver.(missing); ok {
		m.testable = false
		return m, nil
	}
	if kindOf(receiver) == reflect.Struct {
		if field := reflect.ValueOf(receiver).FieldByName(name); field.IsValid() && field.CanInterface() {
			return field.Interface(), nil
		}
	}
	part, found, err := partOf(receiver, name)
	if err == nil && !found {
		return missing{in: receiver, key: name}, nil
	}
	return part, err
}
