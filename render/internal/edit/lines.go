package edit

import (
	"cmp"
	"slices"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// span is a range of lines or list items.
type span struct{ from, to int }

func cut[T any](parts []T, s span) []T { return parts[s.from:s.to] }

// region is a stretch of a three-way comparison, in each of its sequences.
type region struct{ was, now, current span }

// hunk is one side's replacement of a span of the common base.
type hunk struct {
	span
	side   int // 0 for the edit, 1 for what is generated
	length int
}

func (h hunk) isInsertion() bool { return h.from == h.to }

func (h hunk) isOneForOne() bool { return h.to-h.from == 1 && h.length == 1 }

// collides reports whether a hunk and a later one cannot be applied independently. Unlike in git, neighbours can,
// since adjacent lines of a configuration rarely belong together; but not where their order would be a guess.
func (h hunk) collides(later hunk) bool {
	if later.from != h.to || h.side == later.side {
		return later.from < h.to
	}
	return h.isInsertion() && !later.isOneForOne() || later.isInsertion() && !h.isOneForOne()
}

func hunksOf(side int, was, changed []string) []hunk {
	var hunks []hunk
	for _, d := range lcs.DiffLines(was, changed) {
		length := d.ReplEnd - d.ReplStart
		if length != d.End-d.Start {
			hunks = append(hunks, hunk{span{d.Start, d.End}, side, length})
			continue
		}
		for i := d.Start; i < d.End; i++ {
			hunks = append(hunks, hunk{span{i, i + 1}, side, 1})
		}
	}
	return hunks
}

// regions divides three sequences into stretches that can each be merged by itself.
func regions(was, now, current []string) []region {
	hunks := append(hunksOf(0, was, now), hunksOf(1, was, current)...)
	slices.SortStableFunc(hunks, func(a, b hunk) int { return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to)) })
	var all []region
	var last region
	extend := func(to int, growth [2]int) {
		length := to - last.was.to
		last = region{span{last.was.to, to}, span{last.now.to, last.now.to + length + growth[0]},
			span{last.current.to, last.current.to + length + growth[1]}}
		all = append(all, last)
	}
	for len(hunks) > 0 {
		extend(hunks[0].from, [2]int{})
		var growth [2]int
		size, to := 0, 0
		for ; size < len(hunks); size++ {
			next := hunks[size]
			if size > 0 && !slices.ContainsFunc(hunks[:size], func(h hunk) bool { return h.collides(next) }) {
				break
			}
			to = max(to, next.to)
			growth[next.side] += next.length - (next.to - next.from)
		}
		extend(to, growth)
		hunks = hunks[size:]
	}
	extend(len(was), [2]int{})
	return all
}

// mergeSequences merges lines or items, which are the same where their names are. It leaves to settle each stretch
// that both sides changed differently.
func mergeSequences[T any](was, now, current []T, name func(T) string, settle func(at int, was, now, current []T) []T) []T {
	var names [3][]string
	for i, parts := range [][]T{was, now, current} {
		for _, part := range parts {
			names[i] = append(names[i], name(part))
		}
	}
	var merged []T
	for _, r := range regions(names[0], names[1], names[2]) {
		switch old, edited, generated := cut(names[0], r.was), cut(names[1], r.now), cut(names[2], r.current); {
		case slices.Equal(edited, old), slices.Equal(edited, generated):
			merged = append(merged, cut(current, r.current)...)
		case slices.Equal(generated, old):
			merged = append(merged, cut(now, r.now)...)
		default:
			merged = append(merged, settle(r.current.from, cut(was, r.was), cut(now, r.now), cut(current, r.current))...)
		}
	}
	return merged
}
