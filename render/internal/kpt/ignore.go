package kpt

import (
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/factmill/factmill/internal/codec"
	"github.com/factmill/factmill/internal/tree"
)

// ignored is the patterns of a .krmignore file.
type ignored []gitignore.Pattern

func readIgnored(files tree.Reader, dir string) (ignored, error) {
	file := path.Join(dir, ".krmignore")
	if kind, err := files.Kind(file); err != nil || kind == tree.Absent {
		return nil, err
	}
	data, err := files.Read(file)
	if err == nil {
		data, err = codec.Lines(file, data)
	}
	var patterns ignored
	for line := range strings.SplitSeq(string(data), "\n") {
		if strings.TrimSpace(line) != "" && line[0] != '#' {
			patterns = append(patterns, gitignore.ParsePattern(line, nil))
		}
	}
	return patterns, err
}

// hides reports whether a file of the package is ignored. As in git, nothing in an ignored directory can be taken back.
func (patterns ignored) hides(file string) bool {
	matcher, parts := gitignore.NewMatcher(patterns), strings.Split(file, "/")
	for depth := 1; depth <= len(parts); depth++ {
		if matcher.Match(parts[:depth], depth < len(parts)) {
			return true
		}
	}
	return false
}
