package steps

import "github.com/factmill/factmill/render/internal/kube"

// annotationsStep sets and removes annotations.
type annotationsStep struct{}

func (annotationsStep) Spec() Spec {
	return Spec{Required: []string{"values"}, Optional: []string{"templates"}, Selects: true}
}

func (annotationsStep) Run(call *Call) error {
	a := call.args()
	pairs, templates := call.pairs(a.stringMap("values", nil)), a.flag("templates")
	if a.err != nil {
		return a.err
	}
	return kube.SetAnnotations(call.Selected, pairs, templates)
}
