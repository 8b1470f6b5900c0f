description = "Tells Flux to apply each of the cluster's variants, in dependency order"
version     = "1.0.0"

step "resource" {
  manifest = {
    apiVersion = "source.toolkit.fluxcd.io/v1"
    kind       = "GitRepository"
    metadata   = { name = "fleet" }
    spec = {
      url       = inputs.url
      ref       = { branch = inputs.branch }
      interval  = "1m"
      secretRef = { name = "fleet-deploy-key" }
    }
  }
}

# This app is in the list too, so Flux picks up new apps. A variant without resources has nothing to apply.
step "resource" {
  for_each = [for v in variants : v if v.name == app.name || length(rendered(v.name)) > 0]
  manifest = {
    apiVersion = "kustomize.toolkit.fluxcd.io/v1"
    kind       = "Kustomization"
    metadata   = { name = each.value.name }
    spec = {
      sourceRef = { kind = "GitRepository", name = "fleet" }
      path      = "${inputs.root}/${each.value.path}"
      interval  = inputs.interval
      prune     = true
      wait      = each.value.name != app.name # it would wait for itself
      dependsOn = length(each.value.depends_on) == 0 ? null : [for name in each.value.depends_on : { name = name }]
    }
  }
}

step "namespace" { name = "flux-system" }
