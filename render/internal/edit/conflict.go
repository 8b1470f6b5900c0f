package edit

import (
	"fmt"
	"slices"

	"github.com/factmill/factmill/internal/diag"
)

// narrowed points a clash over a removed or replaced collection at the first thing in it that is different now.
func (c Clash) narrowed() Clash {
	if c.Lost != "" || !isCollection(c.Was) || isCollection(c.Now) || c.Current == nil {
		return c
	}
	if differences := diff(c.Field, c.Was, c.Current); len(differences) > 0 {
		c.Field, c.Was, c.Current = differences[0].Field, differences[0].Was, differences[0].Now
	}
	return c
}

// Conflicts returns the clashes, narrowed and without repeats.
func (o Outcome) Conflicts() []Clash {
	var clashes []Clash
	for _, c := range o.Clashes {
		clashes = append(clashes, c.narrowed())
	}
	return slices.CompactFunc(clashes, func(a, b Clash) bool { return a.Line == b.Line && slices.Equal(a.Field, b.Field) })
}

// Describe gives a clash as an error with its three values. flags select the variant on a command line.
func (o Outcome) Describe(c Clash, flags string) *diag.Diagnostic {
	place := (&Change{Subject: o.Subject, Field: c.Field}).Place()
	if c.Line > 0 {
		place += fmt.Sprintf(", line %d,", c.Line)
	}
	was, now, current := show(c.Was), show(c.Now), show(c.Current)
	if o.Subject.Hides(c.Field) {
		was, now, current = "(hidden)", "(hidden)", "(hidden)"
	}
	if c.Gone != nil {
		current = fmt.Sprintf("(absent, as is all of %s)", c.Gone)
	}
	hint := fmt.Sprintf("let the edit win with `factmill keep --rebase %s`, or take the new value with `factmill keep --drop --conflicting %[1]s`", flags)
	if c.Lost != "" {
		current = "(" + c.Lost + ")"
		hint = fmt.Sprintf("end the edit with `factmill keep --drop --conflicting %s`, or give it another resource or field in the edit file", flags)
	}
	return diag.Errorf(o.At, "the kept edit to %s conflicts with what is generated now", place).
		Notef(diag.Pos{}, "kept because:  %s", o.Reason).
		Notef(diag.Pos{}, "it replaced:   %s", was).
		Notef(diag.Pos{}, "the edit:      %s", now).
		Notef(diag.Pos{}, "generated now: %s", current).Hintf("%s", hint)
}

// Unneeded returns the warning for a change that made no difference.
func (o Outcome) Unneeded(flags string) *diag.Diagnostic {
	warning := diag.Warnf(o.At, "the kept edit to %s is no longer needed: the same is generated now", o.Place())
	if o.Comment != "" {
		warning = diag.Warnf(o.At, "the kept comment on %s is no longer needed: it is generated now, or its field is not", o.Place())
	}
	return warning.Hintf("end it with `factmill keep --drop --redundant %s`", flags)
}
