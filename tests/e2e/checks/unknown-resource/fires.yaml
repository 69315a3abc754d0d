# error --set metrics.enabled=false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ .Release.Name }}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [get]
{{- if not .Values.metrics.enabled }}
  - apiGroups: [""]
    resources: [secret]
    verbs: [get]
{{- end }}
