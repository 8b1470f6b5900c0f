apps:
  web:
    replicas: 1
    host: null # no Ingress
