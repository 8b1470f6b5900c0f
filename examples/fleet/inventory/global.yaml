registry: !required each region has its own mirror
dns:
  zone: !final example.com
  domain: ${target.name}.${facts.dns.zone}
  provider: aws
kubernetes:
  version: "1.33"
  nodes: 3
versions:
  shop: 2.7.0
compliance:
  pci: false
monitoring:
  image: ${facts.registry}/prometheus/prometheus:v3.2.1
  host: metrics.${facts.dns.domain}
apps:
  ingress-nginx:
    config:
      hsts: true
      ssl-protocols: TLSv1.2 TLSv1.3
  shop:
    replicas: 2
    features: [search, reviews]
    env:
      - name: LOG_LEVEL
        value: info
      - name: CURRENCY
        value: USD
