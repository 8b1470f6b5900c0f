package starlark

import (
	"fmt"
	"strings"

	"go.starlark.net/starlark"
	oldyaml "go.yaml.in/yaml/v2"
	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/internal/codec"
	"github.com/factmill/factmill/internal/diag"
)

// yamlFunctions reads YAML 1.1, and writes with the library that kpt's function uses, so that the text is the same.
func yamlFunctions() map[string]function {
	return map[string]function{"loads": loadYAML, "dumps": dumpYAML}
}

func loadYAML(_ *run, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var source string
	if err := starlark.UnpackArgs("loads", args, kwargs, "source", &source); err != nil {
		return nil, err
	}
	documents, err := codec.ParseYAML("the text", []byte(source))
	if err != nil {
		d := diag.From(err)[0]
		return nil, diag.Errorf(diag.Pos{}, "yaml.loads: on line %d of the text: %s", d.At.Line, d.Summary).Hintf("%s", d.Hint)
	}
	if len(documents) == 0 {
		return starlark.None, nil
	}
	return convert(documents[0], oldScalarOf, func(starlark.Value, *yaml.Node) {}), nil
}

func oldScalarOf(n *yaml.Node) starlark.Value {
	if n.Style == 0 {
		switch n.Value {
		case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON":
			return starlark.True
		case "n", "N", "no", "No", "NO", "off", "Off", "OFF":
			return starlark.False
		}
	}
	return scalarOf(n)
}

func dumpYAML(_ *run, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	if len(args) == 0 || len(kwargs) > 0 {
		return nil, diag.Errorf(diag.Pos{}, "yaml.dumps takes one value for each document").Hintf("write yaml.dumps(value)")
	}
	documents := make([]string, len(args))
	for i, v := range args {
		data, err := plainData(v, 0)
		if err != nil {
			return nil, err
		}
		text, err := oldyaml.Marshal(data)
		if err != nil {
			return nil, err
		}
		documents[i] = string(text)
	}
	return starlark.String(strings.Join(documents, "---\n")), nil
}

// plainData returns v in the types that the YAML library writes.
func plainData(v starlark.Value, depth int) (data any, err error) {
	if depth > maxNesting {
		return nil, tooDeep()
	}
	switch v := v.(type) {
	case starlark.NoneType:
		return nil, nil
	case starlark.Bool:
		return bool(v), nil
	case starlark.Float:
		return float64(v), nil
	case starlark.String:
		return string(v), nil
	case starlark.Int:
		if n, ok := v.Int64(); ok {
			return n, nil
		}
		if n, ok := v.Uint64(); ok {
			return n, nil
		}
		return nil, diag.Errorf(diag.Pos{}, "yaml.dumps cannot write an integer of more than 64 bits").Hintf("use json.encode, or make it a string")
	case starlark.IterableMapping:
		return plainMap(v, depth)
	case *starlark.List, starlark.Tuple:
		items := make([]any, starlark.Len(v))
		for i := 0; i < len(items) && err == nil; i++ {
			items[i], err = plainData(v.(starlark.Indexable).Index(i), depth+1)
		}
		return items, err
	}
	return nil, fmt.Errorf("yaml.dumps cannot write %s", describe(v))
}

func plainMap(m starlark.IterableMapping, depth int) (map[any]any, error) {
	entries := map[any]any{}
	for _, entry := range m.Items() {
		if _, ok := keyText(entry[0]); !ok {
			return nil, fmt.Errorf("yaml.dumps cannot write %s as a key", describe(entry[0]))
		}
		key, err := plainData(entry[0], depth)
		if err == nil {
			entries[key], err = plainData(entry[1], depth+1)
		}
		if err != nil {
			return nil, err
		}
	}
	return entries, nil
}
