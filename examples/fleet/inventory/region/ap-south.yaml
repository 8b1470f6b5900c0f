registry: ap.registry.example.com
cloud:
  region: ap-south-1
  storage_class: gp2
apps:
  shop:
    env:
      - name: CURRENCY
        value: INR
net:
  vip_pool: 10.30.0.0/24
