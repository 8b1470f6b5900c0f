package jinja

import (
	"cmp"
	"strings"
)

// braceFormat is the state of one str.format.
type braceFormat struct {
	*renderer
	positional []object
	named      *dict
	// automatic counts the fields without a number, and numbered is set by one that has one.
	automatic int
	numbered  bool
}

func (r *renderer) formatBraces(format string, positional []object, named *dict) string {
	return (&braceFormat{renderer: r, positional: positional, named: named}).expand(format, 0)
}

func failBraces() {
	raise(problem("the format has a malformed field").Hintf("write {name!r:>10}, and {{ or }} for a brace"))
}

func (b *braceFormat) expand(format string, nesting int) string {
	var out strings.Builder
	for {
		i := strings.IndexAny(format, "{}")
		if i < 0 {
			return b.concatenate(out.String(), format)
		}
		out.WriteString(format[:i])
		if format = format[i:]; len(format) > 1 && format[1] == format[0] {
			out.WriteByte(format[0])
			format = format[2:]
			continue
		}
		if format[0] == '}' || nesting > 1 {
			failBraces()
		}
		end := closingBrace(format)
		out.WriteString(b.field(format[1:end], nesting))
		checkSize(out.Len())
		format = format[end+1:]
	}
}

func closingBrace(format string) int {
	open := 0
	for i := range len(format) {
		switch format[i] {
		case '{':
			open++
		case '}':
			if open--; open == 0 {
				return i
			}
		}
	}
	failBraces()
	return 0
}

// cutBefore splits text before the first of some characters.
func cutBefore(text, characters string) (before, rest string) {
	if i := strings.IndexAny(text, characters); i >= 0 {
		return text[:i], text[i:]
	}
	return text, ""
}

func (b *braceFormat) field(text string, nesting int) string {
	b.spend(1)
	name, rest := cutBefore(text, ".[!:")
	v := b.argument(name)
	for rest != "" && (rest[0] == '.' || rest[0] == '[') {
		var found, key object
		if b.defined(v); rest[0] == '.' {
			name, rest = cutBefore(rest[1:], ".[!:")
			found, key = b.attributeOf(v, name), name
		} else {
			var closed bool
			if name, rest, closed = strings.Cut(rest[1:], "]"); !closed {
				failBraces()
			}
			key = keyOrIndex(name)
			found = b.itemOf(v, key)
		}
		v = b.defined(b.orLacking(found, v, key))
	}
	if len(rest) > 1 && rest[0] == '!' && strings.IndexByte("sra", rest[1]) >= 0 {
		v, rest = b.convert(v, rest[1]), rest[2:]
	}
	spec, found := strings.CutPrefix(rest, ":")
	if !found && rest != "" {
		failBraces()
	}
	return b.formatSpec(v, b.expand(spec, nesting+1))
}

// keyOrIndex reads a part of a path: digits are an index.
func keyOrIndex(text string) object {
	if index, rest := cutCount(text); index >= 0 && rest == "" {
		return int64(index)
	}
	return text
}

func (b *braceFormat) argument(name string) object {
	index, numbered := keyOrIndex(name).(int64)
	switch {
	case numbered:
		b.numbered = true
	case name == "":
		index = int64(b.automatic)
		b.automatic++
	default:
		v := b.named.lookUp(name)
		if v == nil {
			fail("the format names %q, which is not among its values", name)
		}
		return v
	}
	if b.numbered && b.automatic > 0 {
		fail("the format has fields both with and without numbers")
	}
	if index >= int64(len(b.positional)) {
		fail("the format has more fields than values")
	}
	return b.positional[index]
}

// formatSpec is Python's format(v, spec).
func (r *renderer) formatSpec(v object, spec string) string {
	if spec == "" {
		return r.str(v)
	}
	n := asNumber(r.defined(v))
	l, ok := parseLayout(spec, n != nil)
	uses := func(verbs string) bool { return strings.IndexByte(verbs, l.verb) >= 0 }
	plain := l.sign == "" && !l.alternate && l.grouping == "" && !l.unsignedZero
	l.sign = strings.TrimPrefix(l.sign, "-")
	switch text, isText := asText(v); {
	case !ok:
	case isText && uses("\x00s") && plain && l.align != '=':
		return r.formatText(text, l)
	case n == nil || l.verb == 'n' && l.grouping != "":
	case uses("eEfFgG%") || is[float64](n) && uses("\x00n"):
		return r.formatFloat(toFloat(n), l)
	case is[float64](n) || l.precision >= 0 || l.unsignedZero:
	case uses("c") && plain:
		return r.assemble("", "", r.character(n), 1, l)
	case uses("\x00dn") || uses("boxX") && l.grouping != ",":
		return r.formatInteger(n, l)
	}
	raise(problem("the format %q does not suit %s", spec, describe(v)).Hintf("convert the value with | int, | float or | string"))
	return ""
}

// parseLayout reads [[fill]align][sign][z][#][0][width][grouping][.precision][type].
func parseLayout(spec string, forNumber bool) (l layout, ok bool) {
	take := func(choices string) (taken string) {
		if spec != "" && strings.IndexByte(choices, spec[0]) >= 0 {
			taken, spec = spec[:1], spec[1:]
		}
		return taken
	}
	const alignments = "<>^="
	if first, rest := cutFirst(spec); rest != "" && strings.IndexByte(alignments, rest[0]) >= 0 {
		l.fill, spec = first, rest
	}
	align := take(alignments)
	l.sign, l.unsignedZero, l.alternate = take("+- "), take("z") != "", take("#") != ""
	if l.fill == "" && take("0") != "" {
		if l.fill = "0"; forNumber {
			align = cmp.Or(align, "=")
		}
	}
	if forNumber {
		align = cmp.Or(align, ">")
	}
	l.fill, l.align, l.precision = cmp.Or(l.fill, " "), cmp.Or(align, "<")[0], -1
	l.width, spec = cutCount(spec)
	l.grouping = take(",_")
	if take(".") != "" {
		if l.precision, spec = cutCount(spec); l.precision < 0 {
			return l, false
		}
	}
	if spec != "" {
		l.verb = spec[0]
	}
	return l, len(spec) <= 1
}
