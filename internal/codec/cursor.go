package codec

import (
	"strings"
	"unicode/utf8"

	"github.com/factmill/factmill/internal/diag"
)

// posAt returns the position of the character at offset.
func posAt(file string, text []byte, offset int) diag.Pos {
	c := cursor{text: string(text[:offset])}
	c.advance(offset)
	return c.pos(file, 1)
}

// cursor walks through a text and keeps count of lines and columns.
type cursor struct {
	text         string // what is still to be read
	line, column int    // from 0
}

// advance passes size bytes and returns them.
func (c *cursor) advance(size int) string {
	passed := c.text[:size]
	for i := range size {
		if passed[i] == '\n' {
			c.line, c.column = c.line+1, 0
		} else if utf8.RuneStart(passed[i]) {
			c.column++
		}
	}
	c.text = c.text[size:]
	return passed
}

// skip passes any of the given characters.
func (c *cursor) skip(characters string) {
	c.advance(len(c.text) - len(strings.TrimLeft(c.text, characters)))
}

// until passes and returns the text before the first of the stop characters, or all that is left.
func (c *cursor) until(stop string) string {
	if end := strings.IndexAny(c.text, stop); end >= 0 {
		return c.advance(end)
	}
	return c.advance(len(c.text))
}

// accept passes prefix, if that comes next.
func (c *cursor) accept(prefix string) bool {
	found := strings.HasPrefix(c.text, prefix)
	if found {
		c.advance(len(prefix))
	}
	return found
}

func (c *cursor) pos(file string, width int) diag.Pos {
	return diag.Pos{File: file, Line: c.line + 1, Column: c.column + 1, Width: width}
}
