description = "Prometheus that scrapes its cluster's pods and, optionally, other servers"
version     = "1.0.0"
requires    = ["ingress", "certificates"]

step "files" { paths = ["base"] }

# The hash in its name restarts Prometheus when a cluster joins or leaves.
step "configmap" {
  name = "prometheus"
  hash = true
  data = {
    "prometheus.yml" = yamlencode({
      global = { scrape_interval = "30s", external_labels = { cluster = target.name } }
      scrape_configs = concat(yaml("jobs.yaml"), length(inputs.federate) == 0 ? [] : [{
        job_name       = "federate"
        scheme         = "https"
        metrics_path   = "/federate"
        honor_labels   = true
        params         = { "match[]" = ["{job=\"pods\"}"] }
        static_configs = [for name, host in inputs.federate : { targets = [host], labels = { cluster = name } }]
      }])
    })
  }
}

step "set" {
  select = { kind = "StatefulSet" }
  fields = {
    "spec.template.spec.containers[name=prometheus].image"                     = inputs.image
    "spec.template.spec.containers[name=prometheus].resources.limits.memory"   = inputs.memory
    "spec.template.spec.containers[name=prometheus].env[name=RETENTION].value" = inputs.retention
  }
}

step "patch" {
  when   = inputs.volume != null
  select = { kind = "StatefulSet" }
  patch = {
    spec = {
      template = { spec = { volumes = [{ name = "data", "$patch" = "delete" }] } }
      volumeClaimTemplates = [{
        metadata = { name = "data" }
        spec     = { accessModes = ["ReadWriteOnce"], resources = { requests = { storage = inputs.volume } } }
      }]
    }
  }
}

step "set" {
  select = { kind = "Ingress" }
  fields = { "spec.rules[0].host" = inputs.host, "spec.tls[0].hosts" = [inputs.host] }
}

step "namespace" { name = "monitoring" }
