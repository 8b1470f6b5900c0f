apiVersion: apps/v1
kind: Deployment
metadata:
  name: status
spec:
  template:
    spec:
      containers:
        - name: status
          image: status-page:3.2.0
          envFrom:
            - configMapRef:
                name: status
          resources:
            limits:
              memory: 64Mi
---
apiVersion: v1
kind: Service
metadata:
  name: status
spec:
  ports:
    - port: 80
      targetPort: 8080
