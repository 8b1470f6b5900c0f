package selector

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Parse reads a selector. Keys and values may hold a little more than Kubernetes allows, since a target's labels
// come from anywhere: letters of any script, digits and "-_./:+@", at any length.
func Parse(text string) (Selector, error) {
	p := parser{text: text}
	var s Selector
	for p.peek() != "" {
		if len(s.requirements) > 0 && !p.accept(",") {
			return Selector{}, p.expected(`"," or the end`)
		}
		r, err := p.requirement()
		if err != nil {
			return Selector{}, err
		}
		s.requirements = append(s.requirements, r)
	}
	return s, nil
}

type parser struct {
	text   string
	offset int
}

func (p *parser) requirement() (requirement, error) {
	negated := p.accept("!")
	r := requirement{key: p.word()}
	var err error
	switch next := p.peek(); {
	case r.key == "":
		err = p.expected("a label name")
	case negated:
		r.operator = absent
	case next == "" || next == ",":
		r.operator = present
	case p.accept("=") || p.accept("=="):
		r.operator, r.values = equals, []string{p.word()}
	case p.accept("!="):
		r.operator, r.values = differs, []string{p.word()}
	case p.accept("in") || p.accept("notin"):
		r.operator = operator(next)
		r.values, err = p.set()
	case p.accept(">") || p.accept("<"):
		r.operator = operator(next)
		if r.bound, err = strconv.ParseInt(p.peek(), 10, 64); err != nil {
			return r, p.expected("a whole number")
		}
		r.values = []string{p.word()}
	default:
		err = p.expected(`"=", "!=", "in", "notin", ">", "<" or ","`)
	}
	return r, err
}

// set reads "(a,b)". As in Kubernetes, a value may be empty, so "()" holds the empty string.
func (p *parser) set() ([]string, error) {
	if !p.accept("(") {
		return nil, p.expected(`"("`)
	}
	values := []string{p.word()}
	for p.accept(",") {
		values = append(values, p.word())
	}
	if !p.accept(")") {
		return nil, p.expected(`"," or ")"`)
	}
	return values, nil
}

// peek skips spaces and returns the next token, or "" at the end.
func (p *parser) peek() string {
	rest := strings.TrimLeftFunc(p.text[p.offset:], unicode.IsSpace)
	p.offset = len(p.text) - len(rest)
	if after := strings.TrimLeftFunc(rest, inWord); len(after) < len(rest) {
		return rest[:len(rest)-len(after)]
	}
	if strings.HasPrefix(rest, "==") || strings.HasPrefix(rest, "!=") {
		return rest[:2]
	}
	_, size := utf8.DecodeRuneInString(rest)
	return rest[:size]
}

func (p *parser) accept(token string) bool {
	if p.peek() != token {
		return false
	}
	p.offset += len(token)
	return true
}

// word takes the next token if it is a key or a value, and otherwise returns "".
func (p *parser) word() string {
	token := p.peek()
	if !strings.ContainsFunc(token, inWord) {
		return ""
	}
	p.offset += len(token)
	return token
}

func inWord(r rune) bool {
	return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) || strings.ContainsRune("-_./:+@", r)
}

func (p *parser) expected(what string) error {
	found := "the end"
	if token := p.peek(); token != "" {
		found = strconv.Quote(token)
	}
	column := utf8.RuneCountInString(p.text[:p.offset]) + 1
	return fmt.Errorf("the selector %q needs %s at character %d, found %s", p.text, what, column, found)
}
