# warning --set namespaced=false
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Release.Name }}
{{- if not .Values.namespaced }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reader
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [list]}
{{- end }}
