package steps

import "github.com/factmill/factmill/internal/diag"

type kptStep struct{}

func (kptStep) Spec() Spec { return Spec{} }

func (kptStep) Run(call *Call) error {
	return diag.Errorf(call.At, "this version of factmill cannot run the step kpt")
}
