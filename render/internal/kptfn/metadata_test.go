package kptfn

import (
	"regexp"
	"strings"
	"testing"
)

// change makes an example of a text in which <old|new> marks what is to change.
func change(name, config, text string) example {
	marks := regexp.MustCompile(`<([^<>|]*)\|([^<>|]*)>`)
	text = strings.ReplaceAll(strings.TrimSpace(text), "\n{", "\n---\n{")
	return example{name: name, config: config, items: marks.ReplaceAllString(text, "$1"), want: marks.ReplaceAllString(text, "$2")}
}

const local = `{apiVersion: v1, kind: ConfigMap, metadata: {name: local, annotations: {config.kubernetes.io/local-config: "true"}}}`

func TestSetLabels(t *testing.T) {
	check(t, "set-labels", []example{
		change("where they go", data("b: '1', a: x"), `
{apiVersion: v1, kind: Service, metadata: {labels: {<z: z|z: z, a: x, b: "1">}}, spec: {selector: {a: <old|x, b: "1">}}}
{apiVersion: serving.knative.dev/v1, kind: Service, metadata: {name: s<|, labels: {a: x, b: "1"}>}, spec: {}}
{apiVersion: apps/v1, kind: Deployment, metadata: {name: d<|, labels: {a: x, b: "1"}>}, spec: {replicas: 1<|, selector: {matchLabels: {a: x, b: "1"}}>}}
{apiVersion: batch/v1, kind: Job, metadata: {name: j<|, labels: {a: x, b: "1"}>}, spec: {selector: {matchLabels: {a: <old|x>}},
  template: {spec: {topologySpreadConstraints: [{labelSelector: {matchLabels: {a: <old|x>}}}]}<|, metadata: {labels: {a: x, b: "1"}}>}}}
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: p<|, labels: {a: x, b: "1"}>},
  spec: {podSelector: {}, ingress: [{from: [{podSelector: {matchLabels: {a: <old|x>}}}, {podSelector: {matchLabels: {c: d}}}]}]}}
`+local),
		change("more fields", `{kind: SetLabels, labels: {a: x}, additionalLabelFields: [{kind: A, path: s/l\/m, create: true}, {kind: B, path: t, create: true}]}`,
			`{kind: A, metadata: {labels: {a: x}}, s: [{k: v<|, l/m: {a: x}>}]}`),
		{name: "no comment comes along", config: "kind: ConfigMap\ndata:\n  a: x # kpt-set: ${a}\n", items: "kind: A\n", want: "kind: A\nmetadata:\n  labels:\n    a: x\n"},
		{name: "empty", config: "{kind: SetLabels, labels: {}}", items: "kind: A", says: "no labels"},
		{name: "no configuration", items: "kind: A", fails: "no configuration"},
		{name: "another kind", config: "{kind: SetImage}", items: "kind: A", fails: "a ConfigMap or a SetLabels"},
		{name: "no map", config: data("a: b"), items: "kind: A\nmetadata:\n  labels: text\n", fails: "items.yaml:3: cannot set metadata/labels"},
	})
}

func TestSetAnnotations(t *testing.T) {
	check(t, "set-annotations", []example{
		change("where they go", data("a: 'true'"), `
{kind: A, metadata: {annotations: {config.kubernetes.io/local-config: "true"<|, a: "true">}}}
{apiVersion: batch/v1, kind: CronJob, metadata: {name: c<|, annotations: {a: "true"}>},
  spec: {schedule: s<|, jobTemplate: {metadata: {annotations: {a: "true"}}, spec: {template: {metadata: {annotations: {a: "true"}}}}}>}}`),
		change("older names", "{kind: SetAnnotationConfig, annotations: {a: b}, fieldSpecs: [{path: s}, {path: t}]}", `{kind: A, metadata: {annotations: {a: b}}, s: {k: v<|, a: b>}}`),
		{name: "both names", config: "{kind: SetAnnotations, annotations: {a: b}, fieldSpecs: [], additionalAnnotationFields: []}", items: "kind: A", fails: "both"},
		{name: "empty", config: data(""), items: "kind: A", fails: "no annotations"},
	})
}

func TestSetNamespace(t *testing.T) {
	const origin = "annotations: {internal.kpt.dev/upstream-identifier: "
	const apart = "{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: <x|new>, " + origin + "'|Pod|one|a'}}}\n" +
		"{apiVersion: v1, kind: Pod, metadata: {name: b, namespace: x, " + origin + "'|Pod|two|b'}}}\n" +
		"{apiVersion: v1, kind: Pod, metadata: {name: c, namespace: <one|new>}}"
	early := change("an early release", data("namespace: new"), "{apiVersion: a.test/v1, kind: A, metadata: {name: a<|, namespace: new>}}")
	early.image = "gcr.io/kpt-fn/set-namespace:v0.2.0"
	check(t, "set-namespace", []example{
		change("where it goes", data("namespace: new"), `
{apiVersion: v1, kind: Namespace, metadata: {name: <old|new>}}
{apiVersion: v1, kind: ServiceAccount, metadata: {name: a, namespace: <old|new>}}
{apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {config.kubernetes.io/depends-on: "/namespaces/<old|new>/ServiceAccount/a, /namespaces/old/Pod/outside"}<|, namespace: new>}}
{apiVersion: a.test/v1, kind: A, metadata: {name: unknown}}
{apiVersion: a.test/v1, kind: A, metadata: {name: a, namespace: <old|new>}}
{resources: [a.yaml]}
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: c}, spec: {}}
{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: s}, spec: {service: {name: s<|, namespace: new>}}}
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: b}, subjects: [{name: u}, {name: s, namespace: <other|new>}]}
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: b<|, namespace: new>},
  subjects: [{kind: ServiceAccount, name: a, namespace: <old|new>}, {kind: ServiceAccount, name: outside, namespace: old}]}
`+local),
		change("the package context", "{kind: ConfigMap, metadata: {name: kptfile.kpt.dev}, data: {name: '12'}}", `{apiVersion: v1, kind: Pod, metadata: {namespace: <a|"12">}}`),
		change("a matcher", "{kind: SetNamespace, namespace: new, namespaceMatcher: one}", apart),
		early,
		{name: "several origins", config: data("namespace: new"), items: change("", "", apart).items, fails: "one and two"},
		{name: "a typo", config: data("namespce: new"), items: local, fails: "in the place of namespce"},
	})
}

func TestSetImage(t *testing.T) {
	pod := func(images ...string) string {
		return "{apiVersion: v1, kind: Pod, spec: {containers: [{image: '" + strings.Join(images, "'}, {image: '") + "'}]}}"
	}
	check(t, "set-image", []example{
		change("a tag", data("name: 'r:5000/a.b', newTag: 1.10"), pod("r:5000/a.b<|:1.10>", "r:5000/a.b<:1@sha256:ab|:1.10>", "r:5000/axb", "r:5000/a.b2")),
		change("a name", data("name: a, newName: b"), pod("<a|b>:1", "<a|b>@sha256:ab")),
		change("a digest", data("name: a, newTag: '2', digest: 'sha256:cd'"), pod("a<:1|@sha256:cd>")),
		change("where", "{kind: SetImage, image: {name: a, newTag: v2}, additionalImageFields: [{kind: B, path: 'images[]/image'}]}", `
{apiVersion: batch/v1, kind: CronJob, spec: {jobTemplate: {spec: {template: {spec: {initContainers: [{image: 'a<|:v2>'}]}}}}}}
{apiVersion: a.test/v1, kind: B, images: [{image: 'a<|:v2>'}], spec: {template: {spec: {containers: [{image: a}]}}}}`),
		{name: "a typo", config: data("name: a, newtag: b"), items: local, fails: `did you mean "newTag"`},
		{name: "no name", config: data("newTag: b"), items: local, fails: "which image"},
		{name: "no change", config: data("name: a"), items: local, fails: "what to change"},
	})
}

func TestEnsureNameSubstring(t *testing.T) {
	check(t, "ensure-name-substring", []example{
		change("references follow", data("prepend: p-"), `
{apiVersion: kpt.dev/v1, kind: Kptfile, metadata: {name: k}}
{apiVersion: v1, kind: Namespace, metadata: {name: ns}}
{apiVersion: v1, kind: Secret, metadata: {name: has-p-already}}
{apiVersion: v1, kind: ConfigMap, metadata: {name: <|p->c, namespace: ns}}
{apiVersion: v1, kind: PersistentVolume, metadata: {name: <|p->v}}
{apiVersion: v1, kind: Pod, spec: {volumes: [{configMap: {name: <|p->c}}, {configMap: {name: outside}}]},
  metadata: {name: <|p->a, namespace: ns, annotations: {config.kubernetes.io/depends-on: "/namespaces/ns/ConfigMap/<|p->c,/PersistentVolume/<|p->v,/namespaces/x/ConfigMap/c"}}}`),
		change("more fields", "{kind: EnsureNameSubstring, substring: -s, editMode: append, additionalNameFields: [{kind: A, path: spec/name}]}",
			"{apiVersion: a.test/v1, kind: A, metadata: {name: a<|-s>}, spec: {name: b<|-s>}}"),
		{name: "two keys", config: data("prepend: a, append: b"), items: local, fails: "exactly one"},
		{name: "a typo", config: "{kind: EnsureNameSubstring, substring: a, editMode: apend}", items: local, fails: `did you mean "append"`},
	})
}
