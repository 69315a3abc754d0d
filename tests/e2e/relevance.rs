//! Permissions that come from files which do not look like RBAC, and from `crds/`.

use serde_json::Value;

use crate::support::{TempChart, assert_contains, permatrix};

const ROLE: &str = "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\n\
    metadata: {name: app}\nrules:\n- {apiGroups: [''], resources: [secrets], verbs: [get]}\n";
const CONFIG: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: app}\n";
const CRD: &str = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n\
    spec: {description: Like a Role}\n";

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
fn a_branch_that_is_not_taken_by_default_can_avert_a_failure() {
    let role = format!("{{{{ if .Values.wide }}}}\n{ROLE}{{{{ end }}}}");
    let refusal = "{{ if and $.Values.wide (not $ok) }}{{ fail `no` }}{{ end }}";
    for (before, after) in [
        ("{{ if .Values.agreed }}{{ $ok = true }}{{ end }}", ""),
        ("{{ if not .Values.agreed }}{{ else }}{{ with 1 }}{{ $ok = true }}{{ end }}{{ end }}", ""),
        ("{{ range .Values.agreed }}{{ $ok = true }}{{ end }}", ""),
        ("{{ range list 1 }}{{ if $.Values.agreed }}{{ break }}{{ end }}", "{{ end }}"),
    ] {
        let checks = format!("{{{{ $ok := false }}}}{before}{refusal}{after}");
        let files = [
            ("values.yaml", "wide: false"),
            ("templates/role.yaml", &role),
            ("templates/checks.yaml", &checks),
        ];
        assert_secrets_need(&files, "wide");
    }
}

#[test]
fn a_change_to_a_map_can_avert_a_failure_whether_or_not_it_is_made_by_default() {
    let role = format!("{{{{ if .Values.wide }}}}\n{ROLE}{{{{ end }}}}");
    let helpers = "{{ define `allow` }}{{ $_ := set . `ok` true }}{{ end }}\
        {{ define `ask` }}{{ if .agreed }}{{ $_ := set .seen `ok` true }}{{ end }}{{ end }}";
    for (change, is_refused) in [
        ("{{ if .Values.agreed }}{{ $_ := set $seen `ok` true }}{{ end }}", "not $seen.ok"),
        ("{{ range .Values.agreed }}{{ $_ := merge $seen (dict . 1) }}{{ end }}", "not $seen"),
        ("{{ if .Values.agreed }}{{ include `allow` $seen }}{{ end }}", "not $seen.ok"),
        ("{{ template `ask` dict `agreed` .Values.agreed `seen` $seen }}", "not $seen.ok"),
        ("{{ if not .Values.agreed }}{{ $_ := set $seen `no` 1 }}{{ end }}", "hasKey $seen `no`"),
        ("{{ if not .Values.agreed }}{{ $_ := set $seen `no` 1 }}{{ end }}", "len $seen"),
        ("{{ $_ := and .Values.agreed (set $seen `ok` true) }}", "not $seen.ok"),
        ("{{ if .Values.agreed }}{{ include (print `al` `low`) $seen }}{{ end }}", "not $seen.ok"),
        ("", "not .Values.shared.ok"),
    ] {
        let checks = format!(
            "{{{{ $seen := dict }}}}{change}{{{{ if and .Values.wide ({is_refused}) }}}}{{{{ fail `no` }}}}{{{{ end }}}}"
        );
        let earlier = "{{ if .Values.other }}{{ $_ := set .Values.shared `ok` true }}{{ end }}";
        let files = [
            ("values.yaml", "wide: false\nshared: {a: 1}"),
            ("templates/_helpers.tpl", helpers),
            ("templates/role.yaml", &role),
            ("templates/checks.yaml", &checks),
            ("templates/z.yaml", if change.is_empty() { earlier } else { "" }),
        ];
        assert_secrets_need(&files, "wide");
    }
}

#[test]
fn a_merge_reaches_a_nested_map_that_is_read_by_another_way() {
    let merge = "{{ $_ := mergeOverwrite .Values.store .Values.legacy }}";
    let role = format!("{{{{ if .Values.wide }}}}\n{ROLE}{{{{ end }}}}");
    let subchart = [
        ("values.yaml", "legacy: {}"),
        ("templates/1/2/3/4/5/6/first.yaml", merge),
        ("charts/store/Chart.yaml", "{apiVersion: v2, name: store, version: 1.0.0}"),
        ("charts/store/charts/db/Chart.yaml", "{apiVersion: v2, name: db, version: 1.0.0}"),
        ("charts/store/charts/db/values.yaml", "wide: false"),
        ("charts/store/charts/db/templates/role.yaml", &role),
    ];
    assert_secrets_need(&subchart, "legacy.db.wide");
    for merge in [
        "{{ with .Values.legacy }}{{ $_ := mergeOverwrite $.Values.store . }}{{ end }}",
        "{{ $_ := mergeOverwrite .Values.store (.Values.legacy | default dict) }}",
    ] {
        let mut subchart = subchart;
        (subchart[0].1, subchart[1].1) = ("", merge);
        assert_secrets_need(&subchart, "legacy.db.wide");
    }
    let role = format!(
        "{{{{ $db := .Values.store.db }}}}{merge}{{{{ if $db.wide }}}}\n{ROLE}{{{{ end }}}}"
    );
    let values = "legacy: {}\nstore: {db: {wide: false}}";
    assert_secrets_need(&[("values.yaml", values), ("templates/a.yaml", &role)], "legacy.db.wide");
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

fn with_crds(text: &str) -> TempChart {
    let entry = "{name: db, version: 1.0.0, condition: db.enabled}";
    let chart = format!("{{apiVersion: v2, name: a, version: 1.0.0, dependencies: [{entry}]}}");
    TempChart::new(&[
        ("Chart.yaml", &chart),
        ("values.yaml", "db: {enabled: true}"),
        ("charts/db/Chart.yaml", "{apiVersion: v2, name: db, version: 1.0.0}"),
        ("charts/db/crds/all.yaml", text),
    ])
}

#[test]
fn a_role_in_crds_counts_where_its_chart_is_on() {
    let chart = with_crds(&format!("{CRD}---\n{ROLE}---\n{CRD}"));
    let json = |command| -> Value {
        serde_json::from_str(&permatrix(&[command, chart.path(), "--format", "json"]).success())
            .unwrap()
    };
    for command in ["analyze", "list"] {
        let report = json(command).to_string();
        assert_contains(&report, r#""file":"charts/db/crds/all.yaml","line":9"#);
    }
    assert_contains(&permatrix(&["analyze", chart.path()]).success(), "db.enabled");
    let off = permatrix(&["list", chart.path(), "--set", "db.enabled=false"]).success();
    assert!(!off.contains("secrets"), "{off}");
    let matrix = permatrix(&["matrix", chart.path(), "--vary", "db.enabled", "--fail-on-diff"]);
    assert_eq!(matrix.status, 1, "{matrix:?}");
    assert!(!permatrix(&["render", chart.path()]).success().contains("secrets"));
}

#[test]
fn a_finding_in_crds_survives_its_replay() {
    let chart = with_crds(&ROLE.replace("[get]", "[gett]"));
    assert_contains(&permatrix(&["check", chart.path()]).stdout, "charts/db/crds/all.yaml:5");
}

#[test]
fn a_broken_file_in_crds_is_reported_only_if_it_may_hold_rbac() {
    let chart = with_crds(&format!("{ROLE}a: ["));
    assert_contains(&permatrix(&["list", chart.path()]).stderr, "are left out");
    assert_contains(&permatrix(&["analyze", chart.path()]).stdout, "are left out");
    let chart = with_crds(&format!("{CRD}a: ["));
    assert!(!permatrix(&["list", chart.path()]).stderr.contains("left out"));
}
