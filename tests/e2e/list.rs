use serde_json::{Value, json};

use crate::support::{Run, TempChart, assert_contains, command, permatrix, permatrix_with_stdin};

const WIDGETS: &str = "charts-testdata/widget-operator";

pub const ROLE: &str = "\
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reader
rules:
  - apiGroups: ['']
    resources: [pods]
    verbs: [get]
";

fn permissions(run: Run) -> Vec<Value> {
    let report: Value = serde_json::from_str(&run.success()).unwrap();
    assert_eq!(report["version"], 1);
    report["permissions"].as_array().unwrap().clone()
}

fn listed(path: &str) -> Vec<Value> {
    permissions(permatrix(&["list", path, "--format", "json"]))
}

#[test]
fn a_block_scalar_that_ends_a_document_keeps_its_line_break() {
    let role = ROLE.replace("[get]\n", "|\n      get").replace("verbs: |", "verbs:\n    - |");
    for rest in ["", "\n", "\n---\nkind: ConfigMap\n"] {
        let chart = TempChart::new(&[("templates/role.yaml", &format!("{role}{rest}"))]);
        assert_eq!(listed(chart.path())[0]["verb"], "get\n", "{rest:?}");
    }
}

#[test]
fn a_permission_names_its_holder_and_the_line_of_its_rule() {
    let run = permatrix(&["list", WIDGETS, "--release", "w", "-n", "apps", "--format", "json"]);
    let expected = json!({
        "subject": {"kind": "ServiceAccount", "namespace": "apps", "name": "w"},
        "namespace": null, "apiGroup": "", "resource": "events", "resourceName": null,
        "nonResourceURL": null, "verb": "create", "builtinRole": null,
        "sources": [{"file": "templates/role.yaml", "line": 16}],
    });
    assert_eq!(permissions(run)[0], expected);
}

#[test]
fn yaml_has_the_data_of_json() {
    let [json, yaml] = ["json", "yaml"].map(|name| permatrix(&["list", WIDGETS, "--format", name]));
    let json: Value = serde_json::from_str(&json.success()).unwrap();
    assert_eq!(serde_yaml::from_str::<Value>(&yaml.success()).unwrap(), json);
}

#[test]
fn a_subchart_is_named_from_the_chart_and_what_helm_drops_is_left_out() {
    let dropped =
        ROLE.replace("name: reader", "name: old\n  annotations: {helm.sh/hook: crd-install}");
    let chart = TempChart::new(&[
        ("charts/sub/Chart.yaml", "apiVersion: v2\nname: sub\nversion: 1.0.0\n"),
        ("charts/sub/templates/role.yaml", ROLE),
        ("templates/NOTES.txt", ROLE),
        ("templates/old.yaml", &dropped),
    ]);
    let found = listed(chart.path());
    assert_eq!(found.len(), 1);
    assert_eq!(found[0]["sources"], json!([{"file": "charts/sub/templates/role.yaml", "line": 6}]));
}

#[test]
fn a_second_kind_in_another_case_hides_no_role() {
    let chart = TempChart::new(&[("templates/role.yaml", &format!("{ROLE}KIND: Secret\n"))]);
    assert_eq!(listed(chart.path()).len(), 1);
}

#[test]
fn manifests_come_from_a_file_a_folder_or_standard_input() {
    let saved = format!("\u{feff}# roles\n---\n---\n{ROLE}").replace('\n', "\r\n");
    let holder = TempChart::new(&[("plain/.hidden/x.yaml", "{"), ("plain/README.md", "{")]);
    let file = holder.write("plain/rbac/role.yml", &saved);
    let runs = [
        (listed(&file), file.as_str()),
        (listed(&format!("{}/plain", holder.path())), "rbac/role.yml"),
        (permissions(permatrix_with_stdin(&["list", "-", "--format", "json"], &saved)), "-"),
    ];
    for (found, name) in runs {
        assert_eq!(found[0]["sources"], json!([{"file": name, "line": 9}]));
    }
}

#[test]
fn what_helm_refuses_is_an_error() {
    let chart = TempChart::new(&[("templates/map.yaml", "kind: ConfigMap\ndata: a: b\n")]);
    assert_contains(&permatrix(&["list", chart.path()]).refusal(), "templates/map.yaml");
    let chart = TempChart::new(&[("values.schema.json", r#"{"required": ["size"]}"#)]);
    assert_contains(&permatrix(&["list", chart.path()]).refusal(), "size");
    assert_contains(&permatrix(&["list", WIDGETS, "--set", "scope=x"]).refusal(), "scope must be");
}

#[test]
fn bad_manifests_are_named() {
    assert_contains(&permatrix_with_stdin(&["list", "-"], "a: 1\nb: c: d\n").refusal(), "-:2: ");
    assert_contains(
        &permatrix_with_stdin(&["list", "-", "--set", "a=1"], ROLE).refusal(),
        "need a chart",
    );
    assert_contains(&permatrix(&["list", "charts-testdata"]).refusal(), "name that chart's folder");
    assert_contains(&permatrix_with_stdin(&["list", "-"], "").stderr, "no Kubernetes objects");
    let template = format!("{WIDGETS}/templates/role.yaml");
    assert_contains(&permatrix(&["list", &template]).refusal(), "if this is a template");
    let run = permatrix_with_stdin(&["list", "-"], &ROLE.replace("[get]", "get"));
    assert_contains(&run.stderr, "warning: -:8: verbs must be a list");
}

#[test]
fn the_table_fits_the_width_and_honours_no_color() {
    let table = |variables: &[(&str, &str)]| {
        Run::of(command(&["list", WIDGETS]).envs(variables.iter().copied())).success()
    };
    assert!(table(&[("COLUMNS", "50")]).lines().all(|line| line.len() <= 50));
    assert!(table(&[("CLICOLOR_FORCE", "1")]).contains('\u{1b}'));
    assert_eq!(table(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]), table(&[]));
}

#[test]
fn names_stay_text_in_every_format() {
    let role = ROLE.replace("reader", r#""<b>@team""#).replace("pods", r#""a|b\e[2J\n""#);
    let report = |format| permatrix_with_stdin(&["list", "-", "--format", format], &role).success();
    assert_contains(&report("table"), r"  a|b\u{1b}[2J\n  get ");
    assert_contains(&report("markdown"), "### ClusterRole &lt;b&gt;@&#8203;team, not bound\n");
    assert_contains(&report("markdown"), r"| a\|b\\u{1b}\[2J\\n | `get` | `-:6` |");
}
