description = "cert-manager issuer that proves its names through Route 53"
version     = "1.0.0"
provides    = ["certificates"]

step "resource" {
  manifest = {
    apiVersion = "cert-manager.io/v1"
    kind       = "ClusterIssuer"
    metadata   = { name = "acme" }
    spec = {
      acme = {
        server              = inputs.server
        email               = inputs.email
        privateKeySecretRef = { name = "acme-account" }
        solvers = [{
          selector = { dnsZones = [inputs.domain] }
          dns01    = { route53 = { region = inputs.region } }
        }]
      }
    }
  }
}
