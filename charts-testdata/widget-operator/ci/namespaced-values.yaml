scope: namespace
crds:
  maintain: false
