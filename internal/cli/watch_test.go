package cli_test

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/factmill/factmill/internal/cli"
)

func TestWatch(t *testing.T) {
	const projectFile = `target "a" {}
layer "all" { path = "facts" }
layer "extra" {
  path     = "extra/deep"
  optional = true
}
app "x" { package = "./p" }
`
	project := files{"factmill.hcl": projectFile, "facts/a.yaml": "size: first",
		"p/package.hcl": "step \"file\" {\npath = \"size.txt\"\ntext = facts.size\n}\n"}.write(t, t.TempDir())
	rename := func(from, to string) {
		requireSame(t, "renaming", nil, os.Rename(filepath.Join(project, from), filepath.Join(project, to)))
	}
	ctx, interrupt := context.WithTimeout(t.Context(), time.Minute)
	defer interrupt()
	printed, stderr := io.Pipe()
	status := make(chan int, 1)
	go func() {
		status <- cli.Run(ctx, []string{"render", "--watch", "--no-cache", "-C", project}, io.Discard, stderr)
		_ = stderr.Close() // closing a pipe cannot fail
	}()
	lines := bufio.NewScanner(printed)
	// await reads whole runs until one prints message and leaves size in the output.
	await := func(message, size string) {
		t.Helper()
		var run string
		for lines.Scan() {
			if run += lines.Text() + "\n"; !strings.HasPrefix(lines.Text(), "Watching") {
				continue
			}
			data, _ := os.ReadFile(filepath.Join(project, "out", "a", "x", "size.txt"))
			if strings.Contains(run, message) && strings.TrimSpace(string(data)) == size {
				return
			}
			t.Log(run)
			run = ""
		}
		t.Fatalf("no run printed %q and left %q", message, size)
	}
	await("1 written", "first")

	files{"facts/.a.tmp": "size: renamed"}.write(t, project)
	rename("facts/.a.tmp", "facts/a.yaml")
	await("1 written", "renamed")

	files{"factmill.hcl": "target {"}.write(t, project)
	await("factmill.hcl:1", "renamed")
	rename("factmill.hcl", "away")
	await("found nothing at factmill.hcl", "renamed")
	files{"factmill.hcl": projectFile, "extra/deep/b.yaml": "size: deep"}.write(t, project)
	await("1 written", "deep")

	files{"extra/deep/b.yaml": "size: ["}.write(t, project)
	await("b.yaml:1", "deep")
	interrupt()
	rest, _ := io.ReadAll(printed)
	requireSame(t, string(rest), 0, <-status)
}
