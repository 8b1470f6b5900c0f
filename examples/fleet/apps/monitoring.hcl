# One package, used twice: each workload cluster scrapes its own pods, and the hub scrapes those agents.
app "monitoring-agent" {
  package = "../packages/prometheus"
  when    = target.labels.role != "hub"
  inputs = {
    image     = facts.monitoring.image
    host      = facts.monitoring.host
    retention = "6h"
  }
}

app "monitoring-hub" {
  package = "../packages/prometheus"
  when    = target.labels.role == "hub"
  inputs = {
    image     = facts.monitoring.image
    host      = facts.monitoring.host
    retention = "30d"
    memory    = "8Gi"
    volume    = "500Gi"
    federate  = fleet("role!=hub", "monitoring.host")
  }
}
