step "files" { paths = ["deployment.yaml"] }
step "set" {
  select = { kind = "Deployment" }
  fields = { "spec.replicas" = inputs.replicas }
}
