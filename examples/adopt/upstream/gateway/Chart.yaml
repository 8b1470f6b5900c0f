apiVersion: v2
name: gateway
description: An HTTP gateway.
version: 0.4.0
appVersion: "2.1.0"
dependencies:
  - name: metrics
    version: 0.1.0
    condition: metrics.enabled
