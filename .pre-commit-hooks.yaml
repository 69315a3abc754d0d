# `language: rust` cannot install from a virtual workspace, so a script finds or builds the binary.
# pre-commit does not count a deleted file as a reason to run, hence always_run.
- id: permatrix-check
  name: permatrix check
  description: Finds the values under which the RBAC of a changed chart is broken or dangerous, and checks the changed releases of a GitOps repository
  entry: integrations/pre-commit/each-chart check
  language: script
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
  always_run: true
  require_serial: true

- id: permatrix-lint
  name: permatrix lint
  description: Finds the values under which a changed chart crashes or prints what Kubernetes rejects, and those that do nothing
  entry: integrations/pre-commit/each-chart lint
  language: script
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
  always_run: true
  require_serial: true

- id: permatrix-docs
  name: permatrix docs --check
  description: Fails if the permissions table in the README of a changed chart is stale
  entry: integrations/pre-commit/each-chart docs --check
  language: script
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
  always_run: true
  require_serial: true
