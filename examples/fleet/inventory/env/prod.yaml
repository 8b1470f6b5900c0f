kubernetes:
  nodes: 6
apps:
  ingress-nginx:
    replicas: 3
  issuers:
    server: https://acme-v02.api.letsencrypt.org/directory
  shop:
    replicas: ${facts.kubernetes.nodes / 2}
  shop-db:
    size: 200Gi
