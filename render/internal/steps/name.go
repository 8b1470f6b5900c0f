package steps

import (
	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/render/internal/kube"
)

// nameStep adds a prefix and a suffix to names.
type nameStep struct{}

func (nameStep) Spec() Spec { return Spec{Optional: []string{"prefix", "suffix"}, Selects: true} }

func (nameStep) Run(call *Call) error {
	a := call.args()
	prefix, suffix := a.text("prefix"), a.text("suffix")
	a.needAny("prefix", "suffix")
	if a.err != nil {
		return a.err
	}
	newName := func(old string) string { return prefix + old + suffix }
	return diag.Locate(kube.Rename(call.Bundle.Resources, call.Selected, newName, call.derivedFrom("prefix", "suffix")), call.At)
}
