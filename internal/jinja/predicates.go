package jinja

import "math/big"

func is[T any](v object) bool {
	_, ok := v.(T)
	return ok
}

func isText(v object) bool { return is[string](v) || is[markup](v) }

func isInteger(v object) bool { return is[int64](v) || is[*big.Int](v) }

// addTests defines what can follow the word is.
func addTests(t table) {
	simple := func(name string, holds func(v object) bool) {
		t.add(name, "", func(c call) object { return holds(c.self) })
	}
	simple("defined", func(v object) bool { return !is[*undefined](v) })
	simple("undefined", is[*undefined])
	simple("none", is[none])
	simple("boolean", is[bool])
	simple("true", func(v object) bool { return v == true })
	simple("false", func(v object) bool { return v == false })
	simple("integer", isInteger)
	simple("float", is[float64])
	simple("number", func(v object) bool { return asNumber(v) != nil })
	simple("string", isText)
	simple("mapping", is[*dict])
	simple("callable", func(v object) bool { return is[callable](v) || is[*undefined](v) })
	simple("escaped", func(v object) bool { return is[markup](v) || is[*module](v) })
	simple("sequence", func(v object) bool {
		if u, ok := v.(*undefined); ok {
			return u.lenient
		}
		return isText(v) || is[*list](v) || is[*tuple](v) || is[*dict](v) || is[*span](v)
	})
	t.add("iterable", "", func(c call) object { return is[*dict](c.self) || is[*loop](c.self) || c.iteratorOf(c.self) != nil })
	t.add("lower", "", func(c call) object { return hasOnlyCase(c.str(c.self), isLower) })
	t.add("upper", "", func(c call) object { return hasOnlyCase(c.str(c.self), isUpper) })

	leaves := func(c call, divisor object, remainder int64) object {
		return c.equal(c.operate("%", c.self, divisor), remainder)
	}
	t.add("odd", "", func(c call) object { return leaves(c, int64(2), 1) })
	t.add("even", "", func(c call) object { return leaves(c, int64(2), 0) })
	t.add("divisibleby", "num", func(c call) object { return leaves(c, c.args[0], 0) })

	for operator, names := range map[string]string{
		"==": "eq equalto", "!=": "ne", "<": "lt lessthan", "<=": "le", ">": "gt greaterthan", ">=": "ge",
	} {
		t.add(operator+" "+names, "other /", func(c call) object { return c.compare(operator, c.self, c.args[0]) })
	}
	t.add("in", "seq", func(c call) object { return c.contains(c.args[0], c.self) })
	t.add("sameas", "other", func(c call) object { return c.identical(c.self, c.args[0]) })
	t.add("filter test", "", func(c call) object {
		name, ok := c.mustHash(c.self).(string)
		return ok && c.knows(name, c.name == "test")
	})
}

// identical is Python's "is". Whether equal strings or numbers are one object is up to the interpreter.
func (r *renderer) identical(a, b object) bool {
	if n, ok := a.(int64); ok && -5 <= n && n <= 256 || is[bool](a) {
		return a == b
	}
	immutable := isText(a) || asNumber(a) != nil || is[*tuple](a) || is[*function](a)
	if immutable && describe(a) == describe(b) && (isNaN(a) || r.equal(a, b)) {
		refuse("sameas on equal strings, numbers or tuples", "use ==")
	}
	return a == b
}
