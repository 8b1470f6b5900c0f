apiVersion: v1
kind: ConfigMap
metadata:
  name: setters
  annotations:
    config.kubernetes.io/local-config: "true"
data:
  registry: registry.example.com
  tag: "1.6"
  replicas: "1"
  memory: 64Mi
