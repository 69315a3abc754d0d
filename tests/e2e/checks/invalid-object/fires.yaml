# error --set namespaced=false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ if not .Values.namespaced }}Cluster{{ end }}RoleBinding
metadata:
  name: {{ .Release.Name }}
roleRef:
  kind: ClusterRole
  name: view
subjects:
  - kind: ServiceAccount
    name: {{ .Release.Name }}
