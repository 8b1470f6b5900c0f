package steps

import "github.com/factmill/factmill/render/internal/kube"

// namespaceStep moves resources to a namespace.
type namespaceStep struct{}

func (namespaceStep) Spec() Spec {
	return Spec{Required: []string{"name"}, Optional: []string{"cluster_scoped"}, Selects: true}
}

func (namespaceStep) Run(call *Call) error {
	a := call.args()
	a.check("name", kube.CheckNamespace(a.needText("name")))
	clusterScoped, err := kube.ParseKinds(a.texts("cluster_scoped"))
	a.check("cluster_scoped", err)
	if a.err != nil {
		return a.err
	}
	return kube.Namespace{
		Name:          call.Host.Node(asString(call.Args.Field("name"))),
		Derive:        call.derivedFrom("name"),
		ClusterScoped: clusterScoped,
		OtherCRDs:     call.Host.DependencyCRDs,
	}.Apply(call.Bundle.Resources, call.Selected)
}
