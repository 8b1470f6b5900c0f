package jinja

import "math/big"

func addFunctions(t table) {
	t.add("range", "start stop? step? /", func(c call) object {
		if c.args[1] == nil {
			return c.newSpan(int64(0), c.args[0], int64(1))
		}
		return c.newSpan(c.args[0], c.args[1], c.or(2, int64(1)))
	})
	t.add("dict", "pairs? / **", func(c call) object { return new(dict).update(c.renderer, c.args[0], c.rest.keywords) })
	t.add("namespace", "pairs? / **", func(c call) object {
		return &namespace{new(dict).update(c.renderer, c.args[0], c.rest.keywords)}
	})
	t.add("cycler", "*", func(c call) object {
		if len(c.rest.positional) == 0 {
			fail("cycler needs at least one item")
		}
		return &cycler{items: c.rest.positional}
	})
	t.add("joiner", "sep?", func(c call) object {
		used := false
		return method(nil, "a joiner", "", func(call) object {
			if !used {
				used = true
				return ""
			}
			return c.or(0, ", ")
		})
	})
	t.refuse("function", "lipsum", "its text is random, and a render must give the same each time")
}

func (r *renderer) newSpan(start, stop, step object) *span {
	const maxBoundBits = 61 // so that no difference of two overflows
	var bounds [3]int64
	for i, v := range [...]object{start, stop, step} {
		r.integer(v, "an argument of range")
		if toBig(asNumber(v)).BitLen() > maxBoundBits {
			refuse("a range beyond 2**61", "loop over a small range, and add the offset")
		}
		bounds[i] = asNumber(v).(int64)
	}
	s := &span{start: bounds[0], stop: bounds[1], step: bounds[2]}
	switch {
	case s.step == 0:
		fail("the step of a range cannot be 0")
	case s.step > 0 && s.start < s.stop:
		s.length = int((s.stop-s.start-1)/s.step + 1)
	case s.step < 0 && s.start > s.stop:
		s.length = int((s.start-s.stop-1)/-s.step + 1)
	}
	if s.length >= maxIndex {
		refuse("a range of 2**40 numbers or more", "calculate the numbers you need")
	}
	return s
}

type namespace struct{ attributes *dict }

func (n *namespace) attribute(_ *renderer, name string) object { return n.attributes.lookUp(name) }

type cycler struct {
	items    []object
	position int
}

func (y *cycler) attribute(_ *renderer, name string) object {
	switch name {
	case "current":
		return y.items[y.position]
	case "items":
		return newTuple(y.items...)
	case "pos":
		return int64(y.position)
	case "next":
		return method(y, name, "", func(call) object {
			current := y.items[y.position]
			y.position = (y.position + 1) % len(y.items)
			return current
		})
	case "reset":
		return method(y, name, "", func(call) object {
			y.position = 0
			return none{}
		})
	}
	return nil
}

func addNumberMethods(integers, floats table) {
	integers.add("bit_length", "", func(c call) object { return int64(toBig(asNumber(c.self)).BitLen()) })
	floats.add("is_integer", "", func(c call) object {
		f := c.self.(float64)
		return isFinite(f) && big.NewFloat(f).IsInt()
	})
}
