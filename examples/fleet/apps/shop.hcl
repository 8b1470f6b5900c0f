app "shop-db" {
  package = "../packages/postgres"
  when    = target.labels.role == "workload"
  inputs = {
    namespace     = "shop-db"
    image         = "${facts.registry}/library/postgres:17.4"
    database      = "shop"
    storage_class = facts.cloud.storage_class
  }
}

app "shop" {
  package = "../packages/shop"
  when    = target.labels.role == "workload"
  inputs = {
    image        = "${facts.registry}/shop/storefront:${facts.versions.shop}"
    host         = "shop.${facts.dns.domain}"
    database_app = "shop-db"
  }

  step "assert" {
    condition = target.labels.env != "prod" || inputs.replicas >= 2
    message   = "the shop needs at least two replicas in production"
  }
}

# On wherever inventory/bundles/pci is included.
app "pci-policies" {
  package    = "../packages/network-policies"
  when       = facts.compliance.pci
  depends_on = ["shop"]

  step "namespace" { name = "shop" }
}
