package kptfn

import (
	"slices"
	"sync"

	"github.com/factmill/factmill/render/internal/krm"
	"github.com/factmill/factmill/render/internal/krmfn"
)

// labelFields says where a kind has labels, besides its own metadata.
type labelFields struct {
	// set get every label, and updated only those that they have already.
	set, updated []fieldSpec
}

var labelFieldsByKind = sync.OnceValue(func() map[string]labelFields {
	const (
		spread   = "spec/topologySpreadConstraints/labelSelector/matchLabels"
		template = "spec/template/+metadata/labels"
		selector = "spec/selector/matchLabels"
	)
	controller := labelFields{fields("+"+selector, template), fields("spec/template/" + spread)}
	return map[string]labelFields{
		// kpt's function takes a document without a kind, which only a kustomization can be, for one of every kind.
		"":                      {set: fields("+spec/selector", "+"+selector)},
		"Service":               {set: fields("+spec/selector")},
		"ReplicationController": {fields("+spec/selector", template), controller.updated},
		"Deployment":            controller,
		"ReplicaSet":            controller,
		"DaemonSet":             controller,
		"StatefulSet": {
			fields("+"+selector, template, "spec/volumeClaimTemplates/+metadata/labels"),
			fields("spec/template/"+spread, "spec/volumeClaimTemplates/"+selector),
		},
		"Pod": {updated: fields(spread)},
		"Job": {fields(template), fields(selector, "spec/template/"+spread)},
		"CronJob": {
			fields("spec/jobTemplate/+metadata/labels", "spec/jobTemplate/"+template),
			fields("spec/jobTemplate/"+selector, "spec/jobTemplate/spec/template/"+spread),
		},
		"PodDisruptionBudget": {updated: fields(selector)},
		"NetworkPolicy": {updated: fields("spec/podSelector/matchLabels",
			"spec/ingress/from/podSelector/matchLabels", "spec/egress/to/podSelector/matchLabels")},
	}
})

// usualKind returns r's kind, with its group if it only shares the name of a usual one, as Knative's Service does.
func usualKind(r *krm.Resource) string {
	group := ""
	switch r.Kind() {
	case "Deployment", "ReplicaSet", "DaemonSet", "StatefulSet":
		return r.Kind()
	case "Job", "CronJob":
		group = "batch"
	case "PodDisruptionBudget":
		group = "policy"
	case "NetworkPolicy":
		group = "networking.k8s.io"
	}
	if r.Group() != group {
		return r.Kind() + "." + r.Group()
	}
	return r.Kind()
}

func setLabels(c *call) error {
	labels, typed := c.config("SetLabels", "SetLabelConfig")
	var additional []fieldSpec
	if typed {
		c.warnOfUnknown(labels, "labels", "additionalLabelFields", "fieldSpecs")
		additional = c.fieldSpecs(labels, "additionalLabelFields")
		labels = c.mapAt(labels, "labels")
	}
	pairs := c.pairsOf(labels)
	if c.err != nil {
		return c.err
	}
	if len(pairs) == 0 {
		c.report(krmfn.Warning, nil, "", "the configuration has no labels to set")
		return nil
	}
	everywhere := slices.Concat(fields("+metadata/labels"), additional)
	set, update := setPairs(pairs, true), setPairs(pairs, false)
	for _, r := range c.resources {
		if !isLocalConfig(r) {
			own := labelFieldsByKind()[usualKind(r)]
			c.fail(c.editFields(r, everywhere, set))
			c.fail(c.editFields(r, own.set, set))
			c.fail(c.editFields(r, own.updated, update))
		}
	}
	return c.err
}

func setAnnotations(c *call) error {
	annotations, typed := c.config("SetAnnotations", "SetAnnotationConfig")
	var additional []fieldSpec
	if typed {
		c.warnOfUnknown(annotations, "annotations", "additionalAnnotationFields", "fieldSpecs")
		additional = c.fieldSpecs(annotations, "additionalAnnotationFields")
		annotations = c.mapAt(annotations, "annotations")
	}
	pairs := c.pairsOf(annotations)
	if len(pairs) == 0 {
		c.fail(c.configError(annotations, "the configuration has no annotations to set").Hintf("add one, or remove the function"))
	}
	if c.err != nil {
		return c.err
	}
	everywhere := slices.Concat(fields("+metadata/annotations"), additional)
	template := fields("+spec/template/metadata/annotations")
	set := setPairs(pairs, true)
	for _, r := range c.resources {
		c.fail(c.editFields(r, everywhere, set))
		switch usualKind(r) {
		case "Deployment", "ReplicaSet", "DaemonSet", "StatefulSet", "ReplicationController", "Job":
			c.fail(c.editFields(r, template, set))
		case "CronJob":
			c.fail(c.editFields(r, fields("+spec/jobTemplate/metadata/annotations", "+spec/jobTemplate/spec/template/metadata/annotations"), set))
		}
	}
	return c.err
}
