package kube

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/render/internal/krm"
)

// pod is a pod or pod template as it was before it got its new labels.
type pod struct {
	namespace string
	labels    *yaml.Node
}

func podsOf(resources []*krm.Resource) []pod {
	var pods []pod
	for _, r := range resources {
		if path, ok := podPath(kindOf(r), r.Root); ok {
			edit(r.Root, path, func(template *yaml.Node) *yaml.Node {
				pods = append(pods, pod{r.Namespace(), krm.Dig(template, "metadata", "labels")})
				return template
			})
		}
	}
	return pods
}

func (s *stamp) onSelectors(root *yaml.Node, pods []pod) *yaml.Node {
	kind := kindOf(s.resource)
	path, hasPods := podPath(kind, root)
	switch {
	case kind.isController():
		root = edit(root, "spec", s.onControllerSpec)
		root = edit(root, "spec.volumeClaimTemplates", s.onObject)
	case kind == groupKind{core, "Service"}, kind == groupKind{core, "ReplicationController"}:
		root = edit(root, "spec.selector", s.onSelector)
	case kind == groupKind{"batch", "CronJob"}:
		root = edit(root, "spec.jobTemplate.spec.selector.matchLabels", s.onSelector)
	case kind == groupKind{networking, "NetworkPolicy"}:
		root = edit(root, "spec.podSelector.matchLabels", s.onSelector)
		root = s.onPeers(root, "spec.ingress.from", "podSelector", pods)
		root = s.onPeers(root, "spec.egress.to", "podSelector", pods)
	case kind == groupKind{"policy", "PodDisruptionBudget"}, hasPods:
		root = edit(root, "spec.selector.matchLabels", s.onSelector)
	}
	if !hasPods {
		return root
	}
	return edit(root, path, func(template *yaml.Node) *yaml.Node {
		for _, terms := range [...]string{
			"spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution",
			"spec.affinity.podAffinity.preferredDuringSchedulingIgnoredDuringExecution.podAffinityTerm",
			"spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution",
			"spec.affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution.podAffinityTerm",
			"spec.topologySpreadConstraints",
		} {
			template = s.onPeers(template, terms, "labelSelector", pods)
		}
		return template
	})
}

// onControllerSpec may create the selector: a controller must have one, and its template gets the same labels.
func (s *stamp) onControllerSpec(spec *yaml.Node) *yaml.Node {
	selector := krm.Child(spec, "selector")
	if !s.isMap(selector, "selector") {
		return spec
	}
	changed := s.onChild(selector, "matchLabels")
	if changed == selector {
		return spec
	}
	return krm.With(spec, "selector", s.keepSelecting(changed))
}

// onSelector leaves an empty selector alone, since it stands for all pods or for none.
func (s *stamp) onSelector(labels *yaml.Node) *yaml.Node {
	if len(labels.Content) == 0 {
		return labels
	}
	return s.keepSelecting(s.onMap(labels))
}

func (s *stamp) keepSelecting(selector *yaml.Node) *yaml.Node {
	if len(selector.Content) == 0 {
		s.err = diag.Errorf(diag.Pos{}, "removing these labels would leave a selector of %s empty", s.resource.ID()).
			Hintf("set another label in the same step, or turn selectors off")
	}
	return selector
}

// onPeers stamps selectors that may mean any pods at all, but only those that mean pods which get the labels too.
func (s *stamp) onPeers(n *yaml.Node, path, key string, pods []pod) *yaml.Node {
	return edit(n, path, func(peer *yaml.Node) *yaml.Node {
		if !krm.IsNull(krm.Child(peer, "namespaceSelector")) || len(krm.Items(krm.Child(peer, "namespaces"))) > 0 {
			return peer
		}
		return edit(peer, key+".matchLabels", func(labels *yaml.Node) *yaml.Node {
			matches := func(p pod) bool { return sameNamespace(p.namespace, s.resource.Namespace()) && p.has(labels) }
			if !slices.ContainsFunc(pods, matches) {
				return labels
			}
			return s.onSelector(labels)
		})
	})
}

func (p pod) has(labels *yaml.Node) bool {
	for pair := range slices.Chunk(labels.Content, 2) {
		if !krm.Equal(krm.Child(p.labels, pair[0].Value), pair[1]) {
			return false
		}
	}
	return true
}
