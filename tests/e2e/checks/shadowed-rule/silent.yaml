# The narrow rule adds a verb, and the last is needed without metrics.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ .Release.Name }}
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [leader]
    verbs: [get, update]
{{- if .Values.metrics.enabled }}
  - apiGroups: [""]
    resources: [pods, services]
    verbs: [get]
{{- end }}
  - apiGroups: [""]
    resources: [pods]
    verbs: [get]
