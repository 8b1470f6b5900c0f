registry: ${target.labels.region}.registry.example.com
dns:
  zone: example.com
