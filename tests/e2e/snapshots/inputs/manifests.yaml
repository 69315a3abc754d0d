apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: signers
  namespace: tools
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: system:auth-delegator
subjects:
  - kind: Group
    apiGroup: rbac.authorization.k8s.io
    name: signers
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: scraper
rules:
  - nonResourceURLs: [/metrics]
    verbs: [get]
