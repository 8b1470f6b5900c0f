// Package render turns a package, its inputs and a list of steps into the files of one variant.
package render

import (
	"path"
	"slices"
	"strings"

	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/internal/expr"
	"github.com/factmill/factmill/internal/memo"
	"github.com/factmill/factmill/internal/tree"
	"github.com/factmill/factmill/inventory/value"
	"github.com/factmill/factmill/render/internal/krm"
	"github.com/factmill/factmill/render/internal/schema"
)

const (
	packageFile = "package.hcl"
	schemaFile  = "inputs.cue"
)

// Library parses each package and manifest once, and shares it. The zero value is ready for concurrent use.
type Library struct {
	packages  memo.Map[string, *Package]
	manifests memo.Map[string, []*krm.Document]
	schemas   schema.Compiler
}

// Package is a directory of steps that makes files from inputs.
type Package struct {
	Dir                  string
	Description, Version string
	Requires, Provides   []string
	// RequiresAt is where Requires was written.
	RequiresAt diag.Pos

	steps  []*Step
	schema *schema.Schema // nil without inputs.cue
}

// Package loads the package in dir. Errors about the directory itself have no position.
func (l *Library) Package(files tree.Reader, dir string) (*Package, error) {
	return l.packages.Get(dir, func() (*Package, error) { return l.load(files, dir) })
}

func (l *Library) load(files tree.Reader, dir string) (*Package, error) {
	switch kind, err := files.Kind(dir); {
	case err != nil:
		return nil, err
	case kind == tree.Absent:
		return nil, files.Missing(dir, tree.RelativeHint)
	case kind == tree.File:
		return nil, diag.Errorf(diag.Pos{}, "a package is a directory, but %s is a file", dir).Hintf("name the directory it is in")
	}
	files = files.Confined(dir)
	p := &Package{Dir: dir}
	var problems diag.List
	if file, data, err := readIfPresent(files, dir, packageFile); err != nil {
		problems.Add(err)
	} else if file != "" {
		problems.Add(p.parse(file, data))
	} else {
		problems.Add(p.usePlainManifests(files))
	}
	file, data, err := readIfPresent(files, dir, schemaFile)
	if err == nil && file != "" {
		p.schema, err = l.schemas.Compile(file, data)
	}
	problems.Add(err)
	return p, problems.Err()
}

// readIfPresent returns an empty file name if there is no such file.
func readIfPresent(files tree.Reader, dir, name string) (file string, data []byte, err error) {
	file = path.Join(dir, name)
	if kind, err := files.Kind(file); err != nil || kind == tree.Absent {
		return "", nil, err
	}
	data, err = files.Read(file)
	return file, data, err
}

func (p *Package) parse(name string, data []byte) error {
	file, err := expr.ParseFile(name, data)
	if err != nil {
		return err
	}
	top := file.Top(packageFile)
	blocks := top.Expect(expr.Shape{Optional: []string{"description", "version", "requires", "provides"}, Blocks: []string{"step"}})
	p.Description, p.Version = top.FixedText("description"), top.FixedText("version")
	p.Requires, p.Provides = top.FixedTexts("requires"), top.FixedTexts("provides")
	if syntax := top.Syntax("requires"); syntax != nil {
		p.RequiresAt = expr.Pos(syntax.Range())
	}
	for _, block := range blocks {
		p.steps = append(p.steps, ParseStep(block))
	}
	return file.Problems.Err()
}

func (p *Package) usePlainManifests(files tree.Reader) error {
	all, err := files.Glob(p.Dir)
	if err != nil {
		return err
	}
	for _, name := range []string{"Kptfile", "kustomization.yaml", "kustomization.yml", "Kustomization", "Chart.yaml"} {
		if slices.Contains(all, path.Join(p.Dir, name)) {
			return diag.Errorf(diag.Pos{}, "%s has a %s, and this version of factmill cannot run one", p.Dir, name).
				Hintf(`add a package.hcl whose step "files" names the manifests`)
		}
	}
	if !slices.ContainsFunc(all, isManifest) {
		return diag.Errorf(diag.Pos{}, "%s has neither a package.hcl nor any manifest", p.Dir).Hintf("add one, or correct the path")
	}
	p.steps = []*Step{allManifests(p.Dir)}
	return nil
}

func isManifest(file string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(file)))
}

// Inputs checks the facts under apps.APP against the package's schema, and fills in its defaults.
// Errors about an input that is missing have no position.
func (p *Package) Inputs(app string, given value.Value) (value.Value, error) {
	if p.schema == nil {
		return given, nil
	}
	return p.schema.Apply(app, given)
}

func (l *Library) manifestsIn(files tree.Reader, file string) ([]*krm.Document, error) {
	data, err := files.Read(file)
	if err != nil {
		return nil, err
	}
	return l.manifests.Get(file, func() ([]*krm.Document, error) { return krm.Parse(file, data) })
}
