version: 1
require:
  - workload: widget-operator
    apiGroups: [example.com]
    resources: [widgetclasses]
    verbs: [create]
    reason: The operator creates the default class at start-up.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
    scope: namespace
    when: replicas > 1
forbid:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch]
    scope: cluster
