# The rules that every release must meet: permatrix check . --policy THIS_FILE
# Nothing inside a chart can waive them. `permatrix check --explain` lists the risks.
version: 1

# Further files whose entries count too, named from this file's folder.
# extends: [../base-policy.yaml]

forbid:
  # A severity stands for every risk that is at least so severe. The critical ones
  # include reading secrets cluster-wide, wildcards on everything and privileged pods.
  - risk: critical
    reason: It can take over a node or the cluster.

  # Whatever a release can reach in several steps.
  - target: cluster-admin
    reason: No release needs the whole cluster.

  # One risk by its id. Without a scope, it is forbidden in a namespace too.
  # - {risk: write-workloads, scope: cluster}

  # A control of the Pod Security Standards, or all that breaks a level.
  # - privilege: baseline

  # Verbs on resources, as in a role.
  # - {apiGroups: [""], resources: [pods/exec], verbs: [create]}

# Each exception says whom it is for, and why. It holds through the day in `until`.
#   - {chart: my-operator, risk: read-secrets, until: 2027-06-30, reason: It renews the certificates.}
except: []
