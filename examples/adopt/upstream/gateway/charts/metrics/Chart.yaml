apiVersion: v2
name: metrics
version: 0.1.0
