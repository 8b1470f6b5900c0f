targets "clusters" {
  for_each = csv("clusters.csv")
  name     = each.value.name
  labels   = { env = each.value.env, region = each.value.region }
}

layer "global" { path = "inventory/global" }
layer "env" {
  path     = "inventory/env/${target.labels.env}"
  optional = true
}
layer "cluster" {
  path     = "inventory/clusters/${target.name}"
  optional = true
}

# A kpt package. Its inputs are the values of its setters.
app "cache" {
  package = "./upstream/cache"
  inputs  = { registry = facts.registry, replicas = 1, memory = "128Mi" }
}

# A kustomize base. The app's steps do what an overlay for each cluster would.
app "status" {
  package = "./upstream/status/${target.labels.env == "prod" ? "restricted" : "base"}"
  inputs  = { replicas = 1 }

  step "namespace" { name = "status" }
  step "set" {
    select = { kind = "Deployment" }
    fields = {
      "spec.replicas"                                    = inputs.replicas
      "spec.template.spec.containers[name=status].image" = "${facts.registry}/status-page:3.2.0"
    }
  }
}

# A Helm chart. Its inputs are its values.
app "gateway" {
  package = "./upstream/gateway"
  inputs = {
    global = { registry = facts.registry }
    routes = { status = "status.${target.name}.${facts.dns.zone}" }
  }
  helm {
    namespace = "gateway"
    crds      = true
  }
}

step "labels" { values = { "example.com/env" = target.labels.env } }

# Whatever made a resource, it has to fit Kubernetes' schema and the fleet's own rules.
step "schema" {}
step "policy" { file = "policy.cue" }
