agent:
  # Tracing system calls takes a privileged container.
  tracing: false
  logs:
    enabled: false
    path: /var/log
  extraVolumes: []

# A hook that registers the nodes, under an account that must exist already.
register:
  enabled: true
  account: installer

# Lets the scheduler start probes as pods.
probes:
  enabled: true

# Runs upgrades as cluster-admin.
upgrader:
  enabled: false
