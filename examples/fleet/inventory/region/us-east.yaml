registry: us.registry.example.com
cloud:
  region: us-east-1
  storage_class: gp3
net:
  vip_pool: 10.20.0.0/24
