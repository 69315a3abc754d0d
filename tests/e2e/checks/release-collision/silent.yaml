apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Release.Name }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ printf "%s/%s" .Release.Namespace .Release.Name | sha1sum }}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [list]}
