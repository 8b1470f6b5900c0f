# For clusters that take card payments. A cluster opts in with _include.
compliance:
  pci: !final true
apps:
  ingress-nginx:
    config:
      ssl-protocols: !final TLSv1.3
  shop:
    features: !append [card-payments]
