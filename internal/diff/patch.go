package diff

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// filePatch is the change to one file. It has no hunks if the file is empty and comes or goes.
type filePatch struct {
	path   string
	action Action
	hunks  string
}

func patchVariant(pair Pair) (patches []filePatch) {
	before, after := pair.Old.byPath(), pair.New.byPath()
	add := func(name string, action Action) {
		_, hunks, _ := strings.Cut(udiff.Unified("a", "b", before[name], after[name]), "+++ b\n")
		patches = append(patches, filePatch{name, action, hunks})
	}
	for name := range before {
		if _, stays := after[name]; stays {
			add(name, Changed)
		} else {
			add(name, Removed)
		}
	}
	for name := range after {
		if _, was := before[name]; !was {
			add(name, Added)
		}
	}
	return patches
}

func (s *Side) byPath() map[string]string {
	files := map[string]string{}
	if s != nil {
		for _, file := range s.Files {
			files[path.Join(s.Dir, file.Path)] = string(file.Data)
		}
	}
	return files
}

// Patch returns a unified diff to apply in the project root, which lies at prefix in its git checkout.
//
// git takes plain headers as relative to where it runs, but its own as relative to the top of the checkout. Only an
// empty file needs one of its own, and those go last, or the next plain header would be read as part of it.
func (r *Report) Patch(prefix string) string {
	var text, empty strings.Builder
	slices.SortFunc(r.patches, func(a, b filePatch) int {
		return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(b.action, a.action))
	})
	for _, p := range r.patches {
		from, to, event := "a/"+p.path, "b/"+p.path, "new"
		if strings.Contains(p.path, " ") {
			from, to = from+"\t", to+"\t"
		}
		switch p.action {
		case Added:
			from = "/dev/null"
		case Removed:
			to, event = "/dev/null", "deleted"
		}
		if p.hunks != "" {
			fmt.Fprintf(&text, "--- %s\n+++ %s\n%s", from, to, p.hunks)
		} else if p.action != Changed {
			fmt.Fprintf(&empty, "diff --git a/%[1]s b/%[1]s\n%s file mode 100644\n", path.Join(prefix, p.path), event)
		}
	}
	return text.String() + empty.String()
}
