package kube

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/render/internal/krm"
)

// The API groups that more than one table names.
const (
	core          = ""
	admission     = "admissionregistration.k8s.io"
	apiExtensions = "apiextensions.k8s.io"
	aggregation   = "apiregistration.k8s.io"
	certManager   = "cert-manager.io"
	gateway       = "gateway.networking.k8s.io"
	networking    = "networking.k8s.io"
	rbac          = "rbac.authorization.k8s.io"
	storage       = "storage.k8s.io"
)

// groupKind is a type of resource, whatever its version.
type groupKind struct {
	group, kind string
}

func kindOf(r *krm.Resource) groupKind { return groupKind{r.Group(), r.Kind()} }

func (k groupKind) isNamespace() bool { return k == groupKind{core, "Namespace"} }

func (k groupKind) isCRD() bool { return k == groupKind{apiExtensions, "CustomResourceDefinition"} }

// isController reports whether k is a built-in kind that keeps pods running and finds them by spec.selector.matchLabels.
func (k groupKind) isController() bool {
	switch k.kind {
	case "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet":
		return k.group == "apps" || k.group == "extensions"
	}
	return false
}

// podPath returns the path to the map with a pod's metadata and spec, which in a Pod is empty.
// A custom kind counts if it has containers where a Deployment has them.
func podPath(k groupKind, root *yaml.Node) (path string, ok bool) {
	switch k {
	case groupKind{core, "Pod"}:
		return "", true
	case groupKind{core, "PodTemplate"}:
		return "template", true
	case groupKind{"batch", "CronJob"}:
		return "spec.jobTemplate.spec.template", true
	case groupKind{"keda.sh", "ScaledJob"}:
		return "spec.jobTargetRef.template", true
	case groupKind{"batch", "Job"}, groupKind{core, "ReplicationController"}:
		return "spec.template", true
	}
	return "spec.template", k.isController() || krm.Dig(root, "spec", "template", "spec", "containers") != nil
}

// hasPlural reports whether an RBAC rule's resource, such as "ingresses" or "deployments/scale", is of this kind.
func (k groupKind) hasPlural(resource string) bool {
	resource, _, _ = strings.Cut(resource, "/")
	singular := strings.ToLower(k.kind)
	switch resource {
	case "*", singular, singular + "s", singular + "es", strings.TrimSuffix(singular, "y") + "ies":
		return true
	}
	return false
}
