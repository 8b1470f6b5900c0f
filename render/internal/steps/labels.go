package steps

import "github.com/factmill/factmill/render/internal/kube"

// labelsStep sets and removes labels.
type labelsStep struct{}

func (labelsStep) Spec() Spec {
	return Spec{Required: []string{"values"}, Optional: []string{"templates", "selectors"}, Selects: true}
}

func (labelsStep) Run(call *Call) error {
	a := call.args()
	pairs := call.pairs(a.stringMap("values", kube.CheckLabelValue))
	reach := kube.Metadata
	if a.flag("templates") {
		reach = kube.Templates
	}
	if a.flag("selectors") {
		reach = kube.Selectors
	}
	if a.err == nil {
		a.check("values", kube.SetLabels(call.Selected, pairs, reach))
	}
	return a.err
}
