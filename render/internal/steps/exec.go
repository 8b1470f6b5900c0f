package steps

import (
	"time"

	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/render/internal/krmfn"
)

// programHost runs KRM functions that are not built in. The errors of these functions may lack a position.
type programHost interface {
	// Program returns the function that runs a command in dir, which is relative to the project. Calling it needs
	// --allow-exec and keeps the variant out of the cache. Only the exit code says whether it failed.
	Program(command []string, dir string) krmfn.Function
	// TimedProgram is Program with a timeout other than the default, unless that is zero.
	TimedProgram(command []string, dir string, timeout time.Duration) krmfn.Function
	// MappedFunction returns the program or plugin that the project maps an image to, and false if there is none.
	MappedFunction(image string) (krmfn.Function, bool)
}

// ParseTimeout reads the timeout of a program.
func ParseTimeout(text string, at diag.Pos) (time.Duration, error) {
	timeout, err := time.ParseDuration(text)
	if err != nil || timeout <= 0 {
		return 0, diag.Errorf(at, "the timeout %q is not a length of time", text).Hintf(`write it as "30s" or "5m"`)
	}
	return timeout, nil
}

type execStep struct{}

func (execStep) Spec() Spec { return Spec{} }

func (execStep) Run(call *Call) error {
	return diag.Errorf(call.At, "this version of factmill cannot run the step exec")
}
