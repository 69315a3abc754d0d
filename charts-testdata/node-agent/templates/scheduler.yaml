apiVersion: v1
kind: ServiceAccount
metadata:
  name: scheduler
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: scheduler
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get]
  {{- if .Values.probes.enabled }}
  - apiGroups: [""]
    resources: [pods]
    verbs: [create]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: scheduler
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: scheduler}
subjects:
  - kind: ServiceAccount
    name: scheduler
    namespace: {{ .Release.Namespace }}
