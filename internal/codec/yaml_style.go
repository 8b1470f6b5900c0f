package codec

import (
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// place is where a scalar stands, which limits the styles it can have.
type place uint8

const (
	asValue place = iota // of a block mapping or sequence
	asRoot
	asKey  // of a block mapping
	inFlow // between brackets
)

const plainStyle yaml.Style = 0

// scalarStyle returns n's own style if that can hold its text at that place, and otherwise one that can.
func scalarStyle(n *yaml.Node, where place) yaml.Style {
	text, has := n.Value, traitsOf(n.Value)
	switch {
	case has&unprintable != 0 || n.Style&yaml.DoubleQuotedStyle != 0:
		return yaml.DoubleQuotedStyle
	case has&lineBreaks != 0 || n.Style&blockStyles != 0:
		if where > asRoot || strings.TrimSpace(text) == "" || where == asRoot && needsIndentHint(text) {
			return yaml.DoubleQuotedStyle
		}
		if n.Style&yaml.FoldedStyle != 0 {
			return yaml.FoldedStyle
		}
		return yaml.LiteralStyle
	case n.Style&yaml.SingleQuotedStyle != 0:
		return yaml.SingleQuotedStyle
	case text == "" && (n.Tag == nullTag || n.Tag == "" || isCustomTag(n.Tag)):
		return plainStyle
	case !fitsPlain(text, has, where) || n.Tag == stringTag && changesType(n, where):
		return yaml.DoubleQuotedStyle
	}
	return plainStyle
}

// changesType reports whether a string that could stand without quotes needs them to be read as itself.
func changesType(n *yaml.Node, where place) bool {
	if n.Line == 0 {
		return isAmbiguous(n.Value) ||
			where == inFlow && strings.Contains(n.Value, ":") || // older readers refuse a colon between brackets
			where >= asKey && (endsInExpression(n.Value) || strings.HasPrefix(n.Value, "\u00a0")) || // ParseYAML refuses such keys
			strings.HasPrefix(n.Value, "---") // kustomize splits a file at any line that starts so
	}
	// The parser never gives such text this tag, so a step has changed it since.
	return n.Style&yaml.TaggedStyle == 0 && coreTag(n.Value) != stringTag && libraryTag(n.Value) != stringTag
}

// traits says which troublesome characters a text has.
type traits uint8

const (
	lineBreaks  traits = 1 << iota
	unprintable        // anything that needs an escape, and invalid UTF-8
	endsPlain          // a tab, ": ", " #" or a final colon
	endsFlow           // one of , ? [ ] { }
)

func traitsOf(text string) traits {
	var has traits
	for i := 0; i < len(text); i++ {
		c := text[i]
		if 'a' <= c && c <= 'z' || '-' <= c && c <= '9' {
			continue
		}
		switch c {
		case '\n':
			has |= lineBreaks
		case '\t':
			has |= endsPlain
		case ':':
			if i+1 == len(text) || text[i+1] == ' ' {
				has |= endsPlain
			}
		case '#':
			if i > 0 && text[i-1] == ' ' {
				has |= endsPlain
			}
		case ',', '?', '[', ']', '{', '}':
			has |= endsFlow
		default:
			r, size := utf8.DecodeRuneInString(text[i:])
			if !isPrintable(r) || r == utf8.RuneError && size == 1 {
				return unprintable
			}
			i += size - 1
		}
	}
	return has
}

// isPrintable reports whether r stands for itself on a line, in both versions of YAML.
func isPrintable(r rune) bool {
	if r < 0xa0 {
		return ' ' <= r && r <= '~'
	}
	return r != '\u2028' && r != '\u2029' && r != '\ufeff' && r != '\ufffe' && r != '\uffff'
}

// fitsPlain reports whether YAML's syntax lets one line of text stand without quotes.
func fitsPlain(text string, has traits, where place) bool {
	if text == "" || has&endsPlain != 0 || where == inFlow && has&endsFlow != 0 || text[len(text)-1] == ' ' {
		return false
	}
	isWord := func(mark string) bool {
		return strings.HasPrefix(text, mark) && (len(text) == len(mark) || text[len(mark)] == ' ')
	}
	switch text[0] {
	case ' ', ',', '[', ']', '{', '}', '#', '&', '*', '!', '|', '>', '\'', '"', '%', '@', '`':
		return false
	case '-', '?', '.':
		return !isWord("-") && !isWord("?") && !isWord("---") && !isWord("...")
	case ':':
		return where != inFlow
	}
	return true
}

// isAmbiguous reports whether some reader takes the plain scalar text for anything but a string.
// It covers the schemas of YAML 1.1 and 1.2, and what go-yaml, PyYAML and Ruby add to them.
func isAmbiguous(text string) bool {
	switch c := text[0]; {
	case c == ':': // a Ruby symbol
		return true
	case isDigit(c) || c == '+' || c == '-' || c == '.':
		return looksLikeNumber(text) || looksLikeDate(text)
	case len(text) > len("false"):
		return false
	}
	var lower [len("false")]byte
	for i := range len(text) {
		if lower[i] = text[i]; isLetter(text[i]) {
			lower[i] |= 'a' - 'A'
		}
	}
	switch string(lower[:len(text)]) {
	case "y", "n", "yes", "no", "on", "off", "true", "false", "null", "~", "=", "<<":
		return true
	}
	return false
}

func looksLikeNumber(text string) bool {
	if text == "." {
		return false
	}
	// go-yaml ignores underscores anywhere in a number, and Ruby commas too.
	if strings.ContainsAny(text, "_,") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "_", ""), ",", "")
		if last := text[len(text)-1] | ('a' - 'A'); len(trimSign(text)) == 2 && (last == 'x' || last == 'b') {
			text += "0"
		}
	}
	text = trimSign(text)
	if len(text) > 2 && text[0] == '0' {
		switch text[1] {
		case 'x', 'X':
			return consistsOf(text[2:], hexDigits)
		case 'o', 'O':
			return consistsOf(trimSign(text[2:]), octalDigits)
		case 'b', 'B':
			return consistsOf(trimSign(text[2:]), "01")
		}
	}
	if strings.EqualFold(text, ".inf") || strings.EqualFold(text, ".nan") {
		return true
	}
	whole, rest := cutDigits(text)
	for whole != "" && strings.HasPrefix(rest, ":") { // base 60
		var part string
		if part, rest = cutDigits(rest[1:]); part == "" || len(part) > 2 || len(part) == 2 && part[0] > '5' {
			return false
		}
	}
	rest, pointed := strings.CutPrefix(rest, ".")
	_, rest = cutDigits(rest)
	return (whole != "" || pointed) && (rest == "" || isExponent(rest))
}

// looksLikeDate reports whether text is a date, alone or before the start of a time.
func looksLikeDate(text string) bool {
	year, rest := cutDigits(strings.TrimPrefix(text, "-"))
	if len(year) != 4 {
		return false
	}
	for range 2 {
		after, dashed := strings.CutPrefix(rest, "-")
		var part string
		if part, rest = cutDigits(after); !dashed || part == "" || len(part) > 2 {
			return false
		}
	}
	hour, afterHour := cutDigits(strings.TrimLeft(rest, "Tt "))
	return rest == "" || hour != "" && strings.HasPrefix(afterHour, ":")
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

func isBlank(c byte) bool { return c == ' ' || c == '\t' }
