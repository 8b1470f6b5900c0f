target "shop-eu" {
  labels = { team = "shop", site = "ams" }
}

target "search-us" {
  labels = { team = "search", site = "nyc" }
}

# The program factmill-source-oncall, found on PATH.
source "rota" {
  plugin = "oncall"
  domain = "example.com"
  rota   = { shop = "ada", search = "grace" }
}

source "sites" {
  plugin  = "exec"
  command = ["python3", "./sites.py"]
}

data "oncall" {
  source = "rota"
  query  = { team = target.labels.team }
}

data "site" {
  source = "sites"
  query  = { site = target.labels.site }
}

app "alerts" {
  package = "./packages/alerts"
  inputs = {
    email    = data.oncall.email
    timezone = data.site.timezone
  }
}
