package jinja

import (
	"bytes"
	"sort"

	"github.com/factmill/factmill/internal/diag"
)

// Output is a rendered template.
type Output struct {
	Text  []byte
	marks []mark
}

// mark says which statement wrote the text from an offset up to the next mark.
type mark struct {
	offset int
	by     *output
}

// Source returns the place that wrote a line of the text, counted from 1, and whether all of it stands there as it is.
func (o Output) Source(line int) (at diag.Pos, literal bool) {
	if len(o.marks) == 0 {
		return at, false
	}
	start := 0
	for ; line > 1; line-- {
		start += bytes.IndexByte(o.Text[start:], '\n') + 1
	}
	text, _, _ := bytes.Cut(o.Text[start:], []byte("\n"))
	first := sort.Search(len(o.marks), func(i int) bool { return o.marks[i].offset > start }) - 1
	literal = true
	for i := first; i < len(o.marks) && (i == first || o.marks[i].offset < start+len(text)); i++ {
		m := o.marks[i]
		if m.by.text == "" {
			return m.by.at, false
		}
		literal = i == first // a second piece means that a tag chose it
		at = diag.Pos{File: m.by.at.File, Line: m.by.at.Line + bytes.Count(o.Text[m.offset:max(start, m.offset)], []byte("\n"))}
	}
	return at, literal
}
