registry: us.registry.example.com
cloud:
  region: us-east-1
  storage_class: gp3
