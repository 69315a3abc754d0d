# warning
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ .Release.Name }}
rules:
  - apiGroups: [""]
    resources: [configmaps, pods]
    verbs: ["*"]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [leader]
    verbs: [update]
