package codec

import (
	"encoding/base64"
	"fmt"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// isOmittedNull reports whether n is the nothing after the colon of "key:".
func isOmittedNull(n *yaml.Node) bool {
	return n.Value == "" && n.Kind == yaml.ScalarNode && n.Tag == nullTag && n.Style == 0 && n.Line != 0
}

// hasVisibleTag reports whether n's tag was written, or is one that no reader would infer.
func hasVisibleTag(n *yaml.Node) bool {
	switch n.Tag {
	case stringTag, mapTag, listTag, intTag, boolTag, nullTag, floatTag, timestampTag, mergeTag:
		return n.Style&yaml.TaggedStyle != 0
	}
	return n.Tag != ""
}

func (e *emitter) tag(tag string) {
	name, closer := strings.TrimLeft(tag, "!"), ""
	if name == tag {
		e.write("!<")
		closer = ">"
	}
	e.write(tag[:len(tag)-len(name)])
	for _, c := range []byte(name) {
		if isLetter(c) || isDigit(c) || strings.IndexByte("-_.~/:;?@&=+$*'()", c) >= 0 || c == ',' && closer != "" {
			e.out = append(e.out, c)
		} else {
			e.out = fmt.Appendf(e.out, "%%%02X", c)
		}
	}
	e.write(closer)
}

// scalar writes n on one line.
func (e *emitter) scalar(n *yaml.Node, style yaml.Style, where place) {
	if style == yaml.DoubleQuotedStyle && !utf8.ValidString(n.Value) {
		e.write(binaryTag + " ")
		e.out = base64.StdEncoding.AppendEncode(e.out, []byte(n.Value))
		return
	}
	if hasVisibleTag(n) {
		e.tag(n.Tag)
		if n.Value == "" && style == plainStyle && where != inFlow {
			return
		}
		e.write(" ")
	}
	switch {
	case style == yaml.DoubleQuotedStyle:
		e.out = appendQuoted(e.out, n.Value)
	case style == yaml.SingleQuotedStyle:
		e.write("'")
		for part := range strings.SplitAfterSeq(n.Value, "'") {
			e.write(part)
			e.write("'")
		}
	case n.Value == "":
		e.write("null")
	case n.Style == jsonFloatStyle:
		e.write(portableFloat(n.Value))
	default:
		e.write(n.Value)
	}
}

// portableFloat respells a JSON number such as 1e3, which YAML 1.1 would read as text.
func portableFloat(text string) string {
	if v, ok := parseFloat(text); ok && strings.ContainsAny(text, "eE") {
		return floatText(v)
	}
	return text
}

// blockScalar writes the header of a literal or folded scalar and the lines below it.
func (e *emitter) blockScalar(n *yaml.Node, style yaml.Style, keyComment string, indent int) {
	if hasVisibleTag(n) {
		e.tag(n.Tag)
		e.write(" ")
	}
	folded := style == yaml.FoldedStyle
	if folded {
		e.write(">")
	} else {
		e.write("|")
	}
	if needsIndentHint(n.Value) {
		e.out = append(e.out, '0'+indentStep)
	}
	keep := strings.HasSuffix(n.Value, "\n\n")
	if keep {
		e.write("+")
	} else if !strings.HasSuffix(n.Value, "\n") {
		e.write("-")
	}
	e.endLine(keyComment, n.LineComment)

	afterText := false
	for line := range strings.Lines(n.Value) {
		if line = strings.TrimSuffix(line, "\n"); line != "" {
			// A reader folds away one line break between two lines that are not indented.
			isText := !isBlank(line[0])
			e.gap = folded && afterText && isText
			afterText = isText
			e.startLine(indent)
			e.write(line)
		}
		e.write("\n")
	}
	if keep {
		e.keptEnd = len(e.out)
	}
}

// needsIndentHint reports whether a reader would take the start of text for indentation.
func needsIndentHint(text string) bool {
	text = strings.TrimLeft(text, "\n")
	return text != "" && isBlank(text[0])
}

// appendQuoted appends text in double quotes, with only the escapes that YAML, JSON, TOML and HCL all have.
func appendQuoted(dst []byte, text string) []byte {
	dst = append(dst, '"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case r == '\n':
			dst = append(dst, `\n`...)
		case r == '\r':
			dst = append(dst, `\r`...)
		case r == '\t':
			dst = append(dst, `\t`...)
		case isPrintable(r):
			dst = utf8.AppendRune(dst, r)
		default:
			dst = fmt.Appendf(dst, `\u%04X`, r)
		}
	}
	return append(dst, '"')
}
