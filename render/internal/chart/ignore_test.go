package chart

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"helm.sh/helm/v4/pkg/ignore"
)

func TestIgnoresWhatHelmDoes(t *testing.T) {
	rules := []string{"", "# a", "*.txt", "a", "a/", "/a", "/a/", "a/b", "a/*.txt", "!a", "!a/", "!*.txt", "[a-c].?xt", ".*", " b \r", "*/", "a/**", "[a"}
	files := fstest.MapFS{"a/b/a": {}, "a/c.txt": {}, "b": {}, "c.txt": {}, "templates/.x": {}, "templates/a/.x": {}, ".git/x": {}}
	for _, first := range rules {
		for _, second := range rules {
			text := first + "\n" + second
			theirs, theirErr := ignore.Parse(strings.NewReader(text))
			ours, err := parseIgnore(".helmignore", text)
			if (err == nil) != (theirErr == nil) {
				t.Fatalf("%q: our error is %v, and Helm's %v", text, err, theirErr)
			} else if err != nil {
				continue
			}
			theirs.AddDefaults()
			err = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, _ error) error {
				info, err := entry.Info()
				if want := theirs.Ignore(name, info); name != "." && ours.hide(name, entry.IsDir()) != want {
					t.Errorf("%q: hiding %s should be %t", text, name, want)
				}
				return err
			})
			if err != nil {
				t.Fatal(err)
			}
		}
	}
}
