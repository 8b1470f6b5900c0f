apps:
  web:
    replicas: 6
