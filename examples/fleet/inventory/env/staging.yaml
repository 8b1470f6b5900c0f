versions:
  shop: 2.8.0-rc.1
