registry: registry.example.com
dns:
  zone: ${target.labels.region}.example.com
apps:
  web:
    replicas: 2
    host: web.${target.name}.${facts.dns.zone}
