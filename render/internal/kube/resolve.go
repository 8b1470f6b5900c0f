package kube

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/render/internal/krm"
)

// target is what a reference points at.
type target struct {
	groupKind
	name      string
	namespace string // as written in the reference
}

// read returns the target of ref in one of the maps at its path.
func (ref reference) read(holder *yaml.Node) (t target, ok bool) {
	t = target{groupKind: ref.to, name: krm.Text(holder, ref.key)}
	if ref.namespaceKey != "" {
		t.namespace = krm.Text(holder, ref.namespaceKey)
	}
	if namespace, name, ok := strings.Cut(t.name, "/"); ok && ref.slashed {
		t.namespace, t.name = namespace, name
	}
	if ref.typed {
		if kind := krm.Text(holder, "kind"); kind != "" && kind != t.kind {
			t.groupKind = groupKind{anyGroup, kind}
		}
		versionedGroup, _, versioned := strings.Cut(krm.Text(holder, "apiVersion"), "/")
		if !versioned {
			versionedGroup = ""
		}
		t.group = cmp.Or(krm.Text(holder, "apiGroup"), krm.Text(holder, "group"), versionedGroup, t.group)
	}
	return t, t.name != ""
}

// member is a resource with the identity it had before a transformation.
type member struct {
	groupKind
	namespace string
	resource  *krm.Resource
}

// index finds a bundle's resources by name.
type index map[string][]member

func newIndex(resources []*krm.Resource) index {
	x := make(index, len(resources))
	for _, r := range resources {
		name := r.Name()
		x[name] = append(x[name], member{kindOf(r), r.Namespace(), r})
	}
	return x
}

// find returns the resource that t means when from refers to it, or nil if that is outside the bundle.
// A cluster-scoped resource that gives no namespace means the only resource of that kind and name.
func (x index) find(t target, from *krm.Resource) *krm.Resource {
	namespace := cmp.Or(t.namespace, from.Namespace())
	var elsewhere []*krm.Resource
	for _, m := range x[t.name] {
		switch {
		case !t.covers(m.groupKind):
		case m.isKnownClusterScoped() || sameNamespace(m.namespace, namespace):
			return m.resource
		default:
			elsewhere = append(elsewhere, m.resource)
		}
	}
	if len(elsewhere) == 1 && t.namespace == "" && kindOf(from).isKnownClusterScoped() {
		return elsewhere[0]
	}
	return nil
}

func (k groupKind) isKnownClusterScoped() bool {
	cluster, _ := builtInScope(k)
	return cluster || isPopularClusterKind(k)
}

func sameNamespace(a, b string) bool { return cmp.Or(a, "default") == cmp.Or(b, "default") }
