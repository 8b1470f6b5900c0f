apps:
  web:
    replicas: 3
