description = "Stateless web service"
version     = "1.0.0"

step "files" { paths = ["base/*.yaml"] }

step "set" {
  select = { kind = "Deployment", name = "web" }
  fields = {
    "spec.replicas"                                 = inputs.replicas
    "spec.template.spec.containers[name=web].image" = inputs.image
  }
}

step "resource" {
  when = inputs.host != null
  manifest = {
    apiVersion = "networking.k8s.io/v1"
    kind       = "Ingress"
    metadata   = { name = "web" }
    spec = {
      rules = [{
        host = inputs.host
        http = {
          paths = [{
            path     = "/"
            pathType = "Prefix"
            backend  = { service = { name = "web", port = { name = "http" } } }
          }]
        }
      }]
    }
  }
}

step "namespace" { name = inputs.namespace }
