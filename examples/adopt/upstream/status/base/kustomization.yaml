apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - status.yaml
labels:
  - pairs:
      app: status
    includeSelectors: true
configMapGenerator:
  - name: status
    literals:
      - REFRESH_SECONDS=30
