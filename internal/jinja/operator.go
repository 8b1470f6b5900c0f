package jinja

import (
	"slices"
	"strings"
)

// operate applies a binary operator other than and, or and the comparisons.
func (r *renderer) operate(operator string, a, b object) object {
	r.spend(1)
	if operator == "~" {
		return r.concatenate(r.str(a), r.str(b))
	}
	if x, y := asNumber(a), asNumber(b); x != nil && y != nil {
		return r.calculate(operator, x, y)
	}
	var result object
	switch operator {
	case "+":
		result = r.add(a, b)
	case "-":
		refuseSetOperation(a, b)
	case "*":
		if result = r.repeat(a, b); result == nil {
			result = r.repeat(b, a)
		}
	case "%":
		if format, ok := asText(a); ok {
			refuseMarkup(a, "formatting with")
			return r.formatPercent(format, b)
		}
	}
	if result == nil {
		mismatch := problem("%s cannot be used on %s and %s", operator, describe(r.defined(a)), describe(r.defined(b)))
		raise(mismatch.Hintf("join text with ~, or convert it with | int or | float"))
	}
	return result
}

func refuseMarkup(v object, doing string) {
	if _, marked := v.(markup); marked {
		refuse(doing+" a string from e, safe or tojson", `make it plain first, with ~ ""`)
	}
}

func (r *renderer) concatenate(a, b string) string {
	r.reserve(len(a) + len(b))
	return a + b
}

func (r *renderer) add(a, b object) object {
	if x, y, ok := r.alikeSequences(a, b); ok {
		return likeSequence(a, slices.Concat(x, y))
	}
	x, leftIsText := asText(a)
	y, rightIsText := asText(b)
	switch {
	case !leftIsText || !rightIsText:
		return nil
	case like(a, "") == markup("") || like(b, "") == markup(""):
		return markup(r.concatenate(string(r.escape(a)), string(r.escape(b))))
	}
	return r.concatenate(x, y)
}

func (r *renderer) repeat(v, times object) object {
	if _, isFloat := times.(float64); isFloat || asNumber(times) == nil {
		return nil
	}
	count := max(r.integer(times, ""), 0)
	if text, ok := asText(v); ok {
		return like(v, r.repeatText(text, count))
	}
	items, ok := r.sequenceItems(v)
	if !ok {
		return nil
	}
	count = min(count, maxSteps+1)
	r.spend(len(items) * count)
	if len(items) == 0 {
		count = 0
	}
	return likeSequence(v, slices.Repeat(items, count))
}

func (r *renderer) repeatText(text string, count int) string {
	count = max(0, min(count, maxBytes+1))
	r.reserve(len(text) * count)
	return strings.Repeat(text, count)
}

func (r *renderer) join(parts []string, separator string) string {
	size := len(separator) * len(parts)
	for _, part := range parts {
		size += len(part)
	}
	r.reserve(size)
	return strings.Join(parts, separator)
}

func (r *renderer) replace(text, old, replacement string, count int) string {
	matches := strings.Count(text, old)
	if count >= 0 {
		matches = min(matches, count)
	}
	r.reserve(len(text) + matches*len(replacement))
	return strings.Replace(text, old, replacement, matches)
}

// escape is the filter e.
func (r *renderer) escape(v object) markup {
	switch v.(type) {
	case markup, *module:
		return markup(r.str(v))
	}
	text := r.str(v)
	for _, pair := range [...][2]string{{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"'", "&#39;"}, {`"`, "&#34;"}} {
		text = r.replace(text, pair[0], pair[1], -1)
	}
	return markup(text)
}
