package steps

import "github.com/factmill/factmill/internal/diag"

type programHost interface{}

type execStep struct{}

func (execStep) Spec() Spec { return Spec{} }

func (execStep) Run(call *Call) error {
	return diag.Errorf(call.At, "this version of factmill cannot run the step exec")
}
