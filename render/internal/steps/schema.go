package steps

import "github.com/factmill/factmill/internal/diag"

type schemaStep struct{}

func (schemaStep) Spec() Spec { return Spec{} }

func (schemaStep) Run(call *Call) error {
	return diag.Errorf(call.At, "this version of factmill cannot run the step schema")
}
