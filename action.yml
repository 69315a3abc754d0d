name: permatrix
description: Shows which Kubernetes permissions a change to a Helm chart or a GitOps repository gains and loses, and checks its RBAC
branding:
  icon: shield
  color: blue

inputs:
  path:
    description: A chart, a folder with charts below it, or a Flux, Argo CD or helmfile repository
    default: .
  base:
    description: The revision to compare with. By default the base of the pull request, or the commit before a push
    default: ""
  values:
    description: Values files, one on each line
    default: ""
  args:
    description: More flags for diff, check and lint, quoted as in a shell, such as --namespace monitoring
    default: ""
  check-args:
    description: More flags for check alone, such as --needs config/rbac/role.yaml
    default: ""
  lint:
    description: Whether to run lint on the changed charts too, true or false
    default: "false"
  lint-args:
    description: More flags for lint alone, such as --effort 2
    default: ""
  crds:
    description: Files or folders with the definitions by which lint judges custom resources, one on each line
    default: ""
  policy:
    description: The approver's policy, which check holds every changed chart and release to. A change to it is shown in the comment
    default: ""
  diff-fail-on:
    description: The changes that fail the step, as for diff --fail-on. By default none do
    default: ""
  check-fail-on:
    description: The least severity of a new finding of check or lint that fails the step, one of error, warning, note and never
    default: error
  comment:
    description: Whether to keep a comment on the pull request, true or false
    default: "true"
  token:
    description: The token that writes the comment
    default: ${{ github.token }}
  binary:
    description: The path of a permatrix binary. By default the one on PATH, or else that of the action's release, or else one built from its source
    default: ""

outputs:
  changed:
    description: true if the RBAC changes, or if a change cannot be ruled out
    value: ${{ steps.review.outputs.changed }}
  report:
    description: The path of the whole report in Markdown
    value: ${{ steps.review.outputs.report }}

runs:
  using: composite
  steps:
    - name: Find permatrix
      id: binary
      shell: bash
      env:
        INPUT_BINARY: ${{ inputs.binary }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
      run: python3 -B "$GITHUB_ACTION_PATH/integrations/action/find_binary.py"

    - name: Restore an earlier build
      id: cache
      if: steps.binary.outputs.key != ''
      uses: actions/cache/restore@v6
      with:
        path: ${{ steps.binary.outputs.path }}
        key: ${{ steps.binary.outputs.key }}

    - name: Build permatrix
      if: steps.binary.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: cd "$GITHUB_ACTION_PATH" && cargo build --release --locked --target-dir target

    # Now and not at the end of the job, which saves nothing when a gate trips.
    - name: Save the build
      if: steps.binary.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ steps.binary.outputs.path }}
        key: ${{ steps.binary.outputs.key }}

    - name: Review the changed charts
      id: review
      shell: bash
      env:
        INPUT_BINARY: ${{ steps.binary.outputs.path }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_VALUES: ${{ inputs.values }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_CHECK_ARGS: ${{ inputs.check-args }}
        INPUT_LINT: ${{ inputs.lint }}
        INPUT_LINT_ARGS: ${{ inputs.lint-args }}
        INPUT_CRDS: ${{ inputs.crds }}
        INPUT_POLICY: ${{ inputs.policy }}
        INPUT_DIFF_FAIL_ON: ${{ inputs.diff-fail-on }}
        INPUT_CHECK_FAIL_ON: ${{ inputs.check-fail-on }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: python3 -B "$GITHUB_ACTION_PATH/integrations/action/main.py"
