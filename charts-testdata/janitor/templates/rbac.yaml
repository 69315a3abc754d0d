apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Release.Name }}-janitor
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}-janitor
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch, delete]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: ["*"]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create, patch]
  - apiGroups: [""]
    resources: [limitranges]
    verbs: [patch]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list]
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [impersonate]
    resourceNames: [default]
  - apiGroups: [apps]
    resources: [daemonsets/finalizers]
    verbs: [update]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    verbs: [bind, escalate]
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    verbs: [use]
  {{- if .Values.nodes.read }}
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ .Release.Name }}-janitor
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ .Release.Name }}-janitor
subjects:
  - kind: ServiceAccount
    name: {{ .Release.Name }}-janitor
    namespace: {{ .Release.Namespace }}
