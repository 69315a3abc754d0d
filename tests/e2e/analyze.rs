use serde_json::{Value, json};

use crate::support::{TempChart, assert_contains, permatrix};

const WIDGETS: &str = "charts-testdata/widget-operator";

/// A ClusterRole named `app` with `rules`, bound to the account `account`.
pub fn chart(values: &str, account: &str, rules: &str) -> TempChart {
    let rbac = format!(
        "\
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: app
rules:
{rules}
---
{}",
        binding("app", account)
    );
    TempChart::new(&[("values.yaml", values), ("templates/rbac.yaml", &rbac)])
}

pub fn binding(role: &str, account: &str) -> String {
    format!(
        "\
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {role}
roleRef:
  kind: ClusterRole
  name: {role}
subjects:
- kind: ServiceAccount
  namespace: apps
  name: {account}
"
    )
}

pub fn rule(verb: &str, resource: &str) -> String {
    format!("- apiGroups: ['']\n  verbs: ['{verb}']\n  resources: ['{resource}']\n")
}

pub fn guarded(test: &str, text: &str) -> String {
    format!("{{{{- if {test} }}}}\n{text}{{{{- end }}}}\n")
}

fn analyze(chart: &str, flags: &[&str]) -> String {
    permatrix(&[&["analyze", chart], flags].concat()).success()
}

#[test]
fn conditions_nest_under_what_they_share() {
    let rules = rule("get", "pods")
        + &guarded("and .Values.a .Values.b", &rule("get", "nodes"))
        + &guarded(".Values.a", &rule("get", "secrets"));
    let expected = "\
ServiceAccount apps/app, cluster-wide
  always
    get  pods
  when a  [default]
    get  secrets    !! read-secrets
    and b
      get  nodes

Risks (! high, !! critical)
  read-secrets  Reads secrets

3 permissions can be granted, 2 by default.
Covered 2 dimensions and 4 configurations.
";
    assert_eq!(analyze(chart("a: true\nb: false", "app", &rules).path(), &[]), expected);
}

#[test]
fn values_that_rename_add_no_rows() {
    let rules =
        rule("get", "configmaps") + "  resourceNames: [{{ .Values.lock | default \"lock\" }}]";
    let chart = chart("name: ''\nlock: ''", "{{ .Values.name | default \"app\" }}", &rules);
    let report = analyze(chart.path(), &[]);
    assert_contains(
        &report,
        "apps/app, cluster-wide\n  always\n    get  configmaps (lock)\n\nNames",
    );
    assert_contains(&report, "They change with lock, name.");
}

#[test]
fn a_name_that_a_value_adds_is_no_rename() {
    let names = guarded(".Values.extra", "  - {{ .Values.extra }}\n");
    let rules = rule("get", "configmaps") + "  resourceNames:\n  - lock\n" + &names;
    let report = analyze(chart("extra: ''", "app", &rules).path(), &[]);
    assert_contains(&report, "when extra\n    get  configmaps (<extra>)");
}

#[test]
fn a_binding_that_chooses_between_two_accounts_keeps_them_apart() {
    let account = "{{ ternary \"worker\" \"main\" .Values.split }}";
    let chart = chart("split: false", account, &rule("get", "pods"));
    chart.write("templates/worker.yaml", &binding("view", "worker"));
    let report = analyze(chart.path(), &[]);
    assert_contains(&report, "apps/main, cluster-wide\n  when not split  [default]\n    get  pods");
    assert_contains(&report, "apps/worker, cluster-wide\n  always\n    built-in role  view (");
    assert_contains(&report, "when split\n    get  pods");
}

#[test]
fn a_covered_permission_shows_only_on_request() {
    let rules = rule("*", "nodes") + &guarded(".Values.a", &rule("get", "nodes"));
    let chart = chart("a: true", "app", &rules);
    assert!(!analyze(chart.path(), &[]).contains("when a"));
    assert_contains(&analyze(chart.path(), &["--all"]), "when a  [default]\n    get  nodes");
}

#[test]
fn a_repeat_refers_to_what_it_repeats() {
    let rules: String = (0..30).map(|index| rule("get", &format!("thing{index}"))).collect();
    let chart = chart("", "app", &rules);
    chart.write("templates/other.yaml", &binding("app", "other"));
    let report = analyze(chart.path(), &[]);
    assert_contains(
        &report,
        "other, cluster-wide\n  the same as above for ServiceAccount apps/app",
    );
}

#[test]
fn a_chart_that_fails_at_its_defaults_is_analysed() {
    let chart =
        chart("", "{{ required \"name an account\" .Values.account }}", &rule("get", "pods"));
    let report = analyze(chart.path(), &[]);
    assert_contains(&report, "get  pods");
    assert_contains(&report, "does not render at its defaults");
    assert_contains(&report, "name an account");
}

#[test]
fn by_value_tells_what_each_grants_and_takes() {
    let report = analyze(WIDGETS, &["--by", "value", "--pin", "rbac.*", "--pin", "scope"]);
    let holder = "ServiceAccount default/release-name, cluster-wide";
    assert_contains(&report, &format!("\"secret\" in sources\n  grants {holder}\n    always\n"));
    assert_contains(&report, &format!("not crds.maintain\n  takes from {holder}\n"));
}

#[test]
fn json_words_each_condition_and_obeys_filters() {
    let flags =
        ["--format", "json", "--resource", "secret", "--verb", "get", "--subject", "release"];
    let report: Value = serde_json::from_str(&analyze(WIDGETS, &flags)).unwrap();
    let permissions = report["permissions"].as_array().unwrap();
    assert!(permissions.iter().all(|it| it["resource"] == "secrets" && it["verb"] == "get"));
    let wide = permissions.iter().find(|it| it["namespace"].is_null()).unwrap();
    assert_contains(wide["whenText"].as_str().unwrap(), "\"secret\" in sources");
    assert_eq!((&wide["byDefault"], &wide["exact"]), (&json!(false), &json!(true)));
    assert_eq!(wide["risks"][0], json!({"id": "read-secrets", "severity": "critical"}));
}

#[test]
fn every_format_has_the_open_inputs() {
    for format in ["table", "markdown", "json", "yaml"] {
        assert_contains(&analyze(WIDGETS, &["--format", format]), "extraRules");
    }
    assert_contains(&analyze(WIDGETS, &["--format", "md"]), "| when `rbac.create` **(default)** |");
}

#[test]
fn a_misspelt_path_gets_a_suggestion() {
    let run = permatrix(&["analyze", WIDGETS, "--vary", "rbac.craete", "--pin", "scoope"]);
    assert_contains(&run.stderr, "did you mean rbac.create?");
    assert_contains(
        &run.stderr,
        "--pin scoope matches none of the chart's values; did you mean scope?",
    );
}
