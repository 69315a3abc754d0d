apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: needed
rules:
  - apiGroups: [example.com]
    resources: [widgets, widgetclasses]
    verbs: [get, list, watch]
  - apiGroups: [example.com]
    resources: [widgets/status]
    verbs: [patch, update]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
