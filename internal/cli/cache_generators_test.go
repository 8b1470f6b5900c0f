package cli_test

// everyGenerator uses the steps that run another language or tool, the checks, and kept edits. Targets a and b have the
// same facts at first, so that one gets the other's memoised results, and with them must get its reads.
const everyGenerator = `
-- factmill.hcl --
target "a" { labels = { env = "prod" } }
target "b" { labels = { env = "<<prod~dev>>" } }
target "c" { labels = { env = "dev" } }
layer "global" { path = "inventory/global.yaml" }
layer "target" {
  path     = "inventory/${target.name}"
  optional = true
}
apps "all" {
  for_each = ["go", "jinja", "hcl", "jsonnet", "cue", "starlark", "overlay", "widget", "db", "reader"]
  name     = each.value
  package  = "./${each.value}"
}
app "web" {
  package = "./kpt"
  inputs  = { replicas = facts.size<<~, tier = facts.team~?, replicaz = 1>> }
}
-- inventory/global.yaml --
size: <<2~3~?many~?0>>
team: <<red~"yes"~"0755"~?${facts.nope}>>
unread: <<1~2~${facts.nope}>>
flag: <<true~false>>
zone: <<example.com~żółć.example>>
maybe: <<{}~{key: 1}~{key: "1"}~{key: 2}~{other: 1}~{other: "${facts.nope}"}~?{key: "${facts.nope}"}>>
ordered: <<{a: 1, b: 2}~{b: 2, a: 1}~{a: 1, b: 3}~{a: 1, c: 2}>>
items: <<[1, 2]~[2, 1]~[1, 2, 3]~[]>>
most: <<10~20~?1>>
kpt:
  inject: {Cluster: {name: <<edge~core>>}}
  conditions: {dns.Ready: <<true~?not yet>>}
-- <<none~inventory/a.yaml~inventory/b.yaml>> --
<<size: 5~team: tan~flag: false~maybe: {key: 9}~items: [7]~zone: own.example>>
-- go/package.hcl --
step "template" {
  paths = ["t"]
  vars  = { port = <<80~facts.size>> }
}
-- go/t/settings.yaml.tmpl --
apiVersion: v1
kind: ConfigMap
metadata: {name: <<settings~options~?{{ .nope }}~?{{ end }}>>}
data:
  branch: {{ if .facts.flag }}{{ .facts.team | quote }}{{ else }}{{ .facts.zone }}{{ end }}
  maybe: {{ dig "key" "absent" .facts.maybe | toJson | quote }}
  lists: "{{ keys .facts.ordered }} {{ len .facts.items }}"
  helper: {{ include "helper" . | quote }}
-- <<go/t/_helpers.tpl~?none>> --
{{ define "helper" }}<<one~two>> {{ .port }}{{ end }}
-- <<none~go/t/more.txt.tmpl~go/t/sub/more.txt.tmpl>> --
{{ hasKey .facts.maybe "other" }}
-- jinja/package.hcl --
step "template" { paths = ["t/*.j2"] }
-- jinja/t/app.conf.j2 --
{% import "lib/macros.j2" as lib %}{{ lib.shout(facts.team if facts.flag else facts.zone) }}
{{ facts.maybe.key | default("absent") }} {{ "other" in facts.maybe }} <<one~two~?{{ nope }}>>
{% for key in facts.ordered %}{{ key }} {% endfor %}{{ facts["items"] | length }}
{% include "lib/extra.txt" ignore missing %}
-- <<jinja/t/lib/macros.j2~?none>> --
{% macro shout(text) %}{{ text | <<upper~title>> }}{% endmacro %}
-- <<none~jinja/t/lib/extra.txt>> --
{{ facts.<<size~most>> }}
-- hcl/package.hcl --
step "template" { paths = ["main.txt.tftpl"] }
-- hcl/main.txt.tftpl --
%{ for key, n in facts.ordered }${key}=${n} %{ endfor }${try(facts.maybe.key, "<<absent~none>>")}
${templatefile("_part.tftpl", { zone = facts.zone })}
-- hcl/_part.tftpl --
<<in~at~?${nope}>> ${zone}
-- jsonnet/package.hcl --
step "jsonnet" {
  file  = "main.jsonnet"
  jpath = ["vendor"]
  vars  = { port = <<80~facts.size>> }
}
-- jsonnet/main.jsonnet --
local lib = import 'lib.libsonnet';
function(facts, port) lib.configMap({
  branch: if facts.flag then facts.team else import 'zone.libsonnet',
  maybe: std.manifestJson(std.get(facts.maybe, 'key', '<<absent~none>>')),
  lists: std.toString([std.objectFields(facts.ordered), facts.items, port]),
  text: importstr 'note.txt',
})
-- jsonnet/zone.libsonnet --
std.extVar('facts').<<zone~team>>
-- <<jsonnet/note.txt~jsonnet/vendor/note.txt~?none>> --
<<one~two>>
-- jsonnet/vendor/lib.libsonnet --
{ configMap(data):: { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: <<'one'~'two'~?nope~?error 'no'>> }, data: data } }
-- <<none~jsonnet/lib.libsonnet>> --
{ configMap(data):: { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'nearer' }, data: data } }
-- cue/package.hcl --
step "cue" { path = "." }
-- cue/cue.mod/module.cue --
module: "example.com/<<app~?other>>"
language: version: "v0.12.0"
-- cue/main.cue --
package app

import "example.com/app/lib"

settings: {
	apiVersion: "v1"
	kind:       "ConfigMap"
	metadata: name: lib.name
	data: maybe: "\(*facts.maybe.key | "<<absent~none>>")"
	data: team:  facts.<<team~zone~?nope>>
	for key, n in facts.ordered {data: (key): "\(n)"}
}
-- <<none~cue/more.cue~cue/more_test.cue>> --
package app

settings: data: count: "\(len(facts.items))"
-- cue/lib/lib.cue --
package lib

name: <<"one"~"two"~?string>>
-- starlark/package.hcl --
step "files" { paths = ["../base/web.yaml"] }
step "starlark" {
  file   = "main.star"
  params = { factor = <<2~facts.size>> }
}
-- starlark/main.star --
load("lib.star", "seen")
for r in resources:
    r["spec"]["replicas"] = params.factor * <<1~2~?nope>>
    r["metadata"]["annotations"] = {"seen": str(seen), "branch": facts.team if facts.flag else facts.zone}
<<~print(facts.size)~?fail("no")>>
-- <<starlark/lib.star~?none>> --
seen = [facts.maybe.get("key", "<<absent~none>>"), "other" in facts.maybe, facts.ordered.keys(), len(facts["items"])]
-- base/kustomization.yaml --
resources: [web.yaml<<~, service.yaml~?, nope.yaml>>]
-- base/web.yaml --
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  minReadySeconds: <<1~?2~?5>>
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: "web:<<1~2>>"<<~?, imagePolicy: Always>>}]
-- base/service.yaml --
{apiVersion: v1, kind: Service, metadata: {name: <<web~www>>}}
-- overlay/<<kustomization.yaml~kustomization.yml>> --
resources: [../base]
<<~components: [../component]>>
patches: [{path: patch.yaml}]
configMapGenerator: [{name: settings, envs: [settings.env]}]
-- <<overlay/patch.yaml~?none>> --
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: <<3~4>>}}
-- overlay/settings.env --
MODE=<<fast~slow>>
-- component/kustomization.yaml --
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
commonAnnotations: {monitored: "<<yes~no>>"}
-- kpt/Kptfile --
apiVersion: kpt.dev/v1
kind: Kptfile
metadata: {name: shop}
info:
  readinessGates: [{conditionType: dns.Ready}]
pipeline:
  mutators:
    - {image: "apply-setters:v0.2", configPath: setters.yaml}
    - {image: "apply-replacements:v0.1", configPath: spread.yaml}
    - {image: "<<set-labels:v0.2~set-annotations:v0.1~?unknown:v1>>", configMap: {team: <<retail~sales>>}}
-- kpt/setters.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: setters}, data: {tier: <<gold~iron>>}}
-- kpt/cluster.yaml --
apiVersion: example.com/v1
kind: Cluster
metadata:
  name: home
  annotations: {config.kubernetes.io/local-config: "true", kpt.dev/config-injection: required}
spec: {name: example}
-- kpt/spread.yaml --
apiVersion: fn.kpt.dev/v1alpha1
kind: ApplyReplacements
metadata: {name: spread}
replacements:
  - source: {kind: Cluster, fieldPath: <<spec.name~metadata.name>>}
    targets: [{select: {name: shop, kind: ConfigMap}, fieldPaths: [data.cluster]}]
-- kpt/shop.yaml --
apiVersion: v1
kind: ConfigMap
metadata: {name: shop}
data:
  cluster: example
  replicas: "1" # kpt-set: ${replicas}
  tier: none # kpt-set: ${tier}
-- <<none~kpt/sub/Kptfile>> --
apiVersion: kpt.dev/v1
kind: Kptfile
metadata: {name: sub}
pipeline:
  mutators: [{image: "set-namespace:v0.4", configMap: {namespace: <<one~two>>}}]
-- <<kpt/sub/secret.yaml~kpt/secret.yaml~none>> --
{apiVersion: v1, kind: Secret, metadata: {name: <<one~two>>}}
-- <<none~kpt/.krmignore~kpt/sub/.krmignore>> --
<<secret.yaml~other.yaml>>
-- db/package.hcl --
step "kustomize" { path = "../base" }
step "set" {
  select = { kind = "Deployment" }
  fields = { "spec.replicas" = facts.size }
}
step "files" { paths = ["crd.yaml"] }
step "schema" {}
step "policy" { file = "../policies" }
-- db/crd.yaml --
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: <<Widget~?Gadget>>, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, properties: {size: {type: integer, maximum: <<50~60~?1>>}}}
-- policies/replicas.cue --
if kind == "Deployment" {
	spec: replicas: >=<<1~2~?9>> & <=facts.most
}
-- <<none~?policies/team.cue>> --
metadata: labels: team: string
-- widget/package.hcl --
step "resource" {
  manifest = { apiVersion = "example.com/v1", kind = "Widget", metadata = { name = "w" }, size = facts.size }
}
step "schema" { <<~crds = ["../db/crd.yaml"]>> }
-- reader/package.hcl --
step "file" {
  path  = "seen.json"
  value = rendered("overlay", { kind = "Deployment" })[0].spec
}
-- <<edits/a/overlay.yaml~edits/b/overlay.yaml~edits/a/db.yaml~edits/a/starlark.yaml~edits/gone/db.yaml~none>> --
format: <<1~?99>>
edits:
- resource: Deployment.apps/<<web~?gone>>
  field: spec.minReadySeconds
  was: <<1~?3>>
  now: <<5~6>>
  reason: <<slow start~warm caches>>
-- <<edits/c/db.yaml~none>> --
format: 1
edits:
- resource: Deployment.apps/web
  field: spec.<<paused~?pasued>>
  now: <<true~false>>
  reason: a freeze
`
