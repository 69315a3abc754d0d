//! Permissions that come from files which do not look like RBAC, and from `crds/`.

use crate::support::{TempChart, assert_contains, permatrix};

const ROLE: &str = "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\n\
    metadata: {name: app}\nrules:\n- {apiGroups: [''], resources: [secrets], verbs: [get]}\n";
const CONFIG: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: app}\n";

#[track_caller]
fn assert_secrets_need(files: &[(&str, &str)], condition: &str) {
    let chart = TempChart::new(files);
    let report = permatrix(&["analyze", chart.path()]).success();
    assert_contains(&report, "secrets");
    assert_contains(&report, condition);
}

#[test]
fn a_role_from_a_file_is_found_behind_another_object() {
    let mixed =
        format!("{CONFIG}{{{{ if .Values.wide }}}}---\n{{{{ .Files.Get \"role\" }}}}{{{{ end }}}}");
    assert_secrets_need(&[("templates/a.yaml", &mixed), ("role", ROLE)], "wide");
}

#[test]
fn a_change_counts_though_the_role_never_spells_its_key() {
    let change = r#"{{ if .Values.wide }}{{ $_ := set .Values.rbac.core "secrets" 1 }}{{ end }}"#;
    let each = "[{{ range .Values.rbac }}{{ range $k, $_ := . }}{{ $k }},{{ end }}{{ end }}]";
    let role = ROLE.replace("[secrets]", each);
    let helper = format!("{{{{ define \"change.a\" }}}}{change}{{{{ end }}}}");
    for changer in [
        change,
        r#"{{ include (printf "change.%s" "a") . }}"#,
        r#"{{ $_ := tpl (.Files.Get "change") . }}"#,
    ] {
        let files = [
            ("values.yaml", "rbac: {core: {pods: 1}}"),
            ("change", change),
            ("templates/_helpers.tpl", &helper),
            ("templates/z.yaml", &format!("{CONFIG}{changer}")),
            ("templates/a.yaml", &role),
        ];
        assert_secrets_need(&files, "wide");
    }
}
