package cli_test

import (
	"math/rand/v2"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

// choice is a place in a project where one of several texts may stand.
type choice struct {
	before       string // the fixed text since the previous choice
	file         string
	sound, wrong []string
	current      string
}

// editable is a project that changes one choice at a time.
type editable struct {
	choices []*choice
	end     string
}

// parseEditable reads a txtar archive in which <<a~b~?c>> is a choice that starts as a, and c is a mistake.
func parseEditable(text string) *editable {
	project, file := &editable{}, ""
	for {
		before, rest, found := strings.Cut(text, "<<")
		if !found {
			project.end = text
			return project
		}
		if at := strings.LastIndex(before, "\n-- "); at >= 0 {
			file, _, _ = strings.Cut(text[at+len("\n-- "):], " --")
		}
		c := &choice{before: before, file: file}
		var options string
		options, text, _ = strings.Cut(rest, ">>")
		for option := range strings.SplitSeq(options, "~") {
			if mistake, wrong := strings.CutPrefix(option, "?"); wrong {
				c.wrong = append(c.wrong, mistake)
			} else {
				c.sound = append(c.sound, option)
			}
		}
		c.current = c.sound[0]
		project.choices = append(project.choices, c)
	}
}

// files returns the project as it stands. A file called "none" is absent.
func (e *editable) files() files {
	var text strings.Builder
	for _, c := range e.choices {
		text.WriteString(c.before + c.current)
	}
	project := files{}
	for _, file := range txtar.Parse([]byte(text.String() + e.end)).Files {
		project[file.Name] = string(file.Data)
	}
	delete(project, "none")
	return project
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

// everyFeature reads facts and files in every way there is. Most ways have an app to themselves,
// so that a read which the cache misses is not hidden by another.
const everyFeature = `
-- factmill.hcl --
<<~# a remark that moves every line
>>include = ["apps/**/*.hcl"]
targets "all" {
  for_each = csv("clusters.csv")
  when     = each.value.status == "on"
  name     = each.value.name
  labels   = { env = each.value.env, <<tier = each.value.tier~tier = "flat"~tier = each.value.tier, more = "x">> }
}
layer "global" { path = "inventory/global" }
layer "env" { path = "inventory/env/${target.labels.env}" }
layer "record" {
  when  = <<true~target.labels.env == "prod"~false>>
  facts = { site = <<target.record.site~upper(target.record.site)>> }
}
layer "target" {
  path     = "inventory/targets/${target.name}"
  optional = <<true~?false>>
}
<<merge "apps.*.env" { by = "name" }~>>
app "crds" { package = "./packages/crds" }
app "widget" {
  package    = "./packages/widget"
  depends_on = <<["crds"]~[]~["db"]~?["nope"]>>
  step "namespace" { name = "widgets" }
}
app "db" {
  package    = "./packages/db-${facts.db_version}"
  depends_on = <<["crds"]~[]~?["web"]>>
  <<~layout = "${target.name}/data/db">>
}
app "web" {
  package    = "./packages/web"
  when       = facts.web_on
  depends_on = ["database"]
  inputs     = { image = "web:<<1~2>>", replicas = facts.size, env = [{ name = "A", value = "<<a~b>>" }] }
  <<~step "annotations" { values = { owner = facts.team } }~step "name" { prefix = "x-" }~?step "nope" {}>>
}
apps "tenants" {
  for_each = facts.tenants
  name     = "tenant-${each.key}"
  package  = "./packages/echo"
  inputs   = { quota = each.value.quota }
  step "file" {
    path  = "each.json"
    value = { note = try(each.value.note, "<<none~nil>>") }
  }
}
apps "numbered" {
  for_each = facts.seats
  name     = "seat-${each.value}"
  package  = "./packages/empty"
  step "file" {
    path = "position.txt"
    text = "${each.key}"
  }
}
apps "probes" {
  for_each = ["try", "can", "lookup", "keys", "length", "for", "splat", "index", "whole", "branch", "type", "exists",
    "set", "file", "template", "data", "fleet", "variants", "rendered", "count", "labels", "record", "app", "other",
    "try-app", "try-fleet", "try-data", "odd-keys", "shadow", "numbers"]
  name    = "probe-${each.value}"
  when    = target.name == "a" || target.labels.tier == "gold"
  package = "./packages/probe"
  inputs  = { way = each.value }
}
<<~step "labels" { values = { env = target.labels.env } }~step "labels" { values = { team = facts.team } }>>
output {
  layout = "<<~~~${target.labels.env}/>>${target.name}/${app.name}"
  <<~protect = ["Service", "ConfigMap"]>>
}
-- clusters.csv --
name,env,tier,site,status
a,<<prod~dev>>,<<silver~iron>>,<<ams~fra>>,on
<<b~b~bb>>,prod,<<iron~iron~gold>>,<<nyc~sfo>>,on
c,<<dev~prod~?lost>>,iron,lon,<<on~off>>
<<~d,dev,iron,osl,on~?a,dev,iron,osl,on>>
-- apps/main.hcl --
app "plain" { package = "../packages/<<plain~widget~?missing>>" }
-- <<none~apps/more.hcl>> --
app "<<more~extra>>" {
  package = "../packages/echo"
  inputs  = { text = file("../notes/motd.txt") }
}
-- apps/<<one~two>>/moved.hcl --
app "moved" {
  package = "../../packages/empty"
  step "file" {
    path = "beside.txt"
    text = file("beside.txt")
  }
}
-- apps/one/beside.txt --
one
-- apps/two/beside.txt --
two
-- inventory/global/base.yaml --
<<~# a remark
>>_include: [<<inventory/bundles/one~inventory/bundles/two~inventory/bundles~?inventory/bundles/nope>>]
size: <<2~3~?0~?many~?${facts.size}~?[unclosed>>
team: <<red~tan~?${facts.nope}~?!required name a team>>
site: nowhere
unread: <<1~2~${facts.nope}>>
version: <<"1.10"~1.10~1.1>>
web_on: <<true~true~false>>
db_version: <<1~2~?3>>
zone: <<example.com~example.org>>
host: ${target.name}.${facts.zone}
seats: <<[x, z]~[z, x]~[z]>>
tenants:
  red: {quota: <<1~2>><<~, note: hi~, note: ho>>}
  <<blue: {quota: 5}~~green: {quota: 5}>>
maybe: <<{}~{key: 1}~{key: 2}~{key: null}~null~{key: {}}~{key: []}~{other: 1}~text~{key: "1"}~?{key: "${facts.nope}"}>>
ordered: <<{a: 1, b: 2}~{b: 2, a: 1}~{a: 1, b: 3}~{a: 1, b: 2, c: 3}~{a: 1, c: 2}>>
items: <<[{n: 1}, {n: 2}]~[{n: 2}, {n: 1}]~[{n: 1}, {n: 2, m: 0}]~[{n: 1}, {n: 2}, {n: 3}]~?[{m: 1}]>>
which: <<a~a~b~?q>>
flag: <<true~false~?3>>
typed: <<1~"1"~1.5~true~"true"~null~[]~{}~""~12345678901234567890~12345678901234567891>>
odd: <<{}~{a.b: 1}~{a: {b: 1}}~{"": 1}~{"0": 1}~[1]~[2]~{x=y: 1}~{"*": 1}~{"*": 2}>>
number: <<8~8.0~0o10~0x8~8e0~"8">>
features: [search, <<chat~mail>>]
<<~late: 1~late: 2>>
-- <<inventory/global/more.hcl~inventory/global/aa.hcl~none>> --
zone     = "<<hcl.test~hcl.example>>"
computed = { for k, v in facts.ordered : k => v * <<2~3>> }
-- <<none~inventory/global/z.json>> --
{"team": "<<json~jsun>>", "computed": {"z": <<1~"${facts.size}">>}}
-- inventory/bundles/one.yaml --
bundle: <<one~uno>>
-- inventory/bundles/two.json --
{"bundle": "<<two~due>>"}
-- inventory/env/prod.yaml --
features: <<!append [audit]~!without [search]~!without [absent]~[only]~!override {a: b}>>
apps:
  web:
    env: [{name: <<B~A>>, value: <<x~z>>}]
    <<~host: "${facts.host}"~host: null~ip: 10.0.0.1~?typo: 1>>
-- inventory/env/dev.hcl --
features = <<append(["debug"])~unset()~final(["fixed"])>>
size     = <<1~4>>
-- <<none~inventory/targets/a.yaml~inventory/targets/a/deep/x.yaml~inventory/targets/stray.yaml>> --
size: <<7~8>>
ordered: <<{a: 9}~{}~{z: 0}>>
-- <<inventory/targets/b.json~none>> --
{"zone": "<<b.test~b.example>>", "apps": {"tenant-red": {"<<quota~added>>": 9}}}
-- notes/motd.txt --
<<hello~hullo>>
-- packages/crds/crd.yaml --
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec: {group: example.com, scope: <<Cluster~Namespaced>>, names: {kind: <<Widget~Widget~Gadget>>, plural: widgets}}
-- packages/widget/w.yaml --
{apiVersion: example.com/v1, kind: Widget, metadata: {name: <<w~v>>}}
-- packages/plain/a.yaml --
{apiVersion: v1, kind: <<ConfigMap~Namespace~?"">>, metadata: {name: plain}} <<~# remark>>
-- <<none~packages/plain/b.yaml~packages/plain/sub/b.yml~packages/plain/README.md~?packages/plain/kustomization.yaml>> --
{apiVersion: v1, kind: Secret, metadata: {name: <<b~c>>}}
-- <<none~packages/plain/package.hcl>> --
step "files" { paths = ["a.yaml"] }
step "namespace" { name = "adopted" }
-- packages/db-1/package.hcl --
provides = [<<"database"~?"nothing">>]
step "resource" {
  manifest = { apiVersion = "v1", kind = "Service", metadata = { name = "<<pg~my>>-${facts.site}" } }
}
step "configmap" {
  when = <<true~false>>
  name = "db"
  data = { bundle = facts.bundle }
}
-- packages/db-2/package.hcl --
provides = ["database"]
step "resource" { manifest = { apiVersion = "v1", kind = "Service", metadata = { name = "second" } } }
-- packages/web/package.hcl --
<<~requires = ["crds"]~?requires = ["nope"]>>
step "files" { paths = ["<<base/*.yaml~base/**~base>>"] }
step "set" {
  select = { kind = "Deployment" }
  fields = { "spec.replicas" = inputs.replicas, "spec.template.spec.containers[name=web].env" = inputs.env }
}
step "image" {
  name = "web"
  tag  = split(":", inputs.image)[1]
}
step "patch" { file = "patches/*.yaml" }
step "configmap" {
  name      = "web"
  data      = { host = inputs.host, ip = try(inputs.ip, "none"), level = inputs.level, version = facts.version }
  files     = ["config/*.ini"]
  env_files = ["web.env"]
  hash      = <<true~false>>
}
step "assert" {
  condition = inputs.replicas < <<100~50~?2>>
  message   = "too many on ${target.name}"
}
-- <<packages/web/inputs.cue~?none>> --
#Inputs: {
	image!:   string
	replicas: int & >=<<1~0~?3>>
	level:    string | *"<<info~warn>>"
	host:     string | *null
	ip?:      string
	env: [...{name: string, value: string<<~, added: *"x" | string>>}]
}
-- packages/web/base/deployment.yaml --
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web # <<one~two>>
spec:
  template:
    spec:
      containers: [{name: <<web~?www>>, image: web}]
-- <<none~packages/web/base/service.yaml~packages/web/base/sub/service.yaml>> --
{apiVersion: v1, kind: Service, metadata: {name: web}}
-- packages/web/patches/a.yaml --
{kind: Deployment, metadata: {name: web}, spec: {minReadySeconds: <<1~2>>}}
-- <<none~packages/web/patches/b.yaml~packages/web/patches/0.yaml>> --
{kind: Deployment, metadata: {name: web}, spec: {minReadySeconds: 9}}
-- packages/web/config/<<a~b>>.ini --
key = <<1~2>>
-- <<packages/web/web.env~?none>> --
MODE=<<fast~slow>>
-- packages/empty/package.hcl --
description = "<<Nothing~Naught>>"
-- packages/echo/package.hcl --
step "file" {
  path  = "<<inputs.json~inputs.yaml>>"
  value = <<inputs~keys(inputs)~length(inputs)~lookup(inputs, "added", 0)~[for k, v in inputs : v]>>
}
-- <<none~packages/echo/inputs.cue>> --
#Inputs: {fallback: *<<1~2>> | int, ...}
-- packages/probe/package.hcl --
step "file" {
  path = "seen.json"
  value = { seen = (
    inputs.way == "try" ? try(facts.maybe.key, facts.late, "absent") :
    inputs.way == "can" ? [can(facts.maybe.key), can(facts.late), can(facts.items[2])] :
    inputs.way == "lookup" ? lookup(facts.ordered, "c", "absent") :
    inputs.way == "keys" ? [keys(facts.ordered), contains(keys(facts), "late")] :
    inputs.way == "length" ? [length(facts.ordered), length(facts.items)] :
    inputs.way == "for" ? [for k, v in try(facts.computed, {}) : "${k}=${v}"] :
    inputs.way == "splat" ? facts.items[*].n :
    inputs.way == "index" ? try(facts.ordered[facts.which], 0) :
    inputs.way == "whole" ? [facts.ordered, try(facts.features, null)] :
    inputs.way == "branch" ? (facts.flag ? facts.team : facts.host) :
    inputs.way == "type" ? [facts.typed, facts.maybe == null] :
    inputs.way == "exists" ? [fileexists("extra.txt"), try(file("extra.txt"), "absent")] :
    inputs.way == "set" ? fileset("boards", "<<*.json~**>>") :
    inputs.way == "file" ? [file("../../notes/motd.txt"), filebase64("boards/a.json")] :
    inputs.way == "template" ? templatefile("outer.tpl", { net = facts.ordered }) :
    inputs.way == "data" ? [json("boards/a.json"), csv("../../clusters.csv")[0].site] :
    inputs.way == "fleet" ? fleet("<<env=prod~tier=iron~env>>", "<<host~size>>", { allow_empty = true }) :
    inputs.way == "variants" ? [for v in variants : v if !startswith(v.name, "probe")] :
    inputs.way == "rendered" ? one(rendered("db", { kind = "Service" })).metadata :
    inputs.way == "count" ? length(rendered("plain")) :
    inputs.way == "labels" ? [target.labels, matches(target, "env=prod")] :
    inputs.way == "record" ? target.record.site :
    inputs.way == "app" ? app :
    inputs.way == "try-app" ? try(rendered("db", { kind = "ConfigMap" })[0].data, "absent") :
    inputs.way == "try-fleet" ? try(fleet("tier=gold", "site", { allow_empty = true }).b, "absent") :
    inputs.way == "try-data" ? [try(yaml("boards/b.json"), "absent"), try(fileset("boards/sub", "*"), "absent")] :
    inputs.way == "odd-keys" ? [for key in ["a.b", "", "0", "x=y", "*"] : try(facts.odd[key], "absent")] :
    inputs.way == "shadow" ? [for inputs in facts.items : inputs.n] :
    inputs.way == "numbers" ? [yamlencode(facts.number), try(facts.odd[0], "absent")] :
    facts.apps.web.image
  ) }
}
-- <<none~packages/probe/extra.txt~packages/probe/extra.txt/inside>> --
<<extra~extro>>
-- packages/probe/boards/a.json --
{"a": <<1~2~?>>}
-- <<none~packages/probe/boards/b.json~packages/probe/boards/c.json~packages/probe/boards/sub/b.json>> --
{}
-- packages/probe/outer.tpl --
<<a~A>> is ${net.a}, ${templatefile("inner.tpl", {})}
-- <<packages/probe/inner.tpl~?none>> --
<<inner~innar~?${nope}>>
`
