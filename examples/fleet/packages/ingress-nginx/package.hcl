description = "NGINX ingress controller behind a fixed address"
version     = "1.0.0"
provides    = ["ingress"]

step "files" { paths = ["base"] }

# No hash: the controller finds it by a name in its arguments, and reloads it by itself.
step "configmap" {
  name = "ingress-nginx"
  data = inputs.config
}

step "set" {
  select = { kind = "Deployment" }
  fields = {
    "spec.replicas"                                        = inputs.replicas
    "spec.template.spec.containers[name=controller].image" = inputs.image
  }
}

step "set" {
  select = { kind = "Service" }
  fields = { "spec.loadBalancerIP" = inputs.vip }
}

step "namespace" { name = "ingress-nginx" }
