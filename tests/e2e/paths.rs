use serde_json::{Value as Json, json};

use crate::pods::{deployment, fields, json};
use crate::support::{TempChart, assert_contains, permatrix};

const VALUES: &str = "open: false\ncontext: {}\n";
const CREATE_PODS: &str = r#"{apiGroups: [""], resources: [pods], verbs: [create]}"#;

fn binding(kind: &str, account: &str, role: &str) -> String {
    format!(
        "---\napiVersion: rbac.authorization.k8s.io/v1\nkind: {kind}\nmetadata: {{name: {account}}}\nroleRef: {{kind: ClusterRole, name: {role}}}\n\
         subjects:\n  - kind: ServiceAccount\n    name: {account}\n    namespace: {{{{ .Release.Namespace }}}}\n"
    )
}

fn holding(kind: &str, account: &str, rule: &str) -> String {
    format!(
        "---\napiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {{name: {account}}}\nrules: [{rule}]\n"
    ) + &binding(kind, account, account)
}

fn admin() -> String {
    binding("ClusterRoleBinding", "admin", "cluster-admin")
}

fn switched(text: &str) -> String {
    format!("{{{{- if .Values.open }}}}\n{text}{{{{- end }}}}\n")
}

fn chart(text: &str) -> TempChart {
    TempChart::new(&[("values.yaml", VALUES), ("templates/all.yaml", text)])
}

/// Those of the account `app` to cluster-admin.
fn paths(args: &[&str]) -> Json {
    json(&[&["paths", "--subject", "/app", "--target", "cluster-admin"], args].concat())["paths"]
        .take()
}

fn steps(text: &str) -> Json {
    paths(&[chart(text).path()])
        .as_array()
        .unwrap()
        .iter()
        .map(|it| fields(&it["steps"], &["id"]))
        .collect()
}

#[test]
fn a_path_has_the_values_that_open_and_close_it() {
    let chart = chart(&(holding("RoleBinding", "app", CREATE_PODS) + &switched(&admin())));
    let keys = ["whenText", "witness", "closedBy"];
    assert_eq!(
        fields(&paths(&[chart.path()]), &keys),
        json!([["open", ["--set", "open=true"], []]])
    );
    chart.write("values.yaml", "open: true");
    assert_eq!(
        fields(&paths(&[chart.path()]), &keys),
        json!([["open", [], ["--set", "open=false"]]])
    );
}

#[test]
fn a_path_crosses_charts_that_share_a_namespace() {
    let (one, other) =
        (chart(&switched(&holding("RoleBinding", "app", CREATE_PODS))), chart(&switched(&admin())));
    let together = |namespace| {
        paths(&[one.path(), "--release", "one", "-n", "a", "--and", other.path(), "-n", namespace])
    };
    assert_eq!(fields(&together("a"), &["whenText"]), json!([["one: open; demo: open"]]));
    assert_eq!(together("b"), json!([]));
    assert_contains(
        &permatrix(&["paths", one.path(), other.path()]).refusal(),
        "two releases are called demo",
    );
}

#[test]
fn entering_a_pod_without_a_token_leads_nowhere() {
    let exec = holding(
        "RoleBinding",
        "app",
        r#"{apiGroups: [""], resources: [pods/exec], verbs: [create]}"#,
    ) + &admin();
    let with = |spec: &str| {
        steps(
            &(exec.clone() + &deployment("target", &format!("serviceAccountName: admin\n{spec}"))),
        )
    };
    assert_eq!(with(""), json!([[["enter-pod"], ["use-token"], ["hold-everything"]]]));
    assert_eq!(with("automountServiceAccountToken: false"), json!([]));
}

#[test]
fn minting_tokens_cluster_wide_leads_through_kube_system() {
    let mint = r#"{apiGroups: [""], resources: [serviceaccounts/token], verbs: [create]}"#;
    assert_eq!(
        steps(&holding("ClusterRoleBinding", "app", mint)),
        json!([[["mint-token"], ["escalate-cluster-role"]]])
    );
    assert_eq!(steps(&holding("RoleBinding", "app", mint)), json!([]));
    assert_eq!(
        steps(&holding(
            "ClusterRoleBinding",
            "app",
            &mint.replace("verbs", "resourceNames: [app], verbs")
        )),
        json!([])
    );
}

#[test]
fn diff_sees_a_path_that_needs_the_change_and_a_switch() {
    let old = chart(
        &(holding("RoleBinding", "app", &CREATE_PODS.replace("create", "get"))
            + &switched(&admin())),
    );
    let new = chart(&(holding("RoleBinding", "app", CREATE_PODS) + &switched(&admin())));
    let opened = &json(&["diff", old.path(), new.path()])["paths"];
    assert_eq!(fields(opened, &["target", "whenText"])[0], json!(["cluster-admin", "open"]));
    let gate = |old: &TempChart, new: &TempChart| {
        permatrix(&["diff", old.path(), new.path(), "--fail-on", "path"]).status
    };
    assert_eq!([gate(&old, &new), gate(&new, &old)], [1, 0]);
}

#[test]
fn a_renamed_account_opens_no_path() {
    let [old, new] = ["app", "renamed"]
        .map(|name| chart(&(holding("RoleBinding", name, CREATE_PODS) + &admin())));
    assert_eq!(json(&["diff", old.path(), new.path()])["paths"], json!([]));
}

#[test]
fn binding_a_named_role_leads_where_that_role_does() {
    let rbac = "apiGroups: [rbac.authorization.k8s.io]";
    let rules = format!(
        "{{{rbac}, resources: [clusterrolebindings], verbs: [create]}}, {{{rbac}, resources: [clusterroles], resourceNames: [spare], verbs: [bind]}}"
    );
    let with = |verbs: &str| {
        let spare = format!(
            "---\napiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {{name: spare}}\nrules: [{{apiGroups: ['*'], resources: ['*'], verbs: [{verbs}]}}]\n"
        );
        steps(&(holding("ClusterRoleBinding", "app", &rules) + &spare))
    };
    assert_eq!(with("'*'"), json!([[["bind-named-role"], ["hold-everything"]]]));
    assert_eq!(with("delete"), json!([]));
}

#[test]
fn a_token_secret_needs_a_name_that_can_be_read() {
    let with = |name: &str| {
        let secrets = r#"apiGroups: [""], resources: [secrets]"#;
        let rules = format!(
            "{{{secrets}, verbs: [create]}}, {{{secrets}, resourceNames: ['{name}'], verbs: [get]}}"
        );
        paths(&[chart(&(holding("RoleBinding", "app", &rules) + &admin())).path()])
    };
    assert_contains(&with("tls").to_string(), "reads it, while that name is free");
    assert_eq!(with(""), json!([]));
}
