app "ingress-nginx" {
  package = "../packages/ingress-nginx"
  inputs = {
    image = "${facts.registry}/ingress-nginx/controller:v1.12.1"
    vip   = facts.net.vip
  }
}

# A folder of plain manifests, as upstream might ship it. The steps adapt it without a fork.
app "external-dns" {
  package    = "../upstream/external-dns"
  depends_on = ["ingress"]

  step "image" {
    name     = "registry.k8s.io/external-dns/external-dns"
    new_name = "${facts.registry}/external-dns/external-dns"
  }
  step "patch" {
    select = { kind = "Deployment" }
    patch = [
      for arg in ["--provider=${facts.dns.provider}", "--domain-filter=${facts.dns.domain}", "--txt-owner-id=${target.name}"] :
      { op = "add", path = "/spec/template/spec/containers/0/args/-", value = arg }
    ]
  }
  step "namespace" { name = "external-dns" }
}

app "issuers" {
  package = "../packages/issuers"
  inputs = {
    email  = "platform@${facts.dns.zone}"
    domain = facts.dns.domain
    region = facts.cloud.region
  }
}

app "flux" {
  package = "../packages/flux"
  inputs  = { url = "ssh://git@git.example.com/platform/fleet.git" }
}

app "terraform" {
  package = "../packages/tfvars"
  inputs = {
    cluster_name       = target.name
    region             = facts.cloud.region
    kubernetes_version = facts.kubernetes.version
    pod_cidr           = facts.net.pod_cidr
    ingress_vip        = facts.net.vip
    node_count         = facts.kubernetes.nodes
  }
}
