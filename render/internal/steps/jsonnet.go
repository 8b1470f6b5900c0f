package steps

import "github.com/factmill/factmill/internal/diag"

type jsonnetStep struct{}

func (jsonnetStep) Spec() Spec { return Spec{} }

func (jsonnetStep) Run(call *Call) error {
	return diag.Errorf(call.At, "this version of factmill cannot run the step jsonnet")
}
