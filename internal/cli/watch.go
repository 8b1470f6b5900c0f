package cli

import (
	"context"
	"fmt"

	"github.com/factmill/factmill/internal/watch"
)

// watch renders after every change until it is interrupted, which is its normal end.
func (a *app) watch(ctx context.Context, job renderJob) {
	for ctx.Err() == nil {
		read := watch.NewRecorder(job.root)
		if err := a.renderRecorded(ctx, job, read); ctx.Err() == nil {
			a.printProblems(err)
			fmt.Fprintln(a.stderr, a.stderr.palette.Dim("Watching for changes. Ctrl-C stops."))
		}
		a.stop()
		a.failed, a.outOfDate, a.pending = false, false, false
		if read.Wait(ctx) != nil {
			return
		}
	}
}
