version: 1
forbid:
  - {risk: read-secrets, scope: cluster, reason: They are the keys to everything.}
  - target: node
except:
  - {chart: widget-operator, risk: read-secrets, until: 2024-01-31, reason: Until it is rewritten.}
