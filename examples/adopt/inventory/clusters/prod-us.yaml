apps:
  gateway:
    replicas: 5
