_include: [inventory/bundles/pci]
