package kpt

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/internal/codec"
	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/internal/tree"
	"github.com/factmill/factmill/render/internal/kptfn"
	"github.com/factmill/factmill/render/internal/krm"
	"github.com/factmill/factmill/render/internal/krmfn"
	"github.com/factmill/factmill/render/internal/kube"
)

const (
	kptfileName    = "Kptfile"
	kptfileVersion = "kpt.dev/v1"
	catalogPrefix  = "ghcr.io/kptdev/krm-functions-catalog/"
)

// step is one entry of a Kptfile's pipeline.
type step struct {
	at        diag.Pos
	validator bool
	name      string
	// A step has an image or a command line.
	image, exec string
	function    string // the image's bare name
	command     []string

	configPath         string
	configAt           diag.Pos
	configMap          *yaml.Node // as the function gets it
	selectors, exclude []*yaml.Node
}

// readKptfile returns the one document of a Kptfile, once its fields are known to be right.
func readKptfile(files tree.Reader, file string) (*krm.Document, []byte, error) {
	data, err := files.Read(file)
	if err != nil {
		return nil, nil, err
	}
	roots, err := codec.ParseYAML(file, data)
	if err != nil {
		return nil, nil, err
	}
	if len(roots) != 1 {
		return nil, nil, diag.Errorf(diag.Pos{File: file}, "a Kptfile holds one document, but this has %d", len(roots)).
			Hintf("write one map with apiVersion: %s, kind: Kptfile and metadata.name", kptfileVersion)
	}
	document := newDocument(file, roots[0])
	if err := document.Resource().Check(); err != nil {
		return nil, nil, err
	}
	for _, field := range [...][2]string{{"apiVersion", kptfileVersion}, {"kind", kptfileName}} {
		if n := krm.Child(document.Root, field[0]); n.Value != field[1] {
			return nil, nil, diag.Errorf(codec.Pos(file, n), "a Kptfile's %s must be %s, but is %s", field[0], field[1], n.Value).
				Hintf("correct it; a package older than %s must be migrated first", kptfileVersion)
		}
	}
	return document, data, kptfileShape().check(file, "a Kptfile", document.Root).Err()
}

// parsePipeline returns the mutators and then the validators.
func parsePipeline(file string, kptfile *yaml.Node) ([]*step, error) {
	var steps []*step
	var problems diag.List
	for _, list := range [...]string{"mutators", "validators"} {
		for _, n := range krm.Items(krm.Dig(kptfile, "pipeline", list)) {
			s, err := parseStep(file, n)
			s.validator = list == "validators"
			steps = append(steps, s)
			problems.Add(err)
		}
	}
	return steps, problems.Err()
}

func parseStep(file string, n *yaml.Node) (*step, error) {
	at := func(key string) diag.Pos { return nodePos(file, krm.Child(n, key)) }
	s := &step{
		at: nodePos(file, n), name: krm.Text(n, "name"), image: krm.Text(n, "image"), exec: krm.Text(n, "exec"),
		configPath: krm.Text(n, "configPath"), configAt: at("configPath"),
		selectors: krm.Items(krm.Child(n, "selectors")), exclude: slices.DeleteFunc(slices.Clone(krm.Items(krm.Child(n, "exclude"))), asksNothing),
	}
	var problems diag.List
	switch {
	case (s.image == "") == (s.exec == ""):
		problems.Add(diag.Errorf(s.at, "a function needs exactly one of image and exec").Hintf("name a container image or a command line"))
	case s.exec != "":
		var err error
		s.at = at("exec")
		s.command, err = krmfn.SplitCommand(s.exec)
		problems.Add(diag.Locate(err, s.at))
	case strings.ContainsAny(s.image, " \t\n") || strings.HasSuffix(s.image, ":") || strings.HasSuffix(s.image, "/"):
		problems.Add(diag.Errorf(at("image"), "%q is not the name of an image", s.image).Hintf("write NAME:TAG or REGISTRY/NAME:TAG"))
	default:
		s.at, s.image, s.function = at("image"), fullImage(s.image, krm.Text(n, "tag")), kptfn.Name(s.image)
	}
	if data := krm.Child(n, "configMap"); len(krm.Keys(data)) > 0 {
		s.configMap = krm.With(newConfigMap("function-input"), "data", asStrings(data))
	}
	if s.configPath != "" {
		problems.Add(s.checkConfigPath())
		s.configPath = path.Clean(s.configPath)
	}
	return s, problems.Err()
}

func (s *step) checkConfigPath() error {
	if s.configMap != nil {
		return diag.Errorf(s.configAt, "a function takes configPath or configMap, but not both").Hintf("remove one of them")
	}
	if _, err := tree.Join(".", s.configPath); err != nil {
		return diag.Locate(err, s.configAt)
	}
	if slices.Contains(strings.Split(s.configPath, "/"), "..") {
		return diag.Errorf(s.configAt, `the configPath %s has ".."`, s.configPath).Hintf("name a file of this package, from the Kptfile's directory")
	}
	return nil
}

// fullImage fills in what kpt does. A tag that is a range of versions could be settled only by a registry.
func fullImage(image, tag string) string {
	if !strings.Contains(image, "/") {
		image = catalogPrefix + image
	}
	name := kube.ParseImage(image).Name
	if tag != "" && !strings.ContainsAny(tag, " <>=~^*|,!") {
		return name + ":" + tag
	}
	if name == image {
		return name + ":latest"
	}
	return image
}

// title names the step in a message.
func (s *step) title() string { return cmp.Or(s.function, s.exec) }

// sees reports whether the step's selectors take a resource.
func (s *step) sees(root *yaml.Node) bool {
	matches := func(selector *yaml.Node) bool { return selects(selector, root) }
	return (len(s.selectors) == 0 || slices.ContainsFunc(s.selectors, matches)) && !slices.ContainsFunc(s.exclude, matches)
}

func selects(selector, root *yaml.Node) bool {
	metadata := krm.Child(root, "metadata")
	for _, key := range krm.Keys(selector) {
		holder, wanted := metadata, krm.Child(selector, key)
		if key == "apiVersion" || key == "kind" {
			holder = root
		}
		if text := krm.Text(wanted); text != "" && text != krm.Text(holder, key) {
			return false
		}
		for _, mark := range krm.Keys(wanted) {
			if found := krm.Dig(holder, key, mark); found == nil || krm.Text(found) != krm.Text(wanted, mark) {
				return false
			}
		}
	}
	return true
}

func asksNothing(selector *yaml.Node) bool { return selects(selector, nil) }

func newConfigMap(name string) *yaml.Node {
	root := krm.With(krm.With(nil, "apiVersion", krm.String("v1")), "kind", krm.String("ConfigMap"))
	return krm.With(root, "metadata", krm.With(nil, "name", krm.String(name)))
}

// asStrings types a map's values as text. They have no line, or they would be written bare, as their author did.
func asStrings(data *yaml.Node) *yaml.Node {
	var typed *yaml.Node
	for _, key := range krm.Keys(data) {
		typed = krm.With(typed, key, krm.String(krm.Text(data, key)))
	}
	return typed
}

// nodePos is codec.Pos for a node that may have been made, or changed, since it was parsed.
func nodePos(file string, n *yaml.Node) diag.Pos {
	if n != nil && n.Column <= 0 {
		return diag.Pos{File: file, Line: n.Line}
	}
	return codec.Pos(file, n)
}
