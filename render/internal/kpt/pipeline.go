package kpt

import (
	"errors"
	"path"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/internal/tree"
	"github.com/factmill/factmill/render/internal/krm"
	"github.com/factmill/factmill/render/internal/krmfn"
)

// run is one rendering of a package.
type run struct {
	*Package
	outside Outside
	// items are the package's, as the steps so far have left them.
	items  []item
	lastID int
	// pipelines holds the steps of parts whose Kptfile a variant has changed.
	pipelines map[*part][]*step
	reports   []Report
	// usedOutside is set once the result depends on more than the package and the settings.
	usedOutside bool

	// These are set only for a variant.
	setters *yaml.Node // what overrides the data of apply-setters
	crds    func() ([]*krm.Resource, error)
	trace   *tracer
}

// Report says how one step went.
type Report struct {
	Part    string // the package whose pipeline it is in, below the root
	Title   string
	Results []krmfn.Result
	Err     error

	step *step
}

func (p *Package) newRun(outside Outside) *run {
	return &run{Package: p, outside: outside, items: slices.Clone(p.items), lastID: len(p.items)}
}

func (r *run) stepsOf(pt *part) []*step {
	if steps, changed := r.pipelines[pt]; changed {
		return steps
	}
	return pt.steps
}

// render runs every pipeline, and stops at the first step that fails.
func (r *run) render() error {
	for _, pt := range r.order {
		for _, s := range r.stepsOf(pt) {
			results, err := r.apply(pt, s)
			r.reports = append(r.reports, Report{Part: pt.dir, Title: s.title(), Results: results, Err: err, step: s})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// apply runs one step on the items of a part and of the parts below it.
func (r *run) apply(pt *part, s *step) ([]krmfn.Result, error) {
	function, err := r.function(pt, s)
	if err != nil {
		return nil, err
	}
	config, err := r.config(pt, s)
	if err != nil {
		return nil, err
	}
	if s.function == applySetters {
		config = withSetters(config, r.setters)
	}
	return r.call(pt, s, function, config, func(it item) bool { return tree.Within(it.part, pt.dir) && s.sees(it.root) })
}

// call runs a function on the items that takes picks, and puts what a mutator returns in their place.
func (r *run) call(pt *part, s *step, f function, config *yaml.Node, takes func(item) bool) ([]krmfn.Result, error) {
	sent := make([]item, 0, len(r.items))
	for _, it := range r.items {
		if takes(it) {
			sent = append(sent, it)
		}
	}
	out, err := f.run(krmfn.Input{Items: rootsOf(sent), Config: config, FileOf: r.filesOf(pt, s, config, sent)})
	if s.validator && (err == nil || errors.Is(err, krmfn.ErrNoOutput)) {
		return out.Results, nil
	}
	if err != nil {
		return out.Results, r.failure(s, out.Results, err)
	}
	reply := reply{run: r, part: pt, step: s, sent: sent, claimed: make([]bool, len(sent)), losesForm: f.losesForm, config: config}
	returned, err := reply.read(out.Items)
	if err != nil {
		return out.Results, err
	}
	items := replaced(r.items, sent, returned, pt, len(s.selectors)+len(s.exclude) > 0)
	if reply.moved {
		if err := checkPlaces(items, s); err != nil {
			return out.Results, err
		}
	}
	r.items = items
	return out.Results, nil
}

// filesOf tells a function which file its config, or an item that it was sent, was written in.
func (r *run) filesOf(pt *part, s *step, config *yaml.Node, sent []item) func(*yaml.Node) string {
	return func(root *yaml.Node) string {
		if root == config && s.configPath == "" {
			return pt.kptfile.At.File
		}
		if root == config {
			return path.Join(r.dir, pt.dir, s.configPath)
		}
		for _, it := range sent {
			if it.origin.document != nil && krm.Text(annotationsOf(it.root), krmfn.IDKey) == krm.Text(annotationsOf(root), krmfn.IDKey) {
				return it.origin.at.File
			}
		}
		return ""
	}
}

// config returns a step's functionConfig as earlier steps have left it, or nil.
func (r *run) config(pt *part, s *step) (*yaml.Node, error) {
	if s.configPath == "" {
		return s.configMap, nil
	}
	var found []*yaml.Node
	for _, it := range r.items {
		if it.part == pt.dir && it.path == s.configPath {
			found = append(found, it.bare())
		}
	}
	switch written := pt.configs[s.configPath]; {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return nil, s.notOneConfig(len(found))
	case written != nil:
		return written.Root, nil
	}
	return nil, diag.Errorf(s.configAt, "the package has no file %s", path.Join(pt.dir, s.configPath)).Hintf("add it, or correct the configPath")
}

// replaced returns all with returned in the place of sent. Unless inPlace is set, the function decides the order.
func replaced(all, sent, returned []item, pt *part, inPlace bool) []item {
	if len(sent) == len(all) && !inPlace {
		return returned
	}
	wasSent, successors := make(map[int]bool, len(sent)), map[int]item{}
	for _, it := range sent {
		wasSent[it.id] = true
	}
	var appended []item
	for _, it := range returned {
		if inPlace && wasSent[it.id] {
			successors[it.id] = it
		} else {
			appended = append(appended, it)
		}
	}
	items, end := make([]item, 0, len(all)+len(appended)), -1
	for _, it := range all {
		if successor, ok := successors[it.id]; ok {
			items = append(items, successor)
		} else if !wasSent[it.id] {
			items = append(items, it)
		}
		if tree.Within(it.part, pt.dir) {
			end = len(items)
		}
	}
	if end < 0 {
		end = len(items)
	}
	return slices.Insert(items, end, appended...)
}

func checkPlaces(items []item, s *step) error {
	taken := make(map[place]item, len(items))
	for _, it := range items {
		key := place{path: it.file(), index: it.index}
		if other, clash := taken[key]; clash {
			return diag.Errorf(s.at, "%s put both %s and %s at index %d of %s", s.title(), identity(other.root), identity(it.root), it.index, key.path).
				Hintf("give each resource its own %s or index; a function that adds resources must replace those it added before", krmfn.PathKey)
		}
		taken[key] = it
	}
	return nil
}
