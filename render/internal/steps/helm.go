package steps

import "github.com/factmill/factmill/internal/diag"

type chartHost interface{}

type helmStep struct{}

func (helmStep) Spec() Spec { return Spec{} }

func (helmStep) Run(call *Call) error {
	return diag.Errorf(call.At, "this version of factmill cannot run the step helm")
}
