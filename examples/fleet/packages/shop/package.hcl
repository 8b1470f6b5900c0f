description = "The storefront"
version     = "1.0.0"
requires    = ["database", "ingress", "certificates"]

step "files" { paths = ["shop.yaml"] }

step "configmap" {
  name = "shop"
  hash = true
  data = {
    FEATURES = join(",", inputs.features)
    DATABASE_HOST = one([
      for s in rendered(inputs.database_app, { kind = "Service" }) : "${s.metadata.name}.${s.metadata.namespace}.svc"
    ])
  }
}

step "patch" {
  patch = {
    kind     = "Deployment"
    metadata = { name = "shop" }
    spec = {
      replicas = inputs.replicas
      template = { spec = { containers = [{ name = "shop", image = inputs.image, env = inputs.env }] } }
    }
  }
}

step "set" {
  select = { kind = "Ingress" }
  fields = { "spec.rules[0].host" = inputs.host, "spec.tls[0].hosts" = [inputs.host] }
}

# With one pod, the budget would block every node drain.
step "remove" {
  when   = inputs.replicas < 2
  select = { kind = "PodDisruptionBudget" }
}

step "namespace" { name = "shop" }
