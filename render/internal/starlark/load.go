package starlark

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"go.starlark.net/lib/json"
	"go.starlark.net/lib/math"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/factmill/factmill/internal/diag"
)

// modules holds the built-in modules, under the paths that kpt's function has for them.
var modules = sync.OnceValue(func() map[string]starlark.Value {
	return map[string]starlark.Value{
		"encoding/base64.star": newModule("base64", base64Functions()),
		"encoding/csv.star":    newModule("csv", csvFunctions()),
		"encoding/json.star":   json.Module,
		"encoding/yaml.star":   newModule("yaml", yamlFunctions()),
		"hash.star":            newModule("hash", hashFunctions()),
		"krmfn.star":           newModule("krmfn", krmFunctions()),
		"math.star":            math.Module,
		"re.star":              newModule("re", reFunctions()),
	}
})

func moduleNames() []string { return slices.Sorted(maps.Keys(modules())) }

// symbolOf returns the one name that a built-in module defines.
func symbolOf(module string) string { return strings.TrimSuffix(path.Base(module), ".star") }

func newModule(name string, functions map[string]function) *starlarkstruct.Module {
	module := &starlarkstruct.Module{Name: name, Members: starlark.StringDict{}}
	for member, f := range functions {
		module.Members[member] = newBuiltin(name+"."+member, f)
	}
	return module
}

// refusal returns the error for a module of kpt's that is left out here, or nil.
func refusal(module string) error {
	d := diag.Errorf(diag.Pos{}, "the module %s is not available", module)
	switch module {
	case "http.star":
		return d.Hintf("rendering never uses the network: fetch the data with a data block, and read it as a fact")
	case "time.star":
		return d.Hintf("rendering never reads the clock: give the time as a fact")
	case "html.star", "bsoup.star", "geo.star", "xlsx.star", "zipfile.star", "compress/gzip.star":
		return d.Hintf("the built-in modules are %s", strings.Join(moduleNames(), ", "))
	}
	return nil
}

func (r *run) load(thread *starlark.Thread, name string) (starlark.StringDict, error) {
	if module := modules()[name]; module != nil {
		return starlark.StringDict{symbolOf(name): module}, nil
	}
	p, err := r.find(thread.CallFrame(0).Pos.Filename(), name)
	if err != nil {
		r.abort(r.located(err, thread.CallStack()))
		return nil, err
	}
	if globals := r.modules[p.file]; globals != nil {
		return globals, nil
	}
	if r.modules == nil {
		r.modules = map[string]starlark.StringDict{}
	}
	// Each run executes the file anew, since it may read facts.
	r.modules[p.file] = nil
	r.modules[p.file], err = r.execute(p)
	r.abort(err)
	return r.modules[p.file], err
}

// find returns the file that a load statement in the file from names.
func (r *run) find(from, name string) (*Program, error) {
	if err := refusal(name); err != nil {
		return nil, err
	}
	var p *Program
	var err error = diag.Errorf(diag.Pos{}, "there is no module %s", name).Suggest(name, moduleNames())
	if r.Project != nil {
		p, err = r.Project.Load(from, name)
	}
	if err != nil {
		if module := "encoding/" + symbolOf(name) + ".star"; modules()[module] != nil {
			err = diag.Amend(err, func(d *diag.Diagnostic) { d.Hint = "the built-in module is called " + module })
		}
		return nil, err
	}
	if globals, started := r.modules[p.file]; started && globals == nil || p.file == r.Program.file {
		return nil, diag.Errorf(diag.Pos{}, "%s is loaded by a file that it loads", p.file).Hintf("move what both need to a third file")
	}
	return p, nil
}
