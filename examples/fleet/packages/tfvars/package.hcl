description = "Writes its inputs as Terraform variables"
version     = "1.0.0"

step "file" {
  path  = "cluster.auto.tfvars"
  value = inputs
}
