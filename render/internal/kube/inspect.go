package kube

import "github.com/factmill/factmill/render/internal/krm"

// BuiltInScope reports whether r is cluster-scoped, and whether its API group is one of Kubernetes' own.
func BuiltInScope(r *krm.Resource) (cluster, known bool) { return builtInScope(kindOf(r)) }

// BuiltInPodPath returns the dotted path to the pod in a kind of Kubernetes' own. In a Pod it is empty.
func BuiltInPodPath(r *krm.Resource) (path string, ok bool) {
	if _, known := BuiltInScope(r); !known {
		return "", false
	}
	return podPath(kindOf(r), r.Root)
}
