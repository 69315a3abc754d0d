//! Pod privileges and borrowed accounts, in each command.

use serde_json::{Value as Json, json};

use crate::support::{TempChart, assert_contains, permatrix};

const TEMPLATE: &str = "templates/pod.yaml";
const VALUES: &str = "host: false\nlogs: false\ncontext: {}\n";
const HOST_NETWORK: &str = "hostNetwork: {{ .Values.host }}";

/// A Deployment with these lines in its pod's spec.
pub fn deployment(name: &str, spec: &str) -> String {
    let spec = spec.replace('\n', "\n      ");
    format!(
        "---\napiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: {name}\nspec:\n  template:\n    spec:\n      {spec}\n      \
         containers:\n        - name: app\n          securityContext: {{{{- toYaml .Values.context | nindent 12 }}}}\n"
    )
}

fn chart(spec: &str) -> TempChart {
    TempChart::new(&[("values.yaml", VALUES), (TEMPLATE, &deployment("app", spec))])
}

pub fn json(args: &[&str]) -> Json {
    let run = permatrix(&[args, &["--format", "json"]].concat());
    serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{}", run.stderr))
}

/// These fields of each entry.
pub fn fields(entries: &Json, keys: &[&str]) -> Json {
    let of = |entry: &Json| Json::from_iter(keys.iter().map(|key| entry[key].clone()));
    entries.as_array().unwrap().iter().map(of).collect()
}

fn baseline(chart: &TempChart) -> Json {
    let mut all = json(&["analyze", chart.path()])["privileges"].take();
    all.as_array_mut().unwrap().retain(|it| it["level"] == "baseline");
    fields(&all, &["control", "whenText", "exact"])
}

fn host_paths(paths: &[&str]) -> String {
    paths.iter().fold("volumes:".to_owned(), |text, it| {
        format!("{text}\n  - name: a\n    hostPath: {{path: {it}}}")
    })
}

#[test]
fn a_switch_that_is_only_printed_decides_a_control() {
    assert_eq!(baseline(&chart(HOST_NETWORK)), json!([["hostNamespaces", "host", true]]));
}

#[test]
fn init_containers_and_tests_in_helpers_count() {
    let chart =
        chart("initContainers:\n  - name: tune\n    {{- include \"tune\" . | nindent 10 }}");
    let helper = "{{- define \"tune\" }}\nimage: a\n{{- if and .Values.host .Values.logs }}\nsecurityContext:\n  privileged: true\n{{- end }}\n{{- end }}";
    chart.write("templates/_helpers.tpl", helper);
    assert_eq!(baseline(&chart), json!([["privileged", "host and logs", true]]));
}

#[test]
fn a_test_that_reaches_a_field_through_a_variable_counts() {
    let spec = "{{- $pid := false }}\ntolerations:\n{{- if .Values.logs }}{{ $pid = true }}\n  - key: a\n{{- end }}\nhostPID: {{ $pid }}";
    assert_eq!(baseline(&chart(spec)), json!([["hostNamespaces", "logs", true]]));
}

#[test]
fn a_switch_in_a_map_that_the_template_builds_counts() {
    let built = r#"(dict "name" "a" "securityContext" (merge (dict "privileged" .Values.host) .Values.context))"#;
    for function in ["toJson", "toYaml"] {
        let chart =
            chart(&format!("initContainers: {{{{- list {built} | {function} | nindent 8 }}}}"));
        assert_eq!(baseline(&chart), json!([["privileged", "host", true]]));
    }
}

#[test]
fn a_port_that_is_zero_by_default_varies() {
    let chart = chart("initContainers:\n  - ports:\n      - hostPort: {{ .Values.port }}");
    chart.write("values.yaml", "port: 0");
    assert_eq!(baseline(&chart), json!([["hostPorts", "port", true]]));
}

#[test]
fn values_that_the_chart_refuses_give_no_privilege() {
    let spec =
        format!("{HOST_NETWORK}\n{{{{- if .Values.host }}}}{{{{ fail \"no\" }}}}{{{{ end }}}}");
    assert_eq!(baseline(&chart(&spec)), json!([]));
}

#[test]
fn a_map_that_passes_through_is_judged_at_what_it_holds() {
    let chart = chart("");
    assert_eq!(
        fields(&json(&["analyze", chart.path()])["podOpenInputs"], &["path"]).to_string(),
        r#"[[["context"]]]"#
    );
    chart.write("values.yaml", "context: {capabilities: {add: [SYS_ADMIN]}}");
    assert_eq!(baseline(&chart)[0][0], "capabilities_baseline");
}

#[test]
fn a_default_map_is_not_labelled_by_a_part_of_it() {
    let chart = chart("{{- if .Values.agent }}\nhostPID: true\n{{- end }}");
    chart.write("values.yaml", "agent: {name: a, port: 1}");
    assert_eq!(json(&["analyze", chart.path()])["dimensions"][0]["choices"][0]["label"], "{...}");
}

#[test]
fn check_leaves_the_fields_of_such_a_map_at_their_defaults() {
    let chart = chart(HOST_NETWORK);
    chart.write("values.yaml", "host: false\ncontext: {privileged: false}");
    let mut findings = json(&["check", chart.path()])["findings"].take();
    findings.as_array_mut().unwrap().retain(|it| !it["risk"].is_null());
    assert_eq!(
        fields(&findings, &["rule", "witness"]),
        json!([["host-namespace", ["--set", "host=true"]]])
    );
}

#[test]
fn a_comment_excuses_one_host_path_only() {
    let spec =
        host_paths(&["/a", "/b"]).replace("/a}", "/a} # permatrix:ignore host-path Its own data.");
    let report = json(&["check", chart(&spec).path()]);
    assert_contains(&report["findings"].to_string(), "mounts a path of the node (/b)");
    assert_contains(&report["ignored"].to_string(), "mounts a path of the node (/a)");
}

#[test]
fn an_account_of_kubernetes_itself_is_borrowed() {
    let pod = deployment("app\n  namespace: kube-system", "serviceAccountName: job-controller");
    let chart = TempChart::new(&[("values.yaml", VALUES), (TEMPLATE, &pod)]);
    let borrowed = &json(&["analyze", chart.path()])["borrowedAccounts"];
    assert_eq!(fields(borrowed, &["reason", "whenText"]), json!([["built-in", "always"]]));
    assert_contains(&permatrix(&["check", chart.path()]).stdout, "critical  borrowed-account");
}

#[test]
fn a_contract_forbids_a_privilege_where_its_condition_holds() {
    let chart = chart(HOST_NETWORK);
    let check = |entry: &str| {
        chart.write("permatrix.yaml", &format!("version: 1\nforbid:\n  - {{{entry}}}\n"));
        permatrix(&["check", chart.path()])
    };
    let broken = check("privilege: baseline, workload: app, when: logs");
    assert_eq!(broken.status, 1);
    assert_contains(&broken.stdout, "error[forbidden-privilege]");
    assert_contains(&broken.stdout, "--set host=true --set logs=true");
    check("privilege: hostNamespaces, when: not host").success();
    check("privilege: hostPorts").success();
    assert_contains(&check("privilege: hostPort").refusal(), "did you mean hostPorts?");
    assert_contains(&check("privilege: baseline, workload: ap").refusal(), "permatrix.yaml:3");
    assert_contains(&check("privilege: baseline, verbs: [get]").refusal(), "a privilege goes with");
}

fn gate(old: &TempChart, new: &TempChart, gate: &str) -> i32 {
    permatrix(&["diff", old.path(), new.path(), "--fail-on", gate]).status
}

#[test]
fn a_gained_privilege_trips_its_own_gate_only() {
    let (old, new) = (chart(""), chart(HOST_NETWORK));
    let changes = &json(&["diff", old.path(), new.path()])["privileges"];
    assert_eq!(
        fields(changes, &["control", "direction", "witness"]),
        json!([["hostNamespaces", "gained", ["--set", "host=true"]]])
    );
    assert_eq!(
        [
            gate(&old, &new, "privilege"),
            gate(&old, &new, "gained,lost,risk,any"),
            gate(&new, &old, "privilege")
        ],
        [1, 0, 0]
    );
}

#[test]
fn a_new_workload_that_is_restricted_is_no_gain() {
    let context = "context: {privileged: false, allowPrivilegeEscalation: false, runAsNonRoot: true, \
        capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}";
    let (old, new) = (TempChart::new(&[("values.yaml", context)]), chart(""));
    new.write("values.yaml", context);
    assert_eq!(gate(&old, &new, "privilege,path"), 0);
}

#[test]
fn a_new_name_or_a_narrower_host_path_is_no_gain() {
    let (old, new) = (chart(&host_paths(&["/var"])), chart(""));
    new.write(TEMPLATE, &deployment("renamed", &host_paths(&["/var/log"])));
    assert_eq!([gate(&old, &new, "privilege"), gate(&new, &old, "privilege")], [0, 1]);
}

#[test]
fn an_unchanged_copy_of_a_manifest_hides_no_gain() {
    let pod = |host: bool| {
        format!(
            "apiVersion: v1\nkind: Pod\nmetadata: {{name: a}}\nspec: {{hostPID: {host}, containers: [{{name: a}}]}}\n"
        )
    };
    let [old, new] = [false, true].map(|host| {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("test.yaml"), pod(true)).unwrap();
        std::fs::write(folder.path().join("production.yaml"), pod(host)).unwrap();
        folder
    });
    let [old, new] = [&old, &new].map(|it| it.path().to_str().unwrap());
    assert_eq!(permatrix(&["diff", old, new, "--fail-on", "privilege"]).status, 1);
}

#[test]
fn minimize_reaches_a_level_by_switches_and_by_the_fields_of_a_map() {
    let chart = chart(HOST_NETWORK);
    chart.write("values.yaml", "host: true\ncontext: {runAsNonRoot: true}");
    assert_eq!(
        json(&["minimize", chart.path(), "--level", "baseline"])["values"],
        json!({"host": false})
    );
    chart.write(TEMPLATE, &deployment("app", HOST_NETWORK).replace(".context", ".securityContext"));
    chart.write("values.yaml", "host: true\nsecurityContext: {runAsNonRoot: true}");
    let context = json!({"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}, "seccompProfile": {"type": "RuntimeDefault"}});
    assert_eq!(
        json(&["minimize", chart.path(), "--level", "restricted"])["values"],
        json!({"host": false, "securityContext": context})
    );
    let kept = permatrix(&["minimize", chart.path(), "--level", "restricted", "--keep", "host"]);
    assert_eq!((kept.status, kept.stdout.lines().last()), (1, Some("{}")));
}

#[test]
fn minimize_leaves_no_workload_without_its_secret() {
    let chart = chart("volumes: [{name: tls, secret: {secretName: tls}}]");
    chart.write("values.yaml", "tls: true\ncontext: {}");
    let objects = "{{- if .Values.tls }}\n{apiVersion: v1, kind: Secret, metadata: {name: tls}}\n---\n\
        {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: a}, rules: [{apiGroups: [\"\"], resources: [secrets], verbs: [get]}]}\n{{- end }}";
    chart.write("templates/tls.yaml", objects);
    let run = permatrix(&["minimize", chart.path(), "--without", "get secrets"]);
    assert_eq!(run.status, 1);
    assert_contains(&run.stdout, "leaving Deployment app without its Secret tls");
}

#[test]
fn minimize_leaves_no_mount_without_its_volume() {
    let chart = chart(
        "initContainers: [{volumeMounts: [{name: a}]}]\n{{- if .Values.logs }}\nvolumes: [{name: a, hostPath: {path: /a}}]\n{{- end }}",
    );
    chart.write("values.yaml", "logs: true");
    assert_eq!(json(&["minimize", chart.path(), "--level", "baseline"])["values"], json!({}));
}

#[test]
fn a_line_that_is_undecided_on_both_sides_trips_no_gate() {
    let spec =
        r#"{{- if eq (sha256sum .Values.name) "a" }}{{ "hostPID: true" | nindent 6 }}{{ end }}"#;
    let (old, new) = (chart(spec), chart(&format!("priorityClassName: high\n{spec}")));
    [&old, &new].into_iter().for_each(|it| _ = it.write("values.yaml", "name: a"));
    assert_ne!(json(&["analyze", new.path()])["podUndecided"], json!([]));
    assert_eq!(gate(&old, &new, "privilege,path"), 0);
}

#[test]
fn a_level_is_not_said_to_hold_always_while_a_line_is_undecided() {
    let undecided =
        chart("{{- if eq (sha256sum .Values.name) `a` }}\nserviceAccountName: a\n{{- end }}");
    undecided.write("values.yaml", "name: a");
    let report = |chart: &TempChart| permatrix(&["analyze", chart.path()]).success();
    assert_contains(&report(&undecided), "baseline as far as was decided");
    assert_contains(&report(&chart("")), "baseline always");
}

#[test]
fn a_change_to_a_file_that_a_workload_includes_is_compared() {
    let spec = r#"{{- include (print .Template.BasePath "/part.yaml") . | nindent 6 }}"#;
    let [old, new] = ["# none", "hostPID: true"].map(|part| {
        let chart = chart(spec);
        chart.write("templates/part.yaml", part);
        chart
    });
    assert_eq!(gate(&old, &new, "privilege"), 1);
}
