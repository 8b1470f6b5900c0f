_include: [inventory/bundles/pci]
apps:
  shop:
    features: !without [reviews]
