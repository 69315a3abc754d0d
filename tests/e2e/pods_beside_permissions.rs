//! The JSON of `analyze`, where the values of pods and of permissions vary together.

use serde_json::{Value as Json, json};

use crate::pods::{deployment, fields, json};
use crate::support::{TempChart, assert_contains, permatrix};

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
fn a_failure_stands_beside_a_value_of_pods_that_it_does_not_depend_on() {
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

#[test]
fn a_refusal_is_known_without_varying_a_list_that_only_an_untaken_loop_reads() {
    let refusal = "{{ $ok := false }}{{ range .Values.excuses }}{{ $ok = true }}{{ end }}\
        {{ if and .Values.wide (not .Values.host) (not $ok) }}{{ fail `no` }}{{ end }}";
    let role = ROLE.replace(".Values.wide", "and .Values.host .Values.wide");
    let chart = chart("", refusal);
    chart.write("templates/role.yaml", &role);
    let report = json(&["analyze", chart.path()]);
    assert_eq!(fields(&report["dimensions"], &["name"]), json!([["host"], ["wide"]]));
    assert!(is_said_to_fail(&report, &["wide"]));
}

#[test]
fn a_name_in_a_block_of_labels_that_is_parsed_is_tried_as_a_word() {
    let helpers = r#"{{ define "name" }}{{ with .Values.nameOverride }}{{ . }}{{ else }}app{{ end }}{{ end }}
{{ define "labels" }}app: {{ include "name" . }}{{ end }}"#;
    let role = "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRoleBinding\nmetadata:\n  \
        name: {{ include `name` . }}-reader\n  labels: {{ include `labels` . | fromYaml | toJson }}\n\
        roleRef: {kind: ClusterRole, name: view}\n\
        subjects:\n- kind: User\n  name: {{ include `name` . }}-user\n";
    let chart = TempChart::new(&[("templates/_a.tpl", helpers), ("templates/role.yaml", role)]);
    let report = json(&["analyze", chart.path()]);
    assert_eq!(report["renamedBy"], json!(["nameOverride"]));
    assert!(!is_said_to_fail(&report, &["nameOverride"]));
}

#[test]
fn an_entry_that_was_made_up_and_that_the_schema_refuses_is_said_to_fail() {
    let spec = "volumes:\n{{- range $name, $path := .Values.paths }}\n\
        - {name: {{ $name }}, hostPath: {path: {{ $path }} }}\n{{- end }}";
    let chart = chart(spec, "");
    let schema = r#"{"properties": {"paths": {"propertyNames": {"enum": ["logs"]}}}}"#;
    chart.write("values.yaml", &format!("{VALUES}paths: {{logs: /var/log}}"));
    chart.write("values.schema.json", schema);
    let report = json(&["analyze", chart.path()]);
    assert!(is_said_to_fail(&report, &["paths.my-key"]));
}

#[test]
fn a_value_of_pods_can_avert_a_failure_through_a_helper_that_changes_a_map() {
    let refusal = r#"{{ define "allow" }}{{ if .host }}{{ $_ := set .context "ok" true }}{{ end }}{{ end }}
{{- template "allow" .Values }}
{{- if and .Values.wide .Values.lenient (not .Values.context.ok) }}{{ fail "no" }}{{ end }}"#;
    let chart = chart(HOST_NETWORK, refusal);
    let role = ROLE.replace(".Values.wide", "or .Values.wide .Values.lenient");
    chart.write("templates/role.yaml", &role);
    let report = json(&["analyze", chart.path()]);
    assert!(is_said_to_fail(&report, &["wide", "lenient"]));
    assert!(!is_said_to_fail(&report, &["wide", "lenient", "host"]));
}

#[test]
fn a_failure_of_a_pods_value_with_one_of_the_permissions_is_known() {
    let refusal = r#"{{ if and .Values.host .Values.wide }}{{ fail "no" }}{{ end }}"#;
    let spec = format!("{HOST_NETWORK}\nautomountServiceAccountToken: {{{{ .Values.wide }}}}");
    let report = json(&["analyze", chart(&spec, refusal).path()]);
    assert!(is_said_to_fail(&report, &["wide", "host"]));
    assert!(!is_said_to_fail(&report, &["wide"]));
}

#[test]
fn a_map_within_an_open_input_still_counts_for_what_the_chart_prints_beside_it() {
    let spec = "securityContext: {{ omit .Values.context `debug` | toJson }}\n\
        {{- if .Values.context.debug }}\nhostPID: true\nhostname: {{ .Values.context.debug.name }}\n{{- end }}";
    let mut report = json(&["analyze", chart(spec, "").path()]);
    report["privileges"].as_array_mut().unwrap().retain(|it| it["level"] == "baseline");
    assert_eq!(fields(&report["privileges"], &["whenText"]), json!([["context.debug"]]));
}

#[test]
fn a_privilege_that_is_gained_behind_an_avertible_failure_trips_the_gate() {
    for excuse in ["if .Values.lenient", "range .Values.excuses"] {
        let refusal = format!(
            "{{{{ $ok := false }}}}{{{{ {excuse} }}}}{{{{ $ok = true }}}}{{{{ end }}}}\
            {{{{ if and .Values.wide (not $ok) }}}}{{{{ fail `no` }}}}{{{{ end }}}}"
        );
        let old = chart(HOST_NETWORK, &refusal);
        let new = chart("hostNetwork: {{ or .Values.host .Values.wide }}", &refusal);
        let run = permatrix(&["diff", old.path(), new.path(), "--fail-on", "privilege"]);
        assert_eq!(run.status, 1, "{excuse}: {}", run.stdout);
    }
}

#[test]
fn a_witness_with_an_empty_key_is_spelt_so_that_helm_takes_it() {
    let spec = "{{- if hasKey .Values.context `` }}\nhostPID: true\n{{- end }}";
    let chart = chart(spec, "");
    let mut report = json(&["analyze", chart.path()]);
    report["privileges"].as_array_mut().unwrap().retain(|it| it["level"] == "baseline");
    let witness = report["privileges"][0]["witness"].as_array().unwrap();
    let mut args = vec!["render", chart.path()];
    args.extend(witness.iter().map(|it| it.as_str().unwrap()));
    assert_contains(&permatrix(&args).success(), "hostPID: true");
}

#[test]
fn a_dependencys_condition_without_a_default_varies_where_only_switches_do() {
    let fields =
        (0..5_200).map(|n| format!("{{{{ if .Values.t{n} }}}}\nrunAsUser: 1{{{{ end }}}}"));
    let context = fields.collect::<String>().replace('\n', "\n  ");
    let chart = TempChart::new(&[
        (
            "Chart.yaml",
            "{apiVersion: v2, name: a, version: 1.0.0, dependencies: [{name: db, condition: legacy.db}]}",
        ),
        ("templates/pod.yaml", &deployment("app", &format!("securityContext:{context}"))),
        ("charts/db/Chart.yaml", "{apiVersion: v2, name: db, version: 1.0.0}"),
        ("charts/db/templates/pod.yaml", &deployment("db", "hostPID: true")),
    ]);
    let mut report = json(&["analyze", chart.path()]);
    assert_contains(&report["podUndecided"].to_string(), "only switches");
    report["privileges"].as_array_mut().unwrap().retain(|it| it["level"] == "baseline");
    assert_contains(&report["privileges"][0]["whenText"].to_string(), "legacy.db");
}
