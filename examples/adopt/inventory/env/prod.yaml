apps:
  cache:
    replicas: 3
    memory: 1Gi
  status:
    replicas: 2
  gateway:
    replicas: 3
    metrics:
      enabled: true
