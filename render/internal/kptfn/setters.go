package kptfn

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Setters returns the names that the items' kpt-set comments mention, sorted and without repeats.
func Setters(items []*yaml.Node) []string {
	var names []string
	var visit func(n *yaml.Node)
	visit = func(n *yaml.Node) {
		if p, ok := patternOf(n); ok {
			names = append(names, p.names...)
		}
		for _, child := range n.Content {
			visit(child)
		}
	}
	for _, item := range items {
		visit(item)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// pattern is the text of a kpt-set comment. Its names stand between its literals, of which there is one more.
type pattern struct {
	text            string
	literals, names []string
}

func patternOf(n *yaml.Node) (pattern, bool) {
	text, ok := strings.CutPrefix(n.LineComment, "# kpt-set:")
	if !ok {
		return pattern{}, false
	}
	p := pattern{text: strings.TrimSpace(text)}
	for rest := p.text; ; {
		before, opened, _ := strings.Cut(rest, "${")
		name, after, closed := strings.Cut(opened, "}")
		if !closed {
			p.literals = append(p.literals, rest)
			return p, len(p.names) > 0
		}
		p.literals, p.names, rest = append(p.literals, before), append(p.names, name), after
	}
}
