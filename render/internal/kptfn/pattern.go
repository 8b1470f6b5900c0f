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
	p := parsePattern(strings.TrimSpace(text))
	return p, len(p.names) > 0
}

func parsePattern(text string) pattern {
	p := pattern{text: text}
	for {
		before, opened, _ := strings.Cut(text, "${")
		name, after, closed := strings.Cut(opened, "}")
		if !closed {
			p.literals = append(p.literals, text)
			return p
		}
		p.literals, p.names, text = append(p.literals, before), append(p.names, name), after
	}
}

func (p pattern) isOneName() bool { return p.text == "${"+p.names[0]+"}" }

// fill returns the pattern with a text in the place of each name.
func (p pattern) fill(texts []string) string {
	var filled strings.Builder
	for i, text := range texts {
		filled.WriteString(p.literals[i])
		filled.WriteString(text)
	}
	filled.WriteString(p.literals[len(texts)])
	return filled.String()
}

// capture returns what each name stands for in text, or nil if that cannot be told.
// Each name takes as much as it can, so the literals are found from the right.
func (p pattern) capture(text string) []string {
	_, text, found := strings.Cut(text, p.literals[0])
	if !found {
		return nil
	}
	captured := make([]string, len(p.names))
	for i := len(p.names); i > 0; i-- {
		at := strings.LastIndex(text, p.literals[i])
		if at < 0 {
			return nil
		}
		if i < len(p.names) {
			captured[i] = text[at+len(p.literals[i]):]
		}
		text = text[:at]
	}
	captured[0] = text
	if slices.Contains(captured, "") {
		return nil
	}
	return captured
}
