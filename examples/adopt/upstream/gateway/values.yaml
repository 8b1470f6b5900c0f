global:
  registry: registry.example.com
replicas: 1
routes: {}
resources:
  limits:
    memory: 256Mi
metrics:
  enabled: false
