target "dev" { labels = { env = "dev" } }
target "prod" { labels = { env = "prod" } }

layer "global" { path = "inventory/global" }
layer "env" {
  path     = "inventory/env/${target.labels.env}"
  optional = true
}

app "web" {
  package = "./packages/web"
  inputs  = { replicas = facts.replicas }
}
