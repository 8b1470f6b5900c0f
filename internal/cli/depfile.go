package cli

import (
	"cmp"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/factmill/factmill/internal/depfile"
	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/internal/watch"
)

// depfileFlags are --depfile and --depfile-target.
type depfileFlags struct {
	file, target string
}

// parseDepfile checks the flags, and returns them with the file as a path from the working directory.
func (a *app) parseDepfile(cmd *cobra.Command, f depfileFlags) (depfileFlags, error) {
	if err := cmp.Or(refuseBlank(cmd, "depfile", f.file), refuseBlank(cmd, "depfile-target", f.target)); err != nil {
		return f, err
	}
	if f.file == "" {
		if f.target != "" {
			return f, usagef("--depfile-target needs --depfile")
		}
		return f, nil
	}
	f.file = a.resolve(f.file)
	if info, err := os.Stat(f.file); err == nil && !info.Mode().IsRegular() {
		return f, usagef("--depfile names %s, which is not a regular file", f.file)
	}
	if !depfile.CanName(f.ruleTarget()) {
		return f, usagef("make cannot name the target %q; choose a plainer name", f.ruleTarget())
	}
	return f, nil
}

func (f depfileFlags) ruleTarget() string { return cmp.Or(f.target, f.file) }

// write records a run that succeeded.
func (f depfileFlags) write(read *watch.Recorder, report *diag.Report) error {
	var inputs []string
	for _, input := range slices.Concat(read.Files(), read.Dirs()) {
		if depfile.CanName(input) {
			inputs = append(inputs, input)
			continue
		}
		report.Add(diag.Subject{}, diag.Warnf(diag.Pos{}, "make cannot name %q, so an edit to it will not start a run", input).
			Hintf(`rename it, without any of = ; %% * ? | \`))
	}
	err := depfile.Write(f.file, f.ruleTarget(), inputs)
	// An edit made during the run is older than the stamp. A prerequisite that never exists has it built once more.
	if err == nil && read.Changed() {
		err = depfile.Write(f.file, f.ruleTarget(), append(inputs, f.ruleTarget()+".again"))
	}
	return f.explain(err)
}

// abandon makes sure that a run that did not succeed is tried again. Where the stamp is another file, the old rule
// must stay: it is what shows that stamp to be out of date.
func (f depfileFlags) abandon() error {
	if f.ruleTarget() != f.file {
		return nil
	}
	return f.explain(depfile.Remove(f.file))
}

func (f depfileFlags) explain(err error) error {
	if err == nil {
		return nil
	}
	return diag.Errorf(diag.Pos{}, "cannot write the depfile %s: %v", f.file, err).Hintf("check the path and its permissions")
}
