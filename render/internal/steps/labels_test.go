package steps

import "testing"

func TestLabels(t *testing.T) {
	runEdits(t, "labels", []edited{
		{"scalars become strings and null removes", "values: {num: 1, flag: true, gone: null, same: s}", `
{apiVersion: apps/v1, kind: Deployment, metadata: {name: a, labels: {«gone: x, num: 1→num: "1"», same: s«→, flag: "true"»}}, spec: {template: {}}}`},
		{"the last label takes the map with it", "{values: {a: null}, templates: true}", `
{apiVersion: v1, kind: Pod, metadata: {name: a«, labels: {a: b}→»}}
{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {template: {spec: {}}}}`},
		{"templates", "{values: {e: p}, templates: true}", `
{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a, labels: {e: p}},
  spec: {template: {«→metadata: {labels: {e: p}}, »spec: {}}, volumeClaimTemplates: [{metadata: {name: d}}]}}
{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: a, labels: {e: p}},
  spec: {template: {metadata: {labels: «null→{e: p}»}, spec: {containers: []}}}}
{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: a, labels: {e: p}}, spec: {template: {spec: {project: p}}}}`},
		{"selectors keep their meaning", "{values: {e: p}, selectors: true}", `
{apiVersion: v1, kind: Service, metadata: {name: a, labels: {e: p}}, spec: {type: ExternalName}}
{apiVersion: v1, kind: Service, metadata: {name: b, labels: {e: p}}, spec: {selector: {}}}
{apiVersion: v1, kind: Pod, metadata: {name: a, labels: {app: web«→, e: p»}}, spec: {affinity: {podAffinity: {
  requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: {matchLabels: {app: db}}}, {labelSelector: {matchLabels: {app: web«→, e: p»}}}]}}}}
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: a, labels: {e: p}}, spec: {podSelector: {matchLabels: {}}, egress: [{to: [
  {podSelector: {matchLabels: {k8s-app: kube-dns}}}, {namespaceSelector: {}, podSelector: {matchLabels: {app: web}}},
  {podSelector: {matchLabels: {app: web«→, e: p»}}}]}]}}`},
	})
}

func TestAnnotations(t *testing.T) {
	runEdits(t, "annotations", []edited{
		{"metadata only", "values: {a.io/b: any text, c: null}", `
{apiVersion: batch/v1, kind: Job, metadata: {name: a, annotations: {«c: d→a.io/b: any text»}}, spec: {template: {}}}`},
	})
}
