kubernetes:
  version: "1.34"
  nodes: 2
versions:
  shop: 2.8.0-rc.1
apps:
  ingress-nginx:
    replicas: 1
    config:
      hsts: false
  shop:
    replicas: 1
    env:
      - name: LOG_LEVEL
        value: debug
