// Package style colours text for a terminal.
package style

import (
	"strings"
	"unicode"
)

// Palette colours text if it is true, and leaves it alone if it is false.
type Palette bool

func (p Palette) paint(code, text string) string {
	if !p || text == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// Bold is for what the eye should find first.
func (p Palette) Bold(text string) string { return p.paint("1", text) }

// Dim is for what can be skipped.
func (p Palette) Dim(text string) string { return p.paint("2", text) }

// Red is for errors and removals.
func (p Palette) Red(text string) string { return p.paint("31", text) }

// Green is for winners and additions.
func (p Palette) Green(text string) string { return p.paint("32", text) }

// Yellow is for warnings and changes.
func (p Palette) Yellow(text string) string { return p.paint("33", text) }

// Cyan is for places and hints.
func (p Palette) Cyan(text string) string { return p.paint("36", text) }

// Inert replaces the control characters in users' text, which a terminal would otherwise obey.
func Inert(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
