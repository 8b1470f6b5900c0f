package steps

import "github.com/factmill/factmill/internal/diag"

type policyStep struct{}

func (policyStep) Spec() Spec { return Spec{} }

func (policyStep) Run(call *Call) error {
	return diag.Errorf(call.At, "this version of factmill cannot run the step policy")
}
