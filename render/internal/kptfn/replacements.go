package kptfn

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/internal/selector"
	"github.com/factmill/factmill/render/internal/krm"
	"github.com/factmill/factmill/render/internal/krmfn"
)

const defaultFieldPath = "metadata.name"

// replacer is apply-replacements.
type replacer struct {
	expressions
}

func identityKeys() []string { return []string{"group", "version", "kind", "name", "namespace"} }

// identityOf returns r's values for the identityKeys.
func identityOf(r *krm.Resource) [5]string {
	return [...]string{r.Group(), versionOf(r), r.Kind(), r.Name(), r.Namespace()}
}

func (f *replacer) run(c *call) error {
	config := c.in.Config
	if krm.Text(config, "kind") != "ApplyReplacements" {
		return c.configError(nil, "the function needs an ApplyReplacements as its configuration").Hintf("name the file that holds one in configPath")
	}
	c.warnOfUnknown(config, "replacements")
	for _, replacement := range c.mapsAt(config, "replacements", "source", "sourceValue", "targets") {
		source := f.sourceOf(c, replacement)
		targets := c.mapsAt(replacement, "targets", "select", "reject", "fieldPaths", "options")
		if krm.IsNull(krm.Child(replacement, "targets")) {
			c.fail(c.configError(replacement, "the replacement has no targets").Hintf("add targets, each with a select"))
		}
		for _, target := range targets {
			if c.err == nil {
				f.copyTo(c, target, source)
			}
		}
	}
	return c.err
}

// sourceOf returns the node that a replacement copies, or nil after a mistake.
func (f *replacer) sourceOf(c *call, replacement *yaml.Node) *yaml.Node {
	source, literal := c.mapAt(replacement, "source"), c.ofKind(replacement, "sourceValue", yaml.ScalarNode, "a string")
	if (source == nil) == (literal == nil) {
		c.fail(c.configError(replacement, "a replacement needs exactly one of source and sourceValue").Hintf("say in one way what is to be copied"))
	}
	if c.err != nil || source == nil {
		return literal
	}
	c.warnOfUnknown(source, append(identityKeys(), "fieldPath", "options")...)
	r := c.onlyMatch(source)
	written := cmp.Or(c.textAt(source, "fieldPath"), defaultFieldPath)
	options := c.options(source)
	if c.err != nil {
		return nil
	}
	n := lookup(r.Root, splitFieldPath(written))
	switch {
	case krm.IsNull(n) || n.Kind != yaml.ScalarNode && len(n.Content) == 0:
		c.fail(c.configError(cmp.Or(krm.Child(source, "fieldPath"), source), "the source %s has no value at %s", r.ID(), written).
			Notef(c.place(r.Root, nil), "the source").Hintf("correct fieldPath, or set that field"))
	case options.delimiter == "":
	case n.Kind != yaml.ScalarNode:
		c.fail(c.configError(source, "a delimiter cannot split %s in %s, which is %s", written, r.ID(), krm.Describe(n)).Hintf("remove the delimiter"))
	default:
		pieces := strings.Split(n.Value, options.delimiter)
		if options.index >= 0 && options.index < len(pieces) {
			return withText(n, pieces[options.index], nil)
		}
		c.fail(c.configError(source, "%s in %s has no piece %d", written, r.ID(), options.index).
			Hintf("it has %s, counted from 0", diag.Count(len(pieces), "piece")))
	}
	return n
}

// onlyMatch returns the one resource that has the identity which a source gives.
func (c *call) onlyMatch(source *yaml.Node) *krm.Resource {
	var wanted [5]string
	var asked []string
	for i, key := range identityKeys() {
		if wanted[i] = c.textAt(source, key); wanted[i] != "" {
			asked = append(asked, key+" "+wanted[i])
		}
	}
	var matches []*krm.Resource
	for _, r := range c.resources {
		identity := identityOf(r)
		identity[len(identity)-1] = cmp.Or(r.Namespace(), "default") // as in kustomize, only for a source
		if slices.EqualFunc(wanted[:], identity[:], func(want, have string) bool { return want == "" || want == have }) {
			matches = append(matches, r)
		}
	}
	switch len(matches) {
	case 1:
		return matches[0]
	case 0:
		c.fail(c.configError(source, "no resource matches the source: %s", strings.Join(asked, ", ")).
			Notef(diag.Pos{}, "the resources are: %s", krm.Enumerate(c.resources)).Hintf("name one of the resources that the function is given"))
	default:
		c.fail(c.configError(source, "more than one resource matches the source: %s", krm.Enumerate(matches)).Hintf("add its kind, name or namespace"))
	}
	return nil
}

// options are the settings of a source or target.
type options struct {
	delimiter string
	index     int
	create    bool
}

func (c *call) options(parent *yaml.Node) options {
	n := c.mapAt(parent, "options")
	c.warnOfUnknown(n, "delimiter", "index", "create", "encoding")
	return options{c.textAt(n, "delimiter"), c.integerAt(n, "index"), c.flagAt(n, "create")}
}

// choice is a target's select, or an entry of its reject.
type choice struct {
	texts    [5]string
	patterns [5]*regexp.Regexp // for the texts that may be more than a name
	// labels and annotations are nil unless they were given.
	labels, annotations *selector.Selector
}

func (f *replacer) choice(c *call, n *yaml.Node) choice {
	var ch choice
	for i, key := range identityKeys() {
		text := c.textAt(n, key)
		if ch.texts[i] = text; regexp.QuoteMeta(text) != text {
			ch.patterns[i] = f.compile(c, krm.Child(n, key), "^(?:"+text+")$")
		}
	}
	ch.labels, ch.annotations = c.selectorAt(n, "labelSelector"), c.selectorAt(n, "annotationSelector")
	return ch
}

func (c *call) selectorAt(n *yaml.Node, key string) *selector.Selector {
	text := c.textAt(n, key)
	if text == "" {
		return nil
	}
	parsed, err := selector.Parse(text)
	c.fail(diag.Locate(err, c.place(c.in.Config, krm.Child(n, key))))
	return &parsed
}

func (ch choice) hasIdentity(identity [5]string) bool {
	for i, text := range ch.texts {
		if text != "" && text != identity[i] && (ch.patterns[i] == nil || !ch.patterns[i].MatchString(identity[i])) {
			return false
		}
	}
	return true
}

func (ch choice) hasMetadata(r *krm.Resource) bool {
	holds := func(s *selector.Selector, field string) bool {
		return s == nil || s.Matches(func(key string) (string, bool) {
			n := krm.Dig(r.Root, "metadata", field, key)
			return krm.Text(n), n != nil
		})
	}
	return holds(ch.labels, "labels") && holds(ch.annotations, "annotations")
}

// rejects goes by the identity or by the selectors, whichever holds, as kustomize does.
func (ch choice) rejects(r *krm.Resource) bool {
	return ch.texts != [5]string{} && ch.hasIdentity(identityOf(r)) || (ch.labels != nil || ch.annotations != nil) && ch.hasMetadata(r)
}

// selected returns the resources that a target means.
func (f *replacer) selected(c *call, target *yaml.Node) []*krm.Resource {
	keys := append(identityKeys(), "labelSelector", "annotationSelector")
	written := c.mapAt(target, "select")
	if written == nil {
		c.fail(c.configError(target, "the target has no select").Hintf("say which resources it means, or write select: {} for all"))
	}
	c.warnOfUnknown(written, keys...)
	wanted := f.choice(c, written)
	var rejected []choice
	for _, n := range c.mapsAt(target, "reject", keys...) {
		rejected = append(rejected, f.choice(c, n))
	}
	var selected []*krm.Resource
	for _, r := range c.resources {
		if wanted.hasIdentity(identityOf(r)) && wanted.hasMetadata(r) && !slices.ContainsFunc(rejected, func(ch choice) bool { return ch.rejects(r) }) {
			selected = append(selected, r)
		}
	}
	return selected
}

func (f *replacer) copyTo(c *call, target, source *yaml.Node) {
	selected, paths := f.selected(c, target), c.listAt(target, "fieldPaths")
	if len(paths) == 0 {
		paths = []*yaml.Node{krm.String(defaultFieldPath)}
	}
	options := c.options(target)
	for _, written := range paths {
		path := splitFieldPath(krm.Text(written))
		if len(path) == 0 {
			c.fail(c.configError(written, "an entry of fieldPaths is no path").Hintf("write it like spec.containers.[name=web].image"))
		}
		for _, r := range selected {
			if c.err != nil {
				return
			}
			w := writer{options: options, source: source, compile: func(text string) *regexp.Regexp { return f.compile(c, written, text) }}
			switch root, err := w.below(r.Root, path, ""); {
			case err != nil:
				c.fail(c.configError(written, "cannot set %s in %s: %v", written.Value, r.ID(), err).
					Notef(c.place(r.Root, nil), "the target").Hintf("correct the path or the source, or reject this resource"))
			case w.written > 0:
				r.Root = root
			case c.isRelease("v0.1.0", "v0.1.1") || c.tag == "v0.1" || c.tag == "v0":
				// These releases pass over a missing field, and packages that are pinned to them rely on it.
				c.report(krmfn.Info, r, written.Value, fmt.Sprintf("the field is missing, which %s allows", c.tag))
			default:
				c.fail(c.configError(written, "the target %s has no field %s", r.ID(), written.Value).
					Notef(c.place(r.Root, nil), "the target").Hintf("correct the path, set options.create, or reject this resource"))
			}
		}
	}
}
