_include: [inventory/bundles/pci]
kubernetes:
  nodes: 12
