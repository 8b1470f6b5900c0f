{{- range $service, $host := .Values.routes }}
---
apiVersion: gateway.example.com/v1
kind: Route
metadata:
  name: {{ $service }}
  namespace: {{ $.Release.Namespace }}
spec:
  host: {{ $host | quote }}
  service: {{ $service }}
{{- end }}
