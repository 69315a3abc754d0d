//! An error is a fault that a user of the chart can meet. Each test has one, and its contrived twin.

use serde_json::{Value as Json, json};

use crate::support::{TempChart, assert_contains, permatrix};

const TEMPLATE: &str = "templates/all.yaml";
const CRASH: &str = "{{ include \"nowhere\" . }}";

pub fn account(name: &str, namespace: &str) -> String {
    format!(
        "---\napiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: {name}\n  namespace: {namespace}\n"
    )
}

pub fn pod(account: &str, namespace: &str) -> String {
    format!(
        "---\napiVersion: v1\nkind: Pod\nmetadata:\n  name: app\n  namespace: {namespace}
spec:\n  serviceAccountName: {account}\n"
    )
}

pub fn role(metadata: &str, resources: &str) -> String {
    format!(
        "---\napiVersion: rbac.authorization.k8s.io/v1\nkind: Role\nmetadata:\n  {metadata}
rules:\n- apiGroups: ['']\n  resources: [{resources}]\n  verbs: [list]\n"
    )
}

fn binding(subject: &str, namespace: &str) -> String {
    role("name: app", "pods")
        + &format!(
            "---\napiVersion: rbac.authorization.k8s.io/v1\nkind: RoleBinding\nmetadata: {{name: app}}
roleRef: {{kind: Role, name: app}}\nsubjects:\n- kind: ServiceAccount\n  name: {subject}\n  namespace: {namespace}\n"
        )
}

fn guarded(test: &str, text: &str) -> String {
    format!("{{{{- if {test} }}}}\n{text}\n{{{{- end }}}}\n")
}

fn chart(values: &str, template: &str) -> TempChart {
    TempChart::new(&[("values.yaml", values), (TEMPLATE, template)])
}

/// A chart whose RBAC file crashes where the test holds.
fn crashing(values: &str, test: &str) -> TempChart {
    chart(values, &(role("name: app", "pods") + &guarded(test, CRASH)))
}

fn findings(chart: &TempChart, rule: &str, flags: &[&str]) -> Vec<Json> {
    let args = [&["check", chart.path(), "--format", "json", "--fail-on", "never"], flags].concat();
    let report: Json = serde_json::from_str(&permatrix(&args).success()).unwrap();
    let all = report["findings"].as_array().unwrap().iter();
    all.filter(|finding| finding["rule"] == rule).cloned().collect()
}

/// The only finding of a rule, which must have this severity.
#[track_caller]
fn only(chart: &TempChart, rule: &str, severity: &str) -> Json {
    let found = findings(chart, rule, &[]);
    assert!(found.len() == 1 && found[0]["severity"] == severity, "{found:#?}");
    found[0].clone()
}

fn text<'a>(finding: &'a Json, field: &str) -> &'a str {
    finding[field].as_str().unwrap()
}

#[test]
fn names_that_the_user_makes_collide_are_no_error() {
    let two = |one: &str, other: &str| account(one, "apps") + &account(other, "apps");
    let named = two("app-{{ .Values.web.name }}", "app-{{ .Values.jobs.name }}");
    let compared =
        named.clone() + &guarded("eq .Values.jobs.name \"web\"", &role("name: a", "pods"));
    let same = only(
        &chart("web: {name: web}\njobs: {name: jobs}", &compared),
        "duplicate-object",
        "warning",
    );
    assert_contains(text(&same, "message"), "given the same name");
    only(&chart("web: {name: web}\njobs: {name: web}", &named), "duplicate-object", "error");

    let by_mode = account("app", "apps")
        + &guarded("eq .Values.store.name \"disk\"", &account("app", "apps"));
    only(&chart("store: {name: memory}", &by_mode), "duplicate-object", "error");

    let blankable = two("app{{ with .Values.web.name }}-{{ . }}{{ end }}", "app");
    let blank = only(&chart("web: {name: web}", &blankable), "duplicate-object", "note");
    assert_eq!(blank["witness"], json!(["--set", "web.name="]));

    let cut = |end: &str| {
        let name = format!("printf \"%s-a-rather-long-part-that-all-names-have-in-common-{end}\"");
        format!("{{{{ {name} (.Values.fullnameOverride | default \"a\") | trunc 63 }}}}")
    };
    let long = only(
        &chart("fullnameOverride: ''", &two(&cut("x"), &cut("y"))),
        "duplicate-object",
        "warning",
    );
    assert_contains(text(&long, "message"), "cut to the same text");

    let shared = two(
        "{{ .Values.account.name | default \"a\" }}",
        "{{ .Values.account.name | default \"b\" }}",
    );
    only(&chart("account: {name: ''}", &shared), "duplicate-object", "error");
}

#[test]
fn a_toggle_that_nothing_reads_is_one_warning_at_its_own_line() {
    let values = "other:\n  enabled: true\nrbac:\n  # Roles\n  enabled: true\n";
    let roles = role("name: a", "pods") + &role("name: b", "pods");
    let unread = only(&chart(values, &roles), "ignored-toggle", "warning");
    assert_eq!((&unread["file"], &unread["line"]), (&json!("values.yaml"), &json!(5)));
    assert_eq!(unread["related"].as_array().unwrap().len(), 2);

    let half = guarded(".Values.rbac.enabled", &role("name: a", "pods")) + &role("name: b", "pods");
    only(&chart(values, &half), "ignored-toggle", "error");
    only(&chart("rbac: {enabled: false}", &half), "ignored-toggle", "warning");
}

#[test]
fn the_roles_of_tests_and_of_hooks_with_a_switch_are_warnings() {
    let hook = |event| role(&format!("name: b\n  annotations:\n    helm.sh/hook: {event}"), "pods");
    for (extra, severity) in [
        (hook("test"), "warning"),
        (guarded(".Values.setup", &hook("pre-install")), "warning"),
        (hook("pre-install"), "error"),
        (guarded(".Values.setup", &role("name: b", "pods")), "error"),
    ] {
        let own = guarded(".Values.rbac.create", &role("name: a", "pods"));
        let chart = chart("rbac: {create: true}\nsetup: true", &own);
        chart.write("templates/extra.yaml", &extra);
        only(&chart, "ignored-toggle", severity);
    }
}

#[test]
fn a_value_counts_if_the_chart_offers_it_anywhere() {
    let moved = "{{ .Values.namespaceOverride | default .Release.Namespace }}";
    let template = account("app", "{{ .Release.Namespace }}") + &pod("app", moved);
    let rule = "missing-service-account";
    let hidden = chart("replicas: 1", &template);
    assert_contains(text(&only(&hidden, rule, "warning"), "message"), "does not offer");
    assert_eq!(findings(&hidden, rule, &["--vary", "namespaceOverride"])[0]["severity"], "error");
    for (file, content) in [
        ("values.yaml", "replicas: 1\n# namespaceOverride: apps"),
        ("README.md", "| `namespaceOverride` | Moves everything |"),
        ("values.schema.json", r#"{"properties": {"namespaceOverride": {"type": "string"}}}"#),
    ] {
        let chart = chart("replicas: 1", &template);
        chart.write(file, content);
        let error = only(&chart, rule, "error");
        assert_eq!(error["excerpt"], "  namespace: {{ .Release.Namespace }}");
    }
}

#[test]
fn a_plain_witness_keeps_the_error_even_if_a_contrived_one_is_shorter() {
    let chart = crashing("a: false\nb: false", "or .Values.hidden (and .Values.a .Values.b)");
    let witness = json!(["--set", "a=true", "--set", "b=true"]);
    assert_eq!(only(&chart, "render-failure", "error")["witness"], witness);
}

#[test]
fn a_value_that_the_chart_demands_is_offered() {
    let required = account("{{ required \"name it\" .Values.owner }}", "apps");
    let chart = chart("a: false", &(required + &guarded(".Values.a", CRASH)));
    only(&chart, "render-failure", "error");
}

#[test]
fn a_mode_that_the_docs_leave_out_of_their_list_is_a_warning() {
    let listed = guarded("eq .Values.store \"disk\"", &role("name: a", "pods"));
    let template = listed + &guarded("eq .Values.store \"tape\"", CRASH);
    for (comment, severity) in [("or disk", "warning"), ("or disk or tape", "error"), ("", "error")]
    {
        only(&chart(&format!("store: memory # {comment}"), &template), "render-failure", severity);
    }
}

#[test]
fn a_made_up_key_is_no_setting_of_a_map_with_fields() {
    let names = "  resourceNames:\n  {{- if .Values.database.mysql }}\n  - mysql\n  {{- end }}";
    let template = |guard| guarded(guard, &(role("name: a", "pods") + names));
    let values = "database: {}\narchive: false";
    only(&chart(values, &template(".Values.database")), "invalid-object", "warning");
    only(&chart(values, &template(".Values.archive")), "invalid-object", "error");
}

#[test]
fn text_that_is_no_yaml_is_the_users_fault() {
    let printing = |line: &str| {
        let body = guarded(".Values.extra", line);
        chart("extra: ''", &format!("{}  labels: {{}}\n{body}secrets: []\n", account("a", "apps")))
    };
    assert!(
        findings(&printing("{{- .Values.extra | nindent 2 }}"), "render-failure", &[]).is_empty()
    );
    only(&printing("   generateName: {{ .Values.extra }}"), "render-failure", "error");
}

#[test]
fn switches_that_contradict_each_other_are_a_warning() {
    let values = "web: {enabled: true, migrate: false, external: false}\npspEnabled: false
sccEnabled: false\nparts: {a: true, b: true, c: true, d: true, e: true}";
    for (test, severity) in [
        ("and (not .Values.web.enabled) .Values.web.migrate", "warning"),
        ("and (not .Values.web.enabled) .Values.web.external", "error"),
        ("and .Values.web.enabled .Values.web.migrate", "error"),
        ("and .Values.pspEnabled .Values.sccEnabled", "warning"),
        ("and .Values.pspEnabled .Values.web.migrate", "error"),
        ("not (or .Values.parts.a .Values.parts.b)", "error"),
        (
            "not (or .Values.parts.a .Values.parts.b .Values.parts.c .Values.parts.d .Values.parts.e)",
            "warning",
        ),
    ] {
        only(&crashing(values, test), "render-failure", severity);
    }
}

#[test]
fn an_api_counts_where_the_clusters_version_can_have_it() {
    let asking = |api| crashing("a: 1", &format!(".Capabilities.APIVersions.Has \"{api}\""));
    let removed = asking("policy/v1beta1/PodSecurityPolicy");
    only(&removed, "render-failure", "warning");
    let old = findings(&removed, "render-failure", &["--kube-version", "1.24.0"]);
    assert_eq!(old[0]["severity"], "error");
    only(&asking("example.com/v1"), "render-failure", "error");
}

#[test]
fn an_old_api_for_a_cluster_that_the_values_call_old_is_no_fault() {
    let choosing = |test: &str| {
        let version = format!("{{{{ if {test} }}}}v1beta1{{{{ else }}}}v1{{{{ end }}}}");
        chart("kubeVersion: 1.30.0\nlegacy: true", &role("name: a", "pods").replace("v1", &version))
    };
    let told = choosing("semverCompare \"<1.17-0\" .Values.kubeVersion");
    assert_eq!(findings(&told, "invalid-object", &[]), [] as [Json; 0]);
    only(&choosing(".Values.legacy"), "invalid-object", "error");
}

#[test]
fn an_account_whose_switch_is_off_is_the_users_to_bring() {
    let own = guarded(
        "and .Values.web.enabled .Values.web.serviceAccount.create",
        &account("{{ .Values.web.serviceAccount.name }}", "apps"),
    );
    let values = "web: {enabled: true, serviceAccount: {create: true, name: app}}
jobs: {serviceAccount: {create: false, name: app}}";
    let name = "{{ .Values.jobs.serviceAccount.name }}";
    let optional = guarded(".Values.jobs.serviceAccount.create", &account(name, "apps"));
    let rule = "missing-service-account";
    only(&chart(values, &(own.clone() + &optional + &pod(name, "apps"))), rule, "warning");

    let borrower = pod("{{ .Values.web.serviceAccount.name }}", "apps");
    let error = only(&chart(values, &(own + &borrower)), rule, "error");
    assert_contains(text(&error, "excerpt"), "if and .Values.web.enabled");
}

#[test]
fn a_chart_is_taken_to_be_installed_in_the_namespace_that_its_values_name() {
    let home = "{{ .Values.namespace }}";
    let template =
        account("app", home) + &pod("app", home) + &binding("app", "{{ .Release.Namespace }}");
    let chart = chart("namespace: app-system", &template);
    only(&chart, "subject-mismatch", "warning");
    let elsewhere = &findings(&chart, "subject-mismatch", &["--namespace", "apps"])[0];
    assert_eq!(elsewhere["severity"], "error");
    assert_eq!(elsewhere["excerpt"], "  namespace: {{ .Release.Namespace }}");
}

#[test]
fn the_default_account_of_helm_create_is_a_note() {
    let name = "{{ .Values.serviceAccount.name | default (ternary \"app\" \"default\" .Values.serviceAccount.create) }}";
    let template =
        guarded(".Values.serviceAccount.create", &account(name, "apps")) + &binding(name, "apps");
    for (create, severity) in [(true, "note"), (false, "warning")] {
        let values = format!("serviceAccount: {{create: {create}, name: ''}}");
        only(&chart(&values, &template), "default-service-account", severity);
    }
}

#[test]
fn broken_yaml_is_blamed_on_the_action_that_took_the_line_break() {
    let trimmer = "  {{- with .Values.team -}}";
    let template = format!(
        "{}{trimmer}\n  generateName: {{{{ . }}}}\n  {{{{- end }}}}\n",
        account("a", "apps")
    );
    let chart = chart("team: ''", &template);
    assert_eq!(only(&chart, "render-failure", "error")["excerpt"], trimmer);

    let comment = "# permatrix:ignore render-failure known\napiVersion";
    chart.write(TEMPLATE, &template.replace("apiVersion", comment));
    permatrix(&["check", chart.path()]).success();
}

#[test]
fn a_fault_in_a_librarys_helper_is_blamed_on_its_caller() {
    let helper = "{{ define \"lib.owner\" }}owner: {{ .team.name }}{{ end }}";
    for call in [
        "  labels: {{- include \"lib.owner\" (dict \"Values\" .Values) | nindent 4 }}",
        "  labels: {{- include \"lib.owner\" .Values | nindent 5 }}\n    tier: web",
    ] {
        let template = account("a", "apps") + &guarded(".Values.labelled", call);
        let chart = chart("labelled: false\nteam: {name: a}", &template);
        chart.write(
            "charts/lib/Chart.yaml",
            "apiVersion: v2\nname: lib\nversion: 1.0.0\ntype: library",
        );
        chart.write("charts/lib/templates/_lib.tpl", helper);
        assert_eq!(only(&chart, "render-failure", "error")["file"], TEMPLATE);
    }
}

#[test]
fn a_value_that_the_user_sends_through_tpl_is_theirs_to_escape() {
    let values = "templated: false\ntext: '{{ template \"theirs\" . }}'";
    let template =
        account("a", "apps") + &guarded(".Values.templated", "# {{ tpl .Values.text . }}");
    only(&chart(values, &template), "render-failure", "warning");
}

#[test]
fn true_is_no_witness_for_a_number_whose_default_is_false() {
    only(&crashing("enableLimit: false", ".Values.enableLimit"), "render-failure", "error");
    let limit = crashing("sampleLimit: false", ".Values.sampleLimit");
    limit.write("values.schema.json", r#"{"properties": {"sampleLimit": {"type": "boolean"}}}"#);
    assert_contains(
        text(&only(&limit, "render-failure", "warning"), "message"),
        "a number is meant",
    );
}

#[test]
fn a_switch_that_is_turned_off_within_what_is_off_is_contrived_too() {
    let values = "web: {enabled: true, cache: true}";
    only(
        &crashing(values, "not (or .Values.web.enabled .Values.web.cache)"),
        "render-failure",
        "warning",
    );
    only(&crashing(values, "not .Values.web.cache"), "render-failure", "error");
}

#[test]
fn a_cluster_resource_in_rules_that_also_serve_a_cluster_role_is_a_warning() {
    let own = role("name: app", "nodes");
    only(&chart("wide: true", &own), "cluster-resource-in-role", "error");
    let shared = own.replace("kind: Role", "kind: {{ if .Values.wide }}Cluster{{ end }}Role");
    only(&chart("wide: true", &shared), "cluster-resource-in-role", "warning");
}
