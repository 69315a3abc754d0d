//! The calls whose output is pinned. Each is a test, and names its file in `outputs/`.

use super::workspace::{Shown, transcript};

macro_rules! snapshots {
    ($($name:ident: $call:literal $(=> $shown:expr)?,)*) => {
        pub const CALLS: &[&str] = &[$($call),*];
        $(
            #[test]
            fn $name() {
                let shown: Option<Shown> = [$($shown)?].into_iter().next();
                assert_pinned(stringify!($name), &transcript($call, shown));
            }
        )*
    };
}

fn assert_pinned(name: &str, transcript: &str) {
    insta::with_settings!(
        { snapshot_path => "outputs", prepend_module_to_snapshot => false, omit_expression => true },
        { insta::assert_snapshot!(name, transcript) }
    );
}

snapshots! {
    render: "render shop widget-operator -n tools -f widget-operator/ci/ha-values.yaml",
    render_subcharts: "render storefront --set tags.acceleration=true --skip-tests",
    render_failure: "render widget-operator --set scope=galaxy",
    render_against_schema: "render storefront --set replicas=0",

    list_table: "list widget-operator",
    list_wildcards: "list janitor",
    list_markdown: "list widget-operator -f widget-operator/ci/namespaced-values.yaml --format markdown",
    list_json: "list storefront --set readSecrets=true --format json",
    list_yaml: "list storefront --format yaml",
    list_manifests: "list manifests.yaml",

    analyze_table: "analyze widget-operator",
    analyze_wildcards: "analyze janitor",
    analyze_subcharts: "analyze storefront",
    analyze_all: "analyze widget-operator --all",
    analyze_by_value: "analyze widget-operator --by value",
    analyze_by_value_all: "analyze storefront --by value --all",
    analyze_by_value_markdown: "analyze widget-operator --by value --format markdown",
    analyze_filtered: "analyze widget-operator --subject release-name --resource secrets --verb get,list",
    analyze_narrowed: "analyze widget-operator --set scope=namespace --pin 'rbac.*' --vary replicas=1,5",
    analyze_undecided: "analyze widget-operator-undecided",
    analyze_manifests: "analyze manifests.yaml --all",
    analyze_markdown: "analyze widget-operator --format markdown",
    analyze_json: "analyze storefront --format json",
    analyze_json_all: "analyze widget-operator --resource secrets --verb get --all --format json",
    analyze_yaml: "analyze widget-operator --verb create --format yaml",
    analyze_html: "analyze widget-operator --format html" => Shown::PageData,

    analyze_pods: "analyze node-agent",
    analyze_pods_all: "analyze node-agent --subject register --all --format markdown",

    paths_table: "paths node-agent",
    paths_markdown: "paths node-agent --format markdown",
    paths_json: "paths node-agent --subject scheduler --target cluster-admin --format json",
    paths_yaml: "paths node-agent --subject upgrader --format yaml",
    paths_two_charts: "paths node-agent -n tools --and janitor -n ops --target cluster-admin",

    why_control: "why node-agent baseline",
    why_control_markdown: "why node-agent hostPathVolumes --format markdown",
    why_control_misspelled: "why node-agent hostPathVolume",
    why_table: "why widget-operator get secrets",
    why_by_default: "why widget-operator create crd",
    why_wildcard: "why janitor delete deployments.apps",
    why_never: "why widget-operator delete pods",
    why_misspelled: "why widget-operator gte secrets",
    why_markdown: "why widget-operator get routes.route.openshift.io --format markdown",
    why_json: "why widget-operator create leases --format json",
    why_yaml: "why storefront get secrets --format yaml",

    diff_table: "diff widget-operator widget-operator-next",
    diff_markdown: "diff widget-operator widget-operator-next --format markdown --show-manifests",
    diff_markdown_shortened: "diff widget-operator widget-operator-next --format markdown --max-size 1200",
    diff_json: "diff widget-operator widget-operator-next --format json",
    diff_yaml: "diff storefront --new-values secrets.yaml --format yaml",
    diff_values: "diff widget-operator --old-values widget-operator/ci/namespaced-values.yaml --new-values widget-operator/ci/ha-values.yaml",
    diff_unchanged: "diff janitor janitor --fail-on any",
    diff_pods: "diff storefront node-agent --pin 'register.*' --format markdown --fail-on privilege",
    diff_gate_gained: "diff storefront --new-values secrets.yaml --fail-on gained",
    diff_gate_lost: "diff storefront --old-values secrets.yaml --fail-on lost",
    diff_gate_lost_holds: "diff storefront --new-values secrets.yaml --fail-on lost",
    diff_gate_risk: "diff widget-operator-next widget-operator --fail-on risk",
    diff_gate_undecided: "diff widget-operator widget-operator-undecided --fail-on any",

    check_table: "check widget-operator",
    check_risks: "check janitor",
    check_pods: "check node-agent",
    check_gate: "check storefront --fail-on warning",
    check_findings: "check widget-operator-next --enable undocumented-rule",
    check_undecided: "check widget-operator-undecided",
    check_markdown: "check storefront --format markdown",
    check_json: "check widget-operator --config contract.yaml --format json",
    check_yaml: "check storefront --format yaml",
    check_sarif: "check storefront --format sarif",
    check_github: "check widget-operator --config contract.yaml --format github",
    check_contract: "check widget-operator --config contract.yaml",
    check_needs: "check widget-operator --needs needs.yaml",
    check_audit_log: "check janitor --release prod -n ops --audit-log janitor.log",
    check_explain_all: "check --explain",
    check_explain_rule: "check --explain missing-role",
    check_explain_risk: "check --explain read-secrets",

    lint_table: "lint kiosk",
    lint_markdown: "lint kiosk --format markdown",
    lint_json: "lint kiosk --format json",
    lint_yaml: "lint kiosk --format yaml",
    lint_sarif: "lint kiosk --format sarif",
    lint_github: "lint kiosk --format github",
    check_policy: "check widget-operator --policy policy.yaml",

    releases_table: "releases fleet",
    releases_markdown: "releases fleet --format markdown",
    releases_json: "releases fleet --format json",
    releases_yaml: "releases fleet --format yaml",
    repository_list: "list fleet --resource secrets",
    repository_analyze: "analyze fleet --format markdown",
    repository_paths: "paths fleet --target all-secrets",
    repository_check: "check fleet --policy policy.yaml",
    repository_init: "init fleet --policy -",
    merge_json: "merge shard.json",
    merge_yaml: "merge shard.json --format yaml",
    merge_table: "merge shard.json --format table",
    merge_markdown: "merge shard.json --format markdown",

    matrix_table: "matrix widget-operator --scenario widget-operator/ci",
    matrix_failure: "matrix widget-operator --vary scope=cluster,galaxy --fail-on-diff",
    matrix_markdown: "matrix widget-operator --vary crds.maintain --vary replicas=1,2 --format markdown",
    matrix_json: "matrix storefront --vary readSecrets --format json",
    matrix_yaml: "matrix storefront --scenario secrets.yaml --format yaml",
    matrix_junit: "matrix storefront --vary readSecrets --vary replicas=0,1 --fail-on-diff --format junit",

    installer: "installer ledger --release books -n apps --subject ServiceAccount/ci/deployer",
    installer_all_values: "installer widget-operator --release w --subject Group/platform --all-values --format markdown",
    installer_yaml: "installer storefront --release s --subject User/ci --format yaml",
    installer_escalate: "installer node-agent --release n --subject User/ci --escalate --format json",

    minimize_values: "minimize widget-operator --without-risk high",
    minimize_impossible: "minimize janitor --without 'read secrets'",
    minimize_level: "minimize node-agent --level restricted",
    minimize_table: "minimize widget-operator --without 'read services' --cluster-wide --format table",
    minimize_markdown: "minimize widget-operator --without 'read services' --keep sources --format markdown",
    minimize_json: "minimize widget-operator --without 'write crd' --format json",

    docs: "docs widget-operator" => Shown::File("widget-operator/README.md"),
    docs_printed: "docs janitor --file -",
    docs_stale: "docs storefront --check",

    init: "init widget-operator" => Shown::File("widget-operator/permatrix.yaml"),
    init_printed: "init janitor --config -",

    completions: "completions fish" => Shown::LinesWith("using_subcommand minimize"),
    man: "man pages" => Shown::File("pages/permatrix.1"),

    help: "--help",
    help_analyze: "analyze --help",
    help_check: "check --help",
    help_lint: "lint --help",
    help_completions: "completions --help",
    help_diff: "diff --help",
    help_docs: "docs --help",
    help_init: "init --help",
    help_installer: "installer --help",
    help_list: "list --help",
    help_man: "man --help",
    help_matrix: "matrix --help",
    help_merge: "merge --help",
    help_releases: "releases --help",
    help_minimize: "minimize --help",
    help_paths: "paths --help",
    help_render: "render --help",
    help_why: "why --help",
}
