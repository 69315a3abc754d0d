//! `dangling-reference`

use super::{assert_mended, assert_silent, pod};

fn object(kind: &str, name: &str, rest: &str) -> String {
    format!("---\napiVersion: v1\nkind: {kind}\nmetadata:\n  name: {name}\n{rest}\n")
}

fn reading(name: &str) -> String {
    pod(&format!("    envFrom:\n    - configMapRef:\n        name: {name}"))
}

#[test]
fn an_object_that_only_other_values_render() {
    let settings = object("ConfigMap", "settings", "");
    let template =
        format!("{}{{{{ if not .Values.lean }}}}\n{settings}{{{{ end }}}}", reading("settings"));
    let mended = ["name: settings\n{{", "name: settings\n        optional: true\n{{"];
    assert_mended("lean: false", &template, "error dangling-reference lean", mended);
}

#[test]
fn an_object_of_nearly_that_name() {
    let template =
        reading("{{ .Release.Name }}-env") + &object("ConfigMap", "{{ .Release.Name }}", "");
    assert_mended("", &template, "error dangling-reference always", ["-env", ""]);
}

#[test]
fn a_key_that_is_not_there() {
    let env = "    env:\n    - name: A\n      valueFrom:\n        secretKeyRef: {name: own, key: pasword}";
    let template = pod(env) + &object("Secret", "own", "stringData: {password: a}");
    assert_mended("", &template, "error dangling-reference always", ["pasword", "password"]);
}

#[test]
fn a_service_that_selects_no_pod() {
    let service = object("Service", "a", "spec:\n  ports: [{port: 80}]\n  selector: {app: a}");
    let template = format!("{{{{ if .Values.runs }}}}\n{}{{{{ end }}}}\n{service}", pod(""));
    let mended = format!("{{{{ if .Values.runs }}}}\n{}{service}{{{{ end }}}}", pod(""));
    assert_mended(
        "runs: true",
        &template,
        "warning dangling-reference not runs",
        [&template, &mended],
    );
}

#[test]
fn what_the_user_brings_is_no_finding() {
    let own = object("ConfigMap", "settings", "");
    let template = format!(
        "{}{{{{ if not .Values.existing }}}}\n{own}{{{{ end }}}}",
        reading("{{ .Values.existing | default \"settings\" }}")
    );
    assert_silent("existing: ''", &template);
    let account = object("ServiceAccount", "runner", "");
    let template = format!(
        "{}{{{{ if .Values.serviceAccount.create }}}}\n{account}{{{{ end }}}}",
        pod("  serviceAccountName: runner")
    );
    assert_silent("serviceAccount: {create: true}", &template);
}
