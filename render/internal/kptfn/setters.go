package kptfn

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/internal/codec"
	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/render/internal/krm"
)

// setting is a run of apply-setters on one item.
type setting struct {
	*call
	values *yaml.Node
	item   *yaml.Node
}

func applySetters(c *call) error {
	values := c.mapAt(c.in.Config, "data")
	for _, name := range krm.Keys(values) {
		if n := krm.Child(values, name); n.Kind != yaml.ScalarNode {
			c.fail(c.configError(n, "the setter %s must be a string, but is %s", name, krm.Describe(n)).
				Hintf(`write a list as text: "[a, b]"`))
		}
	}
	if c.err != nil || values == nil {
		return c.err
	}
	var problems diag.List
	for _, r := range c.resources {
		root, err := setting{c, values, r.Root}.below(r.Root)
		problems.Add(err)
		r.Root = root
	}
	return problems.Err()
}

func (s setting) id() krm.ID { return (&krm.Resource{Root: s.item}).ID() }

func (s setting) below(n *yaml.Node) (*yaml.Node, error) {
	return editContent(n, func(i int, child *yaml.Node) (*yaml.Node, error) {
		isValue := n.Kind == yaml.MappingNode && i%2 == 1
		switch {
		case n.Kind == yaml.MappingNode && !isValue:
			return child, nil
		case child.Kind == yaml.MappingNode:
			return s.below(child)
		}
		p, ok := s.wanted(child)
		if !ok && isValue {
			p, ok = s.wanted(n.Content[i-1])
		}
		switch {
		case !ok:
			return s.below(child)
		case child.Kind == yaml.ScalarNode && !s.fillsList(child, p):
			return s.scalar(child, p)
		}
		return s.list(child, p)
	})
}

// wanted returns the pattern in n's comment, if it mentions a setter that has a value.
func (s setting) wanted(n *yaml.Node) (pattern, bool) {
	p, ok := patternOf(n)
	return p, ok && slices.ContainsFunc(p.names, func(name string) bool { return krm.Child(s.values, name) != nil })
}

// fillsList reports whether a field that was left empty is given a list.
func (s setting) fillsList(n *yaml.Node, p pattern) bool {
	text := strings.TrimSpace(krm.Text(s.values, p.names[0]))
	return krm.IsNull(n) && p.isOneName() && (strings.HasPrefix(text, "[") || strings.HasPrefix(text, "- "))
}

func (s setting) scalar(old *yaml.Node, p pattern) (*yaml.Node, error) {
	texts := make([]string, len(p.names))
	var from *yaml.Node
	var missing []string
	for i, name := range p.names {
		if given := krm.Child(s.values, name); given != nil {
			texts[i] = given.Value
			if from == nil || from.Column >= 0 {
				from = given
			}
		} else if captured := p.capture(old.Value); captured != nil {
			texts[i] = captured[i]
		} else if !slices.Contains(missing, name) {
			missing = append(missing, name)
		}
	}
	if missing != nil {
		return nil, diag.Errorf(s.place(s.item, old), "no value is given for %s, and a field of %s does not fit the pattern %s", strings.Join(missing, ", "), s.id(), p.text).
			Hintf("give every setter in the pattern a value")
	}
	return asWritten(old, p.fill(texts), from), nil
}

func (s setting) list(old *yaml.Node, p pattern) (*yaml.Node, error) {
	if !p.isOneName() {
		return nil, diag.Errorf(s.place(s.item, old), "the pattern %s cannot set a list of %s", p.text, s.id()).
			Hintf("write one setter alone: ${%s}", p.names[0])
	}
	given := krm.Child(s.values, p.names[0])
	documents, err := codec.ParseYAML(p.names[0], []byte(given.Value))
	if err != nil || len(documents) > 1 || len(documents) == 1 && documents[0].Kind != yaml.SequenceNode {
		return nil, diag.Errorf(s.place(s.item, old), "the setter %s sets a list of %s, but its value is no YAML list", p.names[0], s.id()).
			Hintf(`write it like "[a, b]", or "" for no items`)
	}
	list := *old
	list.Kind, list.Tag, list.Value, list.Content, list.Style = yaml.SequenceNode, "!!seq", "", nil, 0
	if len(documents) == 1 {
		list.Content = documents[0].Content
	}
	if krm.Equal(old, &list) {
		return old, nil
	}
	list.Column = withText(old, "", given).Column
	for _, item := range list.Content {
		placeAt(item, &list)
	}
	return &list, nil
}

// placeAt gives nodes that were parsed out of a string the place of another, since their own lines mean nothing.
func placeAt(n, other *yaml.Node) {
	n.Line, n.Column = cmp.Or(other.Line, n.Line), other.Column
	for _, child := range n.Content {
		placeAt(child, other)
	}
}
