package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/factmill/factmill/internal/diff"
)

func (a *app) affectedCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "affected",
		Short: "List the variants whose output differs",
		Long: `Print one target/app line for each variant that a render would change, add or remove or, with --since, that
renders differently from a git commit. After an error the list is incomplete, and the exit status is 1.`,
		Example: `  factmill affected
  factmill affected --since origin/main -o json`,
		Args:              takesArgs(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	f, format := a.addCompareFlags(cmd), addFormatFlag(cmd, "text", jsonFormat)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		report, _, err := a.compare(cmd, f, diff.Names)
		if report == nil {
			return err
		}
		if format.name == jsonFormat {
			return printJSON(a.stdout, report.Variants)
		}
		var lines strings.Builder
		for _, variant := range report.Variants {
			lines.WriteString(variant.String() + "\n")
		}
		_, err = io.WriteString(a.stdout, lines.String())
		return err
	}
	return cmd
}
