package jinja

import (
	"maps"

	"github.com/factmill/factmill/internal/diag"
)

// context is what a template shares with its blocks and with the templates it extends.
type context struct {
	// names holds what was handed down by an including template, and what was set at the top level since.
	names    map[string]object
	exported map[string]bool
	// blocks lists the definitions of each block, the one that overrides the others first.
	blocks map[string][]*block
	// extends is the template to render after the current one.
	extends       *Template
	seesVariables bool
}

func (c *context) find(name string) object {
	if v, found := c.names[name]; found {
		return v
	}
	return unresolved{}
}

func (c *context) publish(name string, v object, exported bool) {
	if c.exported == nil {
		c.exported = map[string]bool{}
	}
	if c.names == nil {
		c.names = map[string]object{}
	}
	c.names[name], c.exported[name] = v, exported
}

// derive returns a context that sees all that the frame does.
func (f *frame) derive() *context {
	names := f.locals()
	maps.DeleteFunc(names, func(_ string, v object) bool { return v == nil || v == unresolved{} })
	f.spend(len(f.context.names))
	for name, v := range f.context.names {
		if names[name] == nil {
			names[name] = v
		}
	}
	return &context{names: names, seesVariables: f.context.seesVariables}
}

func (r *renderer) renderTemplate(t *Template, c *context) {
	c.addBlocks(t)
	for depth := 0; t != nil; depth++ {
		if depth > maxDepth {
			fail("templates extend each other in a circle")
		}
		r.checkNeeds(t.needs)
		f := (&frame{renderer: r, context: c}).enter(t.root.scope)
		f.fill(t.self, &selfReference{c})
		t.root.statements.run(f)
		t, c.extends = c.extends, nil
	}
}

func (c *context) addBlocks(t *Template) {
	for _, b := range t.blocks {
		if c.blocks == nil {
			c.blocks = map[string][]*block{}
		}
		c.blocks[b.name] = append(c.blocks[b.name], b)
	}
}

// load returns the first template of those named that exists. If none does, it fails or, if optional, returns nil.
func (r *renderer) load(names []object, optional bool) *Template {
	first := ""
	for _, item := range names {
		if _, skipped := item.(*undefined); skipped && len(names) > 1 {
			continue
		}
		name := r.text(item, "the name of a template")
		if first == "" {
			first = name
		}
		if r.options.Load == nil {
			continue
		}
		r.spend(loadCost)
		t, err := r.options.Load(name, r.at.File)
		if err != nil {
			raise(err)
		}
		if t != nil {
			return t
		}
	}
	switch {
	case optional:
	case first != "" && r.options.Missing != nil:
		raise(r.options.Missing(first, r.at.File))
	default:
		fail("there is no template %q", first)
	}
	return nil
}

type extendsStatement struct {
	at   diag.Pos
	name expression
}

func (s *extendsStatement) run(f *frame) flow {
	name := s.name.eval(f)
	if f.at = s.at; f.context.extends != nil {
		fail("a template can extend only one other")
	}
	f.context.extends = f.load([]object{name}, false)
	f.context.addBlocks(f.context.extends)
	return onward
}

type includeStatement struct {
	at                    diag.Pos
	names                 expression
	optional, withContext bool
}

func (s *includeStatement) run(f *frame) flow {
	given := s.names.eval(f)
	f.at = s.at
	names := []object{given}
	if _, single := asText(given); !single {
		if names = nil; f.truth(given) {
			names = f.collect(given)
		}
	}
	switch t := f.load(names, s.optional); {
	case t == nil:
	case s.withContext:
		f.follow(func() { f.renderTemplate(t, f.derive()) })
	default:
		f.write(f.sharedModule(t).text, &output{at: s.at})
	}
	return onward
}

// module is an imported template.
type module struct {
	*context
	text string
}

func (m *module) attribute(_ *renderer, name string) object {
	if !m.exported[name] {
		return nil
	}
	return m.names[name]
}

func (r *renderer) newModule(t *Template, c *context) *module {
	m := &module{context: c}
	r.follow(func() { m.text = r.captured(func() { r.renderTemplate(t, c) }) })
	return m
}

// sharedModule runs a template without context, once in each render.
func (r *renderer) sharedModule(t *Template) *module {
	if r.modules[t] == nil {
		made := r.newModule(t, &context{})
		if r.modules == nil {
			r.modules = map[*Template]*module{}
		}
		r.modules[t] = made
	}
	return r.modules[t]
}

type importStatement struct {
	at          diag.Pos
	name        expression
	targets     []importTarget
	withContext bool
}

type importTarget struct {
	exported string // or "" for the whole template
	target
}

func (s *importStatement) run(f *frame) flow {
	name := s.name.eval(f)
	f.at = s.at
	var imported *module
	if t := f.load([]object{name}, false); s.withContext {
		imported = f.newModule(t, f.derive())
	} else {
		imported = f.sharedModule(t)
	}
	for _, t := range s.targets {
		var v object = imported
		if f.at = t.at; t.exported != "" {
			v = f.dotted(imported, t.exported)
		}
		if f.slots[t.slot] = v; t.top {
			f.context.publish(t.name, v, false)
		}
	}
	return onward
}

type block struct {
	body
	name                  string
	at                    diag.Pos
	top, scoped, required bool
	self, super           int // slots, or noSlot
}

func (b *block) run(f *frame) flow {
	c := f.context
	if b.top && c.extends != nil {
		return onward
	}
	if f.at = b.at; b.required && len(c.blocks[b.name]) < 2 {
		raise(problem("the block %q is required", b.name).Hintf("define it in the template that extends this one"))
	}
	if b.scoped {
		c = f.derive()
		c.blocks = f.context.blocks
	}
	f.follow(func() { (&blockReference{c, c.blocks[b.name]}).render(f.renderer) })
	return onward
}

// blockReference is super, or an attribute of self: the first of definitions, which overrides the rest.
type blockReference struct {
	context     *context
	definitions []*block
}

func (b *blockReference) render(r *renderer) {
	definition := b.definitions[0]
	f := (&frame{renderer: r, context: b.context}).enter(definition.scope)
	f.fill(definition.self, &selfReference{b.context})
	f.fill(definition.super, b.attribute(r, "super"))
	definition.statements.run(f)
}

func (b *blockReference) call(r *renderer, a arguments) object {
	a.bind("a block", signature{})
	return r.captured(func() { b.render(r) })
}

func (b *blockReference) attribute(_ *renderer, name string) object {
	switch {
	case name == "name":
		return b.definitions[0].name
	case name != "super":
		return nil
	case len(b.definitions) == 1:
		return &undefined{at: b.definitions[0].at, reason: "this block overrides none, so it has no super"}
	}
	return &blockReference{b.context, b.definitions[1:]}
}

// selfReference is the variable self.
type selfReference struct{ context *context }

func (s *selfReference) attribute(_ *renderer, name string) object {
	if definitions := s.context.blocks[name]; definitions != nil {
		return &blockReference{s.context, definitions}
	}
	return nil
}
