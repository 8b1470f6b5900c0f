description = "Where a cluster's alerts go"

step "resource" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "alerts" }
    data       = { email = inputs.email, timezone = inputs.timezone }
  }
}
