apiVersion: v1
kind: Namespace
metadata:
  name: example
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: cache
  namespace: example
spec:
  serviceName: cache
  replicas: 1 # kpt-set: ${replicas}
  selector:
    matchLabels:
      app: cache
  template:
    metadata:
      labels:
        app: cache
    spec:
      containers:
        - name: memcached
          image: registry.example.com/memcached:1.6 # kpt-set: ${registry}/memcached:${tag}
          ports:
            - containerPort: 11211
          resources:
            limits:
              memory: 64Mi # kpt-set: ${memory}
---
apiVersion: v1
kind: Service
metadata:
  name: cache
  namespace: example
spec:
  clusterIP: None
  selector:
    app: cache
  ports:
    - port: 11211
