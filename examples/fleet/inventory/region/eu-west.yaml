registry: eu.registry.example.com
cloud:
  region: eu-west-1
  storage_class: gp3
apps:
  shop:
    features: !append [cookie-consent]
    env:
      - name: CURRENCY
        value: EUR
net:
  vip_pool: 10.10.0.0/24
