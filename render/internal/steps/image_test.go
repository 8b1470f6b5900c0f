package steps

import "testing"

func TestImage(t *testing.T) {
	runEdits(t, "image", []edited{
		{"every list of containers, in any kind", `{name: "r:5000/web", tag: 2}`, `
{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {image: "r:5000/web", pools: [{pod: {
  containers: [{image: «"r:5000/web"→"r:5000/web:2"»}, {image: "r:5000/web2"}, {image: "r:5000"}, {name: none}],
  ephemeralContainers: [{image: «"r:5000/web:1@sha256:abc"→"r:5000/web:2"»}]}}]}}`},
		{"already so", "{name: web, tag: v1, digest: null}", `
{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{image: "web:v1"}]}}`},
		{"optional", "{name: db, tag: v1, optional: true}", `
{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{image: web}]}}`},
	})
}
