use serde_json::{Value, json};

use crate::support::{TempChart, assert_contains, permatrix};

const WIDGETS: &str = "charts-testdata/widget-operator";

const PARTS: &str = r#"
{{- range $name, $resource := dict "agent" "nodes" "server" "pods" }}
{{- if (index $.Values $name).enabled }}
---
{apiVersion: v1, kind: Pod, metadata: {name: {{ $name }} }, spec: {serviceAccountName: {{ $name }} }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: {{ $name }} }
rules:
  - {apiGroups: [""], resources: [{{ $resource }}], verbs: [get]}
  - {apiGroups: [""], resources: [events], verbs: [create]}
  {{- if $.Values.tls }}
  - {apiGroups: [""], resources: [secrets], verbs: ["*"]}
  {{- else if not $.Values.insecure }}{{ fail "without tls, set insecure" }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: {{ $name }} }
roleRef: {kind: ClusterRole, name: {{ $name }} }
subjects: [{kind: ServiceAccount, name: {{ $name }}, namespace: default}]
{{- end }}
{{- end }}
{{- if not .Values.server.enabled }}{{ fail "the server is needed" }}{{ end }}
"#;

fn two_parts() -> TempChart {
    let values = "agent: {enabled: true}\nserver: {enabled: true}\ntls: true\ninsecure: false\n";
    TempChart::new(&[("values.yaml", values), ("templates/parts.yaml", PARTS)])
}

fn answer(chart: &str, args: &[&str], status: i32) -> Value {
    let run = permatrix(&[&["minimize", chart, "--format", "json"], args].concat());
    assert_eq!(run.status, status, "{run:?}");
    serde_json::from_str(&run.stdout).unwrap()
}

#[test]
fn the_output_is_a_values_file_that_takes_the_permission_away() {
    let chart = two_parts();
    let values = permatrix(&["minimize", chart.path(), "--without", "get secrets"]).success();
    assert!(values.ends_with("\ninsecure: true\ntls: false\n"), "{values}");
    let listed =
        permatrix(&["list", chart.path(), "-f", &chart.write("least.yaml", &values)]).success();
    assert!(listed.contains("nodes") && !listed.contains("secrets"), "{listed}");
}

#[test]
fn of_two_single_changes_it_takes_the_one_that_loses_less() {
    let answer = answer(WIDGETS, &["--without", "read svc", "--cluster-wide"], 0);
    assert_eq!(answer["values"], json!({"sources": []}));
    assert_eq!(answer["alsoRemoved"], json!([]));
}

#[test]
fn a_kept_value_makes_it_find_another_way() {
    let answer =
        answer(WIDGETS, &["--without", "read services", "--cluster-wide", "--keep", "sources"], 0);
    assert_eq!(answer["witness"], json!(["--set", "scope=namespace"]));
    assert_eq!(answer["alsoRemoved"][0]["resource"], "events");
}

#[test]
fn risks_go_by_severity() {
    let answer = answer(two_parts().path(), &["--without-risk", "critical"], 0);
    assert_eq!(answer["values"], json!({"tls": false, "insecure": true}));
}

#[test]
fn what_cannot_go_is_named_with_its_price() {
    let chart = two_parts();
    let cases: [(&str, &[&str], &str); 4] = [
        (
            WIDGETS,
            &["--without", "list widgetclasses"],
            "only by switching off RBAC altogether: --set rbac.create=false",
        ),
        (
            chart.path(),
            &["--without", "get nodes"],
            "only by dropping Pod agent: --set agent.enabled=false",
        ),
        (
            chart.path(),
            &["--without", "get secrets", "--keep", "tls"],
            "only by changing tls, which you keep",
        ),
        (chart.path(), &["--without", "get pods"], "No values remove it:"),
    ];
    for (chart, args, expected) in cases {
        let run = permatrix(&[&["minimize", chart], args].concat());
        assert_eq!(run.status, 1);
        assert_contains(&run.stdout, expected);
        assert!(run.stdout.ends_with("\n{}\n"), "{}", run.stdout);
    }
}

#[test]
fn another_verb_that_shows_the_same_is_pointed_out() {
    let answer = answer(WIDGETS, &["--without", "get widgetclasses"], 1);
    assert_eq!(answer["equivalent"][0]["verb"], "list");
}

#[test]
fn misspellings_are_refused() {
    let refusal = |args: &[&str]| permatrix(&[&["minimize", WIDGETS], args].concat()).refusal();
    assert_contains(&refusal(&["--without", "get secrts"]), "did you mean secrets?");
    assert_contains(&refusal(&["--without", "lisst secrets"]), "did you mean list?");
    assert_contains(
        &refusal(&["--without", "get secrets", "--keep", "source"]),
        "did you mean sources?",
    );
    assert_contains(&refusal(&["--without-risk", "grave"]), "expected low, medium, high, critical");
}

#[test]
fn what_cannot_go_altogether_is_narrowed() {
    let answer = answer(WIDGETS, &["--without", "list widgets"], 1);
    assert_eq!(answer["values"], json!({"scope": "namespace"}));
    assert_eq!(answer["remaining"][0]["permissions"][0]["namespace"], "default");
    assert_eq!(answer["remaining"][0]["obstacle"]["switchesOffRbac"], true);
}
