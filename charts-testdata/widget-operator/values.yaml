image: example.com/widget-operator

# More than one replica needs leader election.
replicas: 1

rbac:
  create: true
  # Added to the operator's role as they are.
  extraRules: []

serviceAccount:
  create: true
  # Defaults to the release's name.
  name: ""

# cluster: watch every namespace. namespace: watch only the release's.
scope: cluster

# What Widgets are published through: service, ingress, secret.
sources:
  - service

crds:
  # Let the operator keep its own CustomResourceDefinitions up to date.
  maintain: true
