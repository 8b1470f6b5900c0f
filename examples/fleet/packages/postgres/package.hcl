description = "One PostgreSQL server"
version     = "1.0.0"
provides    = ["database"]

step "files" { paths = ["postgres.yaml"] }

step "configmap" {
  name = "postgres"
  hash = true
  data = { POSTGRES_DB = inputs.database, POSTGRES_USER = inputs.database, PGDATA = "/data/pgdata" }
}

step "set" {
  select = { kind = "StatefulSet" }
  fields = {
    "spec.template.spec.containers[name=postgres].image"           = inputs.image
    "spec.volumeClaimTemplates[0].spec.storageClassName"           = inputs.storage_class
    "spec.volumeClaimTemplates[0].spec.resources.requests.storage" = inputs.size
  }
}

step "namespace" { name = inputs.namespace }
