# Has no apiVersion, since this is the only form that both Helm 3 and Helm 4 read.
name: permatrix
version: 0.1.0
usage: tell which permissions a chart grants, and under which values
description: Tells which Kubernetes permissions a Helm chart grants, and under which values
platformCommand:
  - command: ${HELM_PLUGIN_DIR}/bin/permatrix
# Where the binary has to be built, that happens now and not at the first use.
platformHooks:
  install:
    - command: ${HELM_PLUGIN_DIR}/bin/permatrix
      args: [--version]
  update:
    - command: ${HELM_PLUGIN_DIR}/bin/permatrix
      args: [--version]
