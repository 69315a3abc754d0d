{{- if .Values.upgrader.enabled }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: upgrader
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: node-agent-upgrader
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects:
  - kind: ServiceAccount
    name: upgrader
    namespace: {{ .Release.Namespace }}
{{- end }}
