apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "naming.full" . }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "naming.full" . }}
subjects:
  - kind: ServiceAccount
    name: {{ include "naming.full" . }}
    namespace: {{ .Release.Namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "naming.full" . }}
rules:
  - apiGroups: [""]
    resources: [configmaps{{ if .Values.readSecrets }}, secrets{{ end }}]
    verbs: [get]
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "naming.full" . }}
