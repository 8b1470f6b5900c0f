package jinja

import (
	"strings"
	"unicode/utf8"
)

// percentFormat is the state of one format % values.
type percentFormat struct {
	*renderer
	rest   string
	whole  object
	values []object // those not yet used
}

func (r *renderer) formatPercent(format string, values object) string {
	p := &percentFormat{r, format, values, []object{values}}
	if several, ok := values.(*tuple); ok {
		p.values = several.items
	}
	var out strings.Builder
	for {
		plain, rest, found := strings.Cut(p.rest, "%")
		out.WriteString(plain)
		if p.rest = rest; !found {
			break
		}
		out.WriteString(p.field())
		checkSize(out.Len())
	}
	// Python does not count the value if it could have been a mapping.
	mayMap := is[*dict](values) || is[*list](values) || is[*span](values) || is[*undefined](values)
	if len(p.values) > 0 && !mayMap {
		fail("the format has fewer fields than values")
	}
	r.reserve(out.Len())
	return out.String()
}

func (p *percentFormat) accept(mark string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, mark)
	return found
}

func (p *percentFormat) take() object {
	if p.spend(1); len(p.values) == 0 {
		raise(problem("the format has more fields than values").Hintf("give several as a tuple, and write %%%% for a percent sign"))
	}
	next := p.values[0]
	p.values = p.values[1:]
	return next
}

func (p *percentFormat) field() string {
	if p.accept("%") {
		return "%"
	}
	if p.accept("(") {
		key, rest, found := strings.Cut(p.rest, ")")
		if !found || strings.Contains(key, "(") {
			refuse("a format key with unmatched or nested parentheses", "write %(name)s")
		}
		mapping := p.dict(p.whole, "the value for a format with names")
		p.rest, p.values = rest, []object{p.defined(p.orLacking(mapping.lookUp(key), mapping, key))}
	}
	l := p.layout()
	v := p.take()
	switch l.verb {
	case 'd', 'i', 'u':
		n := p.number(v, "the value for the format d")
		if f, ok := n.(float64); ok {
			n = truncate(f)
		}
		return p.formatInteger(n, l)
	case 'o', 'x', 'X':
		p.integer(v, "the value for the format "+string(l.verb))
		return p.formatInteger(asNumber(v), l)
	case 'e', 'E', 'f', 'F', 'g', 'G':
		return p.formatFloat(toFloat(p.number(v, "the value for the format "+string(l.verb))), l)
	}
	if l.align == '=' {
		l.align, l.fill = '>', " "
	}
	switch l.verb {
	case 's', 'r', 'a':
		return p.formatText(p.convert(v, l.verb), l)
	case 'c':
		text, _ := asText(v)
		if utf8.RuneCountInString(text) != 1 {
			text = p.character(v)
		}
		return p.pad(text, l.width, l.align, l.fill)
	}
	raise(problem("the format has a field of no known type").Hintf("write %%%% for a percent sign"))
	return ""
}

func (p *percentFormat) layout() layout {
	rest := strings.TrimLeft(p.rest, "-+ #0")
	flags := p.rest[:len(p.rest)-len(rest)]
	has := func(flag string) bool { return strings.Contains(flags, flag) }
	p.rest = rest
	l := layout{fill: " ", align: '>', alternate: has("#"), width: p.count(), precision: -1}
	if p.accept(".") {
		l.precision = max(p.count(), 0)
	}
	switch {
	case has("-") || l.width < 0:
		l.align, l.width = '<', max(l.width, -l.width)
	case has("0"):
		l.align, l.fill = '=', "0"
	}
	if has("+") {
		l.sign = "+"
	} else if has(" ") {
		l.sign = " "
	}
	if p.rest != "" && strings.IndexByte("hlL", p.rest[0]) >= 0 {
		p.rest = p.rest[1:]
	}
	if p.rest != "" {
		l.verb, p.rest = p.rest[0], p.rest[1:]
	}
	return l
}

// count reads a width or precision, which * takes from the values.
func (p *percentFormat) count() (count int) {
	if p.accept("*") {
		return p.integer(p.take(), "the value for * in a format")
	}
	count, p.rest = cutCount(p.rest)
	return max(count, 0)
}
