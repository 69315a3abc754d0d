# A removed API counts, and other groups are not judged.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ .Release.Name }}
rules:
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  - apiGroups: [apps, extensions]
    resources: [daemonsets, deployments]
    verbs: [get]
  - apiGroups: [extensions]
    resources: [ingresses]
    verbs: [get]
  - apiGroups: [example.com]
    resources: [pods, widget]
    verbs: [get]
