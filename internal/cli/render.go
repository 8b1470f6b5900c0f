package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/factmill/factmill/internal/cache"
	"github.com/factmill/factmill/internal/engine"
)

type renderFlags struct {
	*selectionFlags
	engine.RenderOptions
	out     string
	noCache bool
	format  *format
}

func (a *app) renderCommand() *cobra.Command {
	f := &renderFlags{}
	cmd := &cobra.Command{
		Use:   "render",
		Short: "Write one directory for every target and app",
		Long: `Render the selected variants into the output folder. Only files that factmill wrote are changed or removed,
and a variant that fails keeps its old output. Whole variants, and Namespaces, CRDs and PersistentVolumeClaims,
are removed only with --prune.`,
		Example: `  factmill render
  factmill render -l env=prod -a web
  factmill render --check`,
		Args:              takesArgs(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return a.render(cmd.Context(), cmd, f) },
	}
	f.selectionFlags, f.format = a.addSelectionFlags(cmd), addFormatFlag(cmd, "text", jsonFormat)
	flags := cmd.Flags()
	flags.BoolVar(&f.Check, "check", false, "write nothing; list what differs and exit with 3 if anything does")
	flags.StringVar(&f.out, "out", "", "write to `DIR` instead of the project's output folder")
	flags.BoolVar(&f.Prune, "prune", false, "remove the variants and protected resources that are no longer rendered")
	flags.BoolVar(&f.Overwrite, "overwrite", false, "discard edits made by hand in the output")
	flags.BoolVar(&f.noCache, "no-cache", false, "render everything, and neither read nor write the cache")
	flags.BoolVar(&f.ExplainCache, "explain-cache", false, "say why each variant was rebuilt")
	return cmd
}

func (a *app) render(ctx context.Context, cmd *cobra.Command, f *renderFlags) error {
	start := time.Now()
	if err := refuseBlank(cmd, "out", f.out); err != nil {
		return err
	}
	selection, root, err := a.openSelection(cmd, f.selectionFlags)
	if err != nil {
		return err
	}
	options := f.RenderOptions
	options.Selection, options.Label = selection, a.engine.OutputPath()
	options.Dir = filepath.Join(root, filepath.FromSlash(options.Label))
	if f.out != "" {
		options.Dir, options.Label = a.resolve(f.out), filepath.ToSlash(f.out)
	}
	if !f.noCache {
		options.CacheDir = cache.Dir()
	}
	options.Waiting = func() { fmt.Fprintf(a.stderr, "Waiting for another render of %s to finish\n", options.Label) }

	var summary *engine.Summary
	err = a.withProgress(func() (err error) {
		summary, err = a.engine.Render(ctx, options)
		return err
	})
	if summary == nil || errors.Is(err, context.Canceled) {
		return err
	}
	a.printProblems(err)
	a.outOfDate = summary.OutOfDate()
	return a.printSummary(summary, options, f.format, start)
}
