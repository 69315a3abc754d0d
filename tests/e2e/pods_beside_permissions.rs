//! The JSON of `analyze`, where the values of pods and of permissions vary together.

use serde_json::{Value as Json, json};

use crate::pods::{deployment, fields, json};
use crate::support::TempChart;

const VALUES: &str = "host: false\nwide: false\nlenient: false\ncontext: {}\n";
const HOST_NETWORK: &str = "hostNetwork: {{ .Values.host }}";
const ROLE: &str = "{{- if .Values.wide }}\napiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\n\
    metadata: {name: a}\nrules: [{apiGroups: [''], resources: [pods], verbs: [get]}]\n{{- end }}\n";

fn chart(spec: &str, other: &str) -> TempChart {
    TempChart::new(&[
        ("values.yaml", VALUES),
        ("templates/pod.yaml", &deployment("app", spec)),
        ("templates/role.yaml", ROLE),
        ("templates/other.yaml", other),
    ])
}

/// Whether the chart is said to fail with the last choice of each of these dimensions.
fn is_said_to_fail(report: &Json, changed: &[&str]) -> bool {
    let at = |list: &str, index: &Json| &report[list][index.as_u64().unwrap() as usize];
    let mut node = at("conditions", &report["fails"]);
    while let Some(next) = node["next"].as_array() {
        let name = at("dimensions", &node["dimension"])["name"].as_str().unwrap();
        node = at("conditions", &next[if changed.contains(&name) { next.len() - 1 } else { 0 }]);
    }
    *node == true
}

#[test]
fn a_failure_stands_beside_a_value_of_pods_that_its_tests_do_not_name() {
    let refusal = r#"{{ if and .Values.wide (not .Values.lenient) }}{{ fail "no" }}{{ end }}"#;
    let report = json(&["analyze", chart(HOST_NETWORK, refusal).path()]);
    assert!(is_said_to_fail(&report, &["wide", "host"]));
    assert!(!is_said_to_fail(&report, &["host"]));
}

#[test]
fn a_value_of_pods_can_avert_a_failure() {
    let refusal = r#"{{ if and .Values.wide (not .Values.host) }}{{ fail "no" }}{{ end }}"#;
    let report = json(&["analyze", chart(HOST_NETWORK, refusal).path()]);
    assert!(is_said_to_fail(&report, &["wide"]));
    assert!(!is_said_to_fail(&report, &["wide", "host"]));
}

#[test]
fn the_pods_vary_no_value_that_a_subject_is_only_named_after() {
    let binding = "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRoleBinding\nmetadata: {name: a}\n\
        roleRef: {kind: ClusterRole, name: a}\nsubjects: [{kind: User, name: '{{ .Values.name }}-user'}]\n";
    let chart = chart("{{- if not .Values.name }}\nhostPID: true\n{{- end }}", binding);
    chart.write("values.yaml", &format!("{VALUES}name: a"));
    let mut report = json(&["analyze", chart.path()]);
    assert_eq!(fields(&report["dimensions"], &["name"]), json!([["wide"]]));
    report["privileges"].as_array_mut().unwrap().retain(|it| it["level"] == "baseline");
    assert_eq!(
        fields(&report["privileges"], &["control", "exact"]),
        json!([["hostNamespaces", false]])
    );
    assert_eq!(fields(&report["podUndecided"], &["file"]), json!([["templates/pod.yaml"]]));
}

#[test]
fn deleting_a_map_that_a_template_needs_is_no_choice() {
    let spec = "{{- if kindIs `map` .Values.agent }}\nhostPID: true\n{{- end }}\nserviceAccountName: {{ .Values.agent.name }}";
    let chart = chart(spec, "");
    chart.write("values.yaml", &format!("{VALUES}agent: {{name: a}}"));
    let mut report = json(&["analyze", chart.path()]);
    report["privileges"].as_array_mut().unwrap().retain(|it| it["level"] == "baseline");
    assert_eq!(fields(&report["privileges"], &["whenText"]), json!([["always"]]));
    assert_eq!(fields(&report["dimensions"], &["name"]), json!([["wide"]]));
}
