package jinja

import "strings"

// addGeneratorFilters defines the filters that give a generator. As in Python, they do nothing until it is read.
func addGeneratorFilters(t table) {
	add := func(names, parameters string, start func(c call) iterator) {
		t.add(names, parameters, func(c call) object { return lazily(func() iterator { return start(c) }) })
	}
	add("map", "* **", filterMap)
	add("select reject selectattr rejectattr", "* **", filterSelect)
	add("batch", "linecount fill_with?", filterBatch)
	add("slice", "slices fill_with?", filterSlice)
	add("items", "", func(c call) iterator {
		if is[*undefined](c.self) {
			return c.overItems(nil)
		}
		return c.iterate(&dictView{c.dict(c.self, c.describeSelf()), "items"})
	})
	add("unique", "case_sensitive? attribute?", func(c call) iterator {
		keyOf, seen := c.sortKey(c.args[1], nil, c.flag(0)), map[object]bool{}
		return c.iterate(c.self).where(func(item object) bool {
			key := c.mustHash(keyOf(item))
			first := !seen[key]
			seen[key] = true
			return first
		})
	})
}

func (next iterator) where(keep func(item object) bool) iterator {
	return func() object {
		for {
			if item := next(); item == nil || keep(item) {
				return item
			}
		}
	}
}

// named returns the filter or test that the first of a's positional arguments names, with the rest as its arguments.
func (c call) named(a arguments, isTest bool) func(item object) object {
	name := a.positional[0]
	a.positional = a.positional[1:]
	return func(item object) object {
		c.descend()
		defer c.ascend()
		return c.apply(c.text(name, "the name of a filter or test"), isTest, item, a)
	}
}

func filterMap(c call) iterator {
	if !c.truth(c.self) {
		return c.overItems(nil)
	}
	var change func(object) object
	if len(c.rest.positional) > 0 {
		change = c.named(c.rest, false)
	} else {
		args := c.rest.bind("map", parseSignature("attribute default?")).args
		change = c.getter(args[0], args[1])
	}
	next := c.iterate(c.self)
	return func() object {
		if item := next(); item != nil {
			return change(item)
		}
		return nil
	}
}

func filterSelect(c call) iterator {
	if !c.truth(c.self) {
		return c.overItems(nil)
	}
	get, test, a := itself, itself, c.rest
	if strings.HasSuffix(c.name, "attr") {
		if len(a.positional) == 0 {
			fail("%s needs the name of an attribute", c.name)
		}
		get, a.positional = c.getter(a.positional[0], nil), a.positional[1:]
	}
	if len(a.positional) > 0 {
		test = c.named(a, true)
	}
	wanted := strings.HasPrefix(c.name, "select")
	return c.iterate(c.self).where(func(item object) bool { return c.truth(test(get(item))) == wanted })
}

func filterBatch(c call) iterator {
	next := c.iterate(c.self)
	var batch []object
	return func() object {
		for item := next(); item != nil; item = next() {
			if full := batch; c.equal(int64(len(batch)), c.args[0]) {
				batch = []object{item}
				return newList(full)
			}
			batch = append(batch, item)
		}
		if len(batch) == 0 {
			return nil
		}
		last := batch
		for batch = nil; given(c.args[1]) && len(last) < c.intArg(0, 0); c.spend(1) {
			last = append(last, c.args[1])
		}
		return newList(last)
	}
}

func filterSlice(c call) iterator {
	items, count := c.collect(c.self), c.intArg(0, 0)
	if count == 0 {
		fail("slice cannot make 0 slices")
	}
	size, longer := len(items)/count, len(items)%count
	return c.byIndex(func() int { return count }, func(i int) object {
		column := pick(items, i*size+min(i, longer), (i+1)*size+min(i+1, longer), 1)
		if i >= longer && given(c.args[1]) {
			column = append(column, c.args[1])
		}
		return newList(column)
	})
}
