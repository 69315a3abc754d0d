# The values of every fixture. The first line of a fires.yaml has the severity and the witness.
rbac:
  create: true
serviceAccount:
  create: true
  name: ""
metrics:
  enabled: true
  rbac:
    create: true
existingRole: ""
namespaced: true
namespaceOverride: ""
watchNamespaces: []
