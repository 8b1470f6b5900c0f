package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/factmill/factmill/internal/diag"
)

const (
	// markdownLimit leaves room for a caller's own words in a GitHub comment, which holds 65,536 characters.
	markdownLimit = 60_000
	// closingRoom is kept for the note on what was left out.
	closingRoom = 4_000
	namedApps   = 10
)

// Markdown returns the changes as a pull-request comment. Whatever users wrote stands in code, where it is only text.
func (r *Report) Markdown() string {
	titled := *r
	if r.Since != "" {
		titled.Since = codeSpan(r.Since)
	}
	var text strings.Builder
	fmt.Fprintf(&text, "### factmill diff\n\n%s\n", titled.Summary())
	blocks, omitted := r.fit(markdownLimit - closingRoom - text.Len())
	for from := 0; from < len(r.Groups); {
		app, to := r.Groups[from].App, from
		for to < len(r.Groups) && r.Groups[to].App == app {
			to++
		}
		if body := strings.Join(blocks[from:to], ""); body != "" {
			text.WriteString(section(app, body))
		}
		from = to
	}
	if len(omitted) > 0 {
		fmt.Fprintf(&text, "\nLeft out for length: %d of %d changes, in %s. Run `factmill diff` to see them all.\n",
			len(omitted), len(r.Groups), diag.Enumerate(slices.Compact(slices.Sorted(slices.Values(omitted))), namedApps))
	}
	return text.String()
}

// fit returns each group's text, or "" and its app where there is no room. Removals come first, then the widest changes.
func (r *Report) fit(room int) (blocks, omitted []string) {
	order := make([]int, len(r.Groups))
	for i := range order {
		order[i] = i
	}
	rank := func(i int) int {
		if g := r.Groups[i]; g.Action == Removed && g.Field == "" {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(rank(a)-rank(b), len(r.Groups[b].Targets)-len(r.Groups[a].Targets))
	})
	blocks = make([]string, len(r.Groups))
	opened := map[string]bool{}
	for _, i := range order {
		g := r.Groups[i]
		block := strings.Join(g.lines(false), "\n") + "\n"
		size := len(block)
		if !opened[g.App] {
			size = len(section(g.App, block))
		}
		if size > room {
			omitted = append(omitted, codeSpan(g.App))
			continue
		}
		blocks[i], opened[g.App], room = block, true, room-size
	}
	return blocks, omitted
}

// section needs no longer fence: each line starts with a mark or four spaces, so none can close it.
func section(app, body string) string {
	return "\n#### " + codeSpan(app) + "\n\n```diff\n" + body + "```\n"
}

func codeSpan(text string) string {
	const width = 64
	text, ticks := window([]rune(text), 0, width), "`"
	for strings.Contains(text, ticks) {
		ticks += "`"
	}
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}
