package steps

import "github.com/factmill/factmill/internal/diag"

// kustomizeStep adds the resources that a kustomization builds.
type kustomizeStep struct{}

func (kustomizeStep) Spec() Spec { return Spec{Required: []string{"path"}} }

func (kustomizeStep) Run(call *Call) error {
	a := call.args()
	dir := a.text("path")
	if a.err != nil {
		return a.err
	}
	documents, err := call.Host.Kustomization(dir)
	for _, d := range documents {
		call.Bundle.Resources = append(call.Bundle.Resources, d.Resource())
	}
	return diag.Locate(err, call.pos("path"))
}
