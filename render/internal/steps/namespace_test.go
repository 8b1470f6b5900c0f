package steps

import (
	"errors"
	"testing"

	"github.com/factmill/factmill/render/internal/krm"
)

const widgetCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com}, spec: {group: example.com, names: {kind: Widget}, scope: Cluster}}`

func TestNamespace(t *testing.T) {
	runEdits(t, "namespace", []edited{
		{"a new key follows the name", "name: new", `
{apiVersion: v1, kind: Service, metadata: {name: a«→, namespace: new», labels: {a: b}}}
{apiVersion: v1, kind: Service, metadata: {name: b, namespace: new}}`},
		{"comments stay", "name: new", "apiVersion: v1\nkind: Pod\nmetadata:\n  namespace: «old→new» # why\n  name: a"},
		{"a namespace is not stamped on cluster-scoped custom resources", "{name: new, cluster_scoped: [Gadget, Gizmo.example.com]}", widgetCRD + `
{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}
{apiVersion: other.com/v1, kind: Widget, metadata: {name: a«→, namespace: new»}}
{apiVersion: example.com/v1, kind: Gadget, metadata: {name: a}}
{apiVersion: example.com/v1, kind: Gizmo, metadata: {name: a}}
{apiVersion: other.com/v1, kind: Gizmo, metadata: {name: a«→, namespace: new»}}
{apiVersion: cert-manager.io/v1, kind: ClusterIssuer, metadata: {name: a}}
{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: a}}
{apiVersion: hypershift.openshift.io/v1beta1, kind: NodePool, metadata: {name: a«→, namespace: new»}}
{apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: a}}`},
		{"of several Namespaces, the one lived in is renamed", "name: new", `
{apiVersion: v1, kind: Namespace, metadata: {name: tenant}}
{apiVersion: v1, kind: Namespace, metadata: {name: «old→new»}}
{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: «old→new»}}`},
		{"no second Namespace of one name", "name: new", `
{apiVersion: v1, kind: Namespace, metadata: {name: old}}
{apiVersion: v1, kind: Namespace, metadata: {name: new}}
{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: «old→new»}}`},
		{"subjects", "name: new", `
{apiVersion: v1, kind: ServiceAccount, metadata: {name: a, namespace: «old→new»}}
{apiVersion: v1, kind: ServiceAccount, metadata: {name: b, namespace: «kube-system→new»}}
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: a}, subjects: [
  {kind: ServiceAccount, name: a«→, namespace: new»}, {kind: ServiceAccount, name: unseen, namespace: «old→new»},
  {kind: ServiceAccount, name: a, namespace: monitoring}, {kind: ServiceAccount, name: b, namespace: «kube-system→new»},
  {kind: ServiceAccount, name: default, namespace: kube-system}, {kind: User, name: a}]}`},
		{"the default account of resources without a namespace", "name: new", `
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: a«→, namespace: new»}, subjects: [
  {kind: ServiceAccount, name: default, namespace: «default→new»}, {kind: ServiceAccount, name: other, namespace: default}]}`},
		{"only references to the selection follow", "{name: new, select: {name: a}}", `
{apiVersion: v1, kind: ServiceAccount, metadata: {name: a, namespace: «old→new»}}
{apiVersion: v1, kind: ServiceAccount, metadata: {name: b, namespace: old}}
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: c, namespace: old}, subjects: [
  {kind: ServiceAccount, name: a«→, namespace: new»}, {kind: ServiceAccount, name: b}, {kind: ServiceAccount, name: unseen, namespace: old}]}`},
		{"webhooks and routes", "name: new", `
{apiVersion: v1, kind: Service, metadata: {name: a, namespace: «old→new»}}
{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration,
  metadata: {name: a, annotations: {cert-manager.io/inject-ca-from: «old→new»/cert}},
  webhooks: [{clientConfig: {service: {name: a, namespace: «old→new»}}}, {clientConfig: {service: {name: a, namespace: other}}}, {clientConfig: {url: u}}]}
{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: a}, spec: {service: {name: a«→, namespace: new»}}}
{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: local}, spec: {service: null}}
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a},
  spec: {conversion: {webhook: {clientConfig: {service: {name: a, namespace: «old→new»}}}}}}
{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: a, namespace: «old→new»},
  spec: {parentRefs: [{name: shared, namespace: old}], rules: [{backendRefs: [{name: a, namespace: «old→new»}, {name: a}]}]}}`},
	})
}

type crdHost struct {
	fakeHost
	asked int
	err   error
}

func (h *crdHost) DependencyCRDs() ([]*krm.Resource, error) {
	h.asked++
	return h.crds, h.err
}

func TestNamespaceAsksDependenciesOnlyWhenInDoubt(t *testing.T) {
	const unknown = `
{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}
{apiVersion: example.com/v1, kind: Gadget, metadata: {name: a«→, namespace: new»}}`
	const known = widgetCRD + `
{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}
{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: a«→, namespace: new»}}`
	for manifests, want := range map[string]int{unknown: 1, known: 0} {
		before, after := sides(manifests)
		call, host := newCall(t, before, "name: new"), &crdHost{fakeHost: fakeHost{crds: parseResources(t, widgetCRD)}}
		call.Host = host
		wantResources(t, "namespace", call, after)
		if host.asked != want {
			t.Errorf("asked %d times, want %d, for\n%s", host.asked, want, before)
		}
	}

	before, _ := sides(unknown)
	call, failure := newCall(t, before, "name: new"), errors.New("the dependency failed")
	call.Host = &crdHost{err: failure}
	if err := runStep(t, "namespace", call); !errors.Is(err, failure) {
		t.Errorf("got %v, want %v", err, failure)
	}
}
