package cli

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/factmill/factmill/internal/diag"
)

//go:embed starter
var starterFiles embed.FS

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "init [DIR]",
		Short:   "Write a small working project",
		Long:    "Write a project with three clusters and one app into DIR, or the working directory. No file is overwritten.",
		Example: "  factmill init fleet && factmill render -C fleet",
		Args:    takesArgs(0, 1),
		RunE:    func(_ *cobra.Command, args []string) error { return a.writeStarter(a.resolve(strings.Join(args, ""))) },
	}
}

func (a *app) writeStarter(dir string) error {
	starter, err := fs.Sub(starterFiles, "starter")
	if err != nil {
		return err
	}
	var files []string
	err = fs.WalkDir(starter, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file := filepath.Join(dir, filepath.FromSlash(name))
		if _, err := os.Lstat(file); err == nil {
			return diag.Errorf(diag.Pos{}, "%s already exists", file).Hintf(`give a new directory, as in "factmill init fleet"`)
		}
		files = append(files, file)
		return nil
	})
	if err == nil {
		err = os.CopyFS(dir, starter)
	}
	if err != nil {
		return err
	}
	fmt.Fprintln(a.stdout, strings.Join(files, "\n"))
	where := ""
	if dir != "." {
		where = " -C " + dir
	}
	fmt.Fprintf(a.stderr, "\nNext:\n  factmill render%s\n  factmill explain apps.web.replicas -t prod-eu%s\n", where, where)
	return nil
}
