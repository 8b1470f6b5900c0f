package jinja

import (
	"math/big"
	"unicode/utf8"
)

// object is a Python value: none, bool, int64, *big.Int (only beyond int64), float64, string, markup, or a pointer to
// one of this package's types. nil is no value at all, such as an argument that was left out.
type object any

type none struct{}

// markup is a string that the filters e, safe and tojson have marked as HTML. Text added to it gets escaped.
type markup string

type tuple struct {
	items []object
	// group marks a result of groupby, whose items also have names.
	group bool
}

func newTuple(items ...object) *tuple { return &tuple{items: items} }

// span is a range.
type span struct {
	start, stop, step int64
	length            int
}

func (s *span) at(i int) object { return s.start + int64(i)*s.step }

// generator gives its items once, as they are asked for.
type generator struct{ next iterator }

// attributed is an object that has attributes of its own. attribute returns nil for one it lacks.
type attributed interface {
	attribute(r *renderer, name string) object
}

type callable interface {
	call(r *renderer, a arguments) object
}

func asText(v object) (string, bool) {
	switch v := v.(type) {
	case string:
		return v, true
	case markup:
		return string(v), true
	}
	return "", false
}

// like returns text as markup if model is.
func like(model object, text string) object {
	if _, marked := model.(markup); marked {
		return markup(text)
	}
	return text
}

// asNumber returns a number, or a bool as 0 or 1. For anything else it returns nil.
func asNumber(v object) object {
	switch v {
	case true:
		return int64(1)
	case false:
		return int64(0)
	}
	switch v.(type) {
	case int64, *big.Int, float64:
		return v
	}
	return nil
}

// given reports whether an optional argument is there and is not none.
func given(v object) bool { return v != nil && v != none{} }

// describe names a value's type as a message would.
func describe(v object) string {
	switch v.(type) {
	case none:
		return "none"
	case bool:
		return "a bool"
	case int64, *big.Int:
		return "an integer"
	case float64:
		return "a float"
	case string, markup:
		return "a string"
	case *list:
		return "a list"
	case *tuple:
		return "a tuple"
	case *dict:
		return "a dict"
	case *dictView:
		return "a view of a dict"
	case *span:
		return "a range"
	case *generator:
		return "a generator"
	case *undefined:
		return "undefined"
	case *namespace:
		return "a namespace"
	case *cycler:
		return "a cycler"
	case *macro:
		return "a macro"
	case *loop:
		return "a loop"
	case *module, *selfReference:
		return "a template"
	}
	return "a function"
}

func (r *renderer) wrongType(v object, what, wanted string) {
	fail("%s must be %s, not %s", what, wanted, describe(r.defined(v)))
}

func (r *renderer) text(v object, what string) string {
	text, ok := asText(v)
	if !ok {
		r.wrongType(v, what, "a string")
	}
	r.spend(len(text) / stepBytes)
	return text
}

func (r *renderer) number(v object, what string) object {
	number := asNumber(v)
	if number == nil {
		r.wrongType(v, what, "a number")
	}
	return number
}

// maxIndex bounds what integer returns, so that sums of its results cannot overflow.
const maxIndex = 1 << 40

// integer returns a count or an index. One beyond any real size is cut down to maxIndex.
func (r *renderer) integer(v object, what string) int {
	switch n := asNumber(v).(type) {
	case int64:
		return int(max(-maxIndex, min(n, maxIndex)))
	case *big.Int:
		return n.Sign() * maxIndex
	}
	r.wrongType(v, what, "an integer")
	return 0
}

func (r *renderer) dict(v object, what string) *dict {
	d, ok := v.(*dict)
	if !ok {
		r.wrongType(v, what, "a dict")
	}
	return d
}

func (r *renderer) truth(v object) bool {
	switch v := v.(type) {
	case bool:
		return v
	case nil, none:
		return false
	case int64:
		return v != 0
	case float64:
		return v != 0
	case string:
		return v != ""
	}
	size, sized := r.size(v)
	return size > 0 || !sized
}

// size returns the length of a value, if it has one.
func (r *renderer) size(v object) (int, bool) {
	switch v := v.(type) {
	case string, markup:
		return utf8.RuneCountInString(r.text(v, "")), true
	case *list:
		return v.length(), true
	case *tuple:
		return len(v.items), true
	case *dict:
		return v.length(), true
	case *dictView:
		return v.dict.length(), true
	case *span:
		return v.length, true
	case *loop:
		return v.size(), true
	case *undefined:
		v.check(r)
		return 0, true
	}
	return 0, false
}

func (r *renderer) length(v object) int {
	size, sized := r.size(v)
	if !sized {
		lacking := problem("%s has no length", describe(v))
		if _, ok := v.(*generator); ok {
			lacking = lacking.Hintf("add | list first")
		}
		raise(lacking)
	}
	return size
}
