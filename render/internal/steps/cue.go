package steps

import "github.com/factmill/factmill/internal/diag"

type cueStep struct{}

func (cueStep) Spec() Spec { return Spec{} }

func (cueStep) Run(call *Call) error {
	return diag.Errorf(call.At, "this version of factmill cannot run the step cue")
}
