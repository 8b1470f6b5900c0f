package steps

import "github.com/factmill/factmill/internal/diag"

type starlarkStep struct{}

func (starlarkStep) Spec() Spec { return Spec{} }

func (starlarkStep) Run(call *Call) error {
	return diag.Errorf(call.At, "this version of factmill cannot run the step starlark")
}
