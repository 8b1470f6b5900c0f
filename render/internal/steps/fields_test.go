package steps

import (
	"strings"
	"testing"
)

const (
	webPod = `apiVersion: v1
kind: Pod
metadata:
  name: web
  labels: # none yet
spec:
  priority: 1 # low
  containers:
    - name: web
      args: [a, b, c]
    - name: proxy
`
	webService = "apiVersion: v1\nkind: Service\nmetadata:\n  name: web\n"
	webBoth    = webPod + "---\n" + webService
)

func TestSet(t *testing.T) {
	call := newCall(t, webPod, `fields:
  spec.priority: 2
  spec.containers[name=proxy].image: "1.10"
  spec.containers[0].args[1]: null
  metadata.labels["a.b/c"]: "on"`)
	wantResources(t, "set", call, strings.NewReplacer(
		"1 # low", "2 # low", "a, b, c", "a, null, c", "proxy\n", "proxy\n      image: \"1.10\"\n", "yet\n", "yet\n    a.b/c: \"on\"\n",
	).Replace(webPod))
	wantResources(t, "set", newCall(t, webBoth, "fields: {a.b: 1}"), webPod+"a:\n  b: 1\n---\n"+webService+"a:\n  b: 1\n")
}

func TestSetToTheSameValueChangesNothing(t *testing.T) {
	call := newCall(t, webPod, `fields: {spec.priority: 1, "spec.containers[0].args": [a, b, c]}`)
	if err := runStep(t, "set", call); err != nil || call.Selected[0].Root != call.Selected[0].Source.Root {
		t.Errorf("the resource was copied, or %v", err)
	}
}

func TestLenientSetSkipsAResourceWithoutTheItem(t *testing.T) {
	call := newCall(t, webBoth, "optional: true\nfields:\n  x: 1\n  spec.containers[name=proxy].tty: true")
	wantResources(t, "set", call, webPod+"      tty: true\nx: 1\n---\n"+webService)
	wantError(t, runStep(t, "set", newCall(t, webPod, "optional: true\nfields: {kind.x: 1}")), "kind is a string")
}

func TestSetMistakes(t *testing.T) {
	for path, want := range map[string]string{
		"spec.containers[name=wbe].image": `the items there have name "web", "proxy"`,
		"spec.containers[id=1].image":     `no item has the key "id"`,
		"spec.containers[2]":              "Pod/web has no spec.containers[2]\nhint: the list has 2 items",
		"spec.container[0].image":         `did you mean "containers"`,
		"metadata.labels.a[0]":            "no list at metadata.labels.a",
		"spec.containers.0":               "pick an item",
		"spec.priority.x":                 "spec.priority is a number",
		"[0]":                             "the resource is a map",
		"a..b":                            "needs a key",
		"":                                "is empty",
	} {
		wantError(t, runStep(t, "set", newCall(t, webPod, "fields:\n  a: 1\n  '"+path+"': 1")), want, "written here at package.hcl:3")
	}
}

func TestRemove(t *testing.T) {
	wantResources(t, "remove", newCall(t, webBoth, "select: {kind: Pod}"), webService)
	wantResources(t, "remove", newCall(t, webBoth, "{select: {kind: Pod}, fields: null}"), webBoth)
	wantResources(t, "remove", newCall(t, webBoth, "{optional: true, fields: [nosuch]}"), webBoth)
	call := newCall(t, webBoth, `fields:
  - spec.priority
  - spec.containers[0].args[0]
  - spec.containers[name=web].args[1]
  - spec.containers[name=proxy]`)
	wantResources(t, "remove", call, strings.NewReplacer("  priority: 1 # low\n", "", "a, b, ", "", "    - name: proxy\n", "").Replace(webBoth))
	if service := call.Selected[1]; service.Root != service.Source.Root {
		t.Error("an untouched resource was copied")
	}
	wantError(t, runStep(t, "remove", newCall(t, webBoth, "{}")), "needs select")
	wantError(t, runStep(t, "remove", newCall(t, webBoth, "fields: [spec.priorty, 'spec.containers[name=x]']")), `did you mean "priority"`, `"proxy"`)
}

func BenchmarkSetEightFields(b *testing.B) {
	call := newCall(b, webPod, `fields:
  spec.priority: 2
  spec.nodeSelector.zone: a
  spec.containers[name=web].image: web:1
  spec.containers[name=web].resources.limits.cpu: 1
  spec.containers[name=web].resources.limits.memory: 1Gi
  spec.containers[name=proxy].image: proxy:1
  metadata.labels["app.kubernetes.io/name"]: web
  metadata.annotations.owner: team`)
	var step setStep
	for r := call.Selected[0]; b.Loop(); r.Root = r.Source.Root {
		if err := step.Run(call); err != nil {
			b.Fatal(err)
		}
	}
}
