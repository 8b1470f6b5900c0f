# The web tier.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels:
    app.kubernetes.io/name: web
  annotations:
    prometheus.io/scrape: "true"
spec:
  replicas: 2 # raised per cluster
  selector:
    matchLabels: {app.kubernetes.io/name: web}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: web
    spec:
      containers:
        - name: web
          image: registry.example.com/web:1.4.2
          args: [--port=8080, --verbose]
          command:
            - sh
            - -c
            - |
              set -e
              exec /usr/bin/web "$@"
          ports:
            - name: http
              containerPort: 8080
          env:
            # Read at start-up.
            - name: LOG_LEVEL
              value: info
            - name: BIND
              value: 0.0.0.0
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
      volumes:
        - name: tls
          secret:
            defaultMode: 0400
