# One target for each row of clusters.csv.
targets "clusters" {
  for_each = csv("clusters.csv")
  name     = each.value.name
  labels   = { env = each.value.env, region = each.value.region }
}

# The hierarchy of facts. Later layers win.
layer "global" { path = "inventory/global" }
layer "env" { path = "inventory/env/${target.labels.env}" }
layer "target" {
  path     = "inventory/targets/${target.name}"
  optional = true
}

# An app is a package, wired to facts. Any layer can override an input under apps.web.
app "web" {
  package = "./packages/web"
  inputs = {
    image = "${facts.registry}/nginx:1.29"
  }
}

# A step here runs last, in every variant.
step "labels" {
  values = { env = target.labels.env }
}
