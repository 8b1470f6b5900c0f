package steps

import "github.com/factmill/factmill/internal/diag"

type templateStep struct{}

func (templateStep) Spec() Spec { return Spec{} }

func (templateStep) Run(call *Call) error {
	return diag.Errorf(call.At, "this version of factmill cannot run the step template")
}
