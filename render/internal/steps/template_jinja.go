package steps

import (
	"path"

	"github.com/factmill/factmill/internal/codec"
	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/internal/jinja"
	"github.com/factmill/factmill/internal/tree"
	"github.com/factmill/factmill/render/internal/shared"
)

// renderJinja renders the template in file, which is relative to the project.
func renderJinja(call *Call, file string, variables templateVariables) (jinja.Output, error) {
	stepDir, err := call.Host.Path(".")
	if err != nil {
		return jinja.Output{}, err
	}
	loader := jinjaLoader{call.Host, path.Dir(file), stepDir}
	template, err := loader.parse(file)
	if err != nil {
		return jinja.Output{}, err
	}
	return template.Render(jinja.Options{Variables: variables, Load: loader.load, Missing: loader.missing})
}

type jinjaLoader struct {
	host                 Host
	templateDir, stepDir string
}

// jinjaTemplate is the key under which a parsed file is shared.
type jinjaTemplate string

func (l jinjaLoader) parse(file string) (*jinja.Template, error) {
	return shared.Load(l.host.Shared(), l.host.Env().Files, jinjaTemplate(file), func(files tree.Reader) (*jinja.Template, error) {
		data, err := files.Read(file)
		if err == nil {
			data, err = codec.Text(file, data)
		}
		if err != nil {
			return nil, err
		}
		return jinja.ParseFile(file, string(data), jinja.Syntax{KeepTrailingNewline: true})
	})
}

// load looks beside the file that holds the tag, then beside the template being rendered, then beside the step.
func (l jinjaLoader) load(name, from string) (*jinja.Template, error) {
	for _, dir := range []string{path.Dir(from), l.templateDir, l.stepDir} {
		file, err := tree.Join(dir, name)
		if err != nil {
			return nil, err
		}
		kind, err := l.host.Env().Files.Kind(file)
		if err != nil && dir == path.Dir(from) {
			return nil, err // from a later directory, a name with .. may well lead out of the package
		}
		if err == nil && kind == tree.File {
			return l.parse(file)
		}
	}
	return nil, nil
}

func (l jinjaLoader) missing(name, from string) error {
	const remedy = "a name is relative to the template, or to the file that holds the step"
	hint := remedy
	for _, dir := range []string{path.Dir(from), l.templateDir, l.stepDir} {
		if hint == remedy {
			hint = l.host.Env().Files.Missing(path.Join(dir, name), remedy).Hint
		}
	}
	return diag.Errorf(diag.Pos{}, "there is no template %q", name).Hintf("%s", hint)
}
