package host

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/factmill/factmill/internal/diag"
	run "github.com/factmill/factmill/internal/process"
)

// Execute runs a program that is no plugin, once, in an absolute directory. A timeout of zero means the default.
// What it printed is returned even if it failed.
func (h *Host) Execute(ctx context.Context, command []string, dir string, stdin []byte, timeout time.Duration) (run.Output, error) {
	if !h.options.AllowExec {
		return run.Output{}, diag.Errorf(diag.Pos{}, "running the program %s needs --allow-exec", command[0]).
			Hintf("if you trust this project, run the command again with --allow-exec")
	}
	program, err := run.Find(command, dir)
	if err != nil {
		return run.Output{}, err
	}
	if timeout == 0 {
		timeout = defaultTimeout
	}
	h.executed.Store(true)
	h.running.Add(1)
	defer h.running.Add(-1)
	limited, stop := context.WithTimeout(ctx, timeout)
	defer stop()
	printed, err := program.Run(limited, stdin)
	switch {
	case err == nil:
		return printed, nil
	case ctx.Err() != nil:
		return printed, fmt.Errorf("%s %w", command[0], err)
	case errors.Is(err, context.DeadlineExceeded):
		return printed, diag.Errorf(diag.Pos{}, "%s did not end within %s%s", command[0], timeout, run.Quote(string(printed.Stderr))).
			Hintf("if it is only slow, give its exec step or function block a longer timeout")
	}
	return printed, diag.Errorf(diag.Pos{}, "%s %v%s", command[0], err, run.Quote(string(printed.Stderr)))
}

// HasExecuted reports whether Execute has run a program.
func (h *Host) HasExecuted() bool { return h.executed.Load() }
