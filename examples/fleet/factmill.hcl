include = ["apps/*.hcl"]

targets "clusters" {
  for_each = csv("clusters.csv")
  name     = each.value.name
  labels   = { env = each.value.env, region = each.value.region, role = each.value.role }
}

# "factmill fetch" gives each cluster its addresses, and factmill.lock/ keeps them.
source "pools" { plugin = "ipam" }

claim "vip" {
  source  = "pools"
  request = { pool = facts.net.vip_pool }
}

claim "pods" {
  source  = "pools"
  request = { pool = "10.64.0.0/10", prefix_length = 16 }
}

# Later layers win.
layer "global" { path = "inventory/global" }
layer "region" { path = "inventory/region/${target.labels.region}" }
layer "env" { path = "inventory/env/${target.labels.env}" }

# The only place that knows where addresses come from. Everything else reads facts.net.
layer "addresses" {
  facts = {
    net = {
      vip      = claim.vip.address
      pod_cidr = claim.pods.cidr
    }
  }
}

layer "cluster" {
  path     = "inventory/clusters/${target.name}"
  optional = true
}

# A layer can change one environment variable without repeating the others.
merge "apps.*.env" { by = "name" }

# These steps run last, in every variant.
step "labels" {
  values = { "app.kubernetes.io/part-of" = app.name, "example.com/env" = target.labels.env }
}

step "assert" {
  select    = { kind = "Deployment" }
  condition = alltrue([for c in resource.spec.template.spec.containers : can(c.resources.limits.memory)])
  message   = "every container of ${resource.metadata.name} needs a memory limit"
}
