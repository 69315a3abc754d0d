use serde_json::{Value, json};

use crate::list::ROLE;
use crate::support::{Run, TempChart, assert_contains, command, permatrix};

const WIDGETS: &str = "charts-testdata/widget-operator";

fn matrix(chart: &str, flags: &[&str]) -> Run {
    permatrix(&[&["matrix", chart], flags].concat())
}

fn report(chart: &str, flags: &[&str]) -> Value {
    serde_json::from_str(&matrix(chart, &[flags, &["--format", "json"]].concat()).success())
        .unwrap()
}

fn each(report: &Value, list: &str, field: &str) -> Value {
    report[list].as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

/// A role whose verb is the value `verb`.
fn chart_with_verb(files: &[(&str, &str)]) -> TempChart {
    let role = ROLE.replace("[get]", "[{{ required \"a verb\" .Values.verb | quote }}]");
    TempChart::new(
        &[&[("templates/role.yaml", &*role), ("values.yaml", "verb: get")], files].concat(),
    )
}

#[test]
fn only_what_is_lost_with_a_toggle_is_shown() {
    let expected = "\
ServiceAccount default/release-name, cluster-wide
  resource                                        verbs         crds.maintain=true  crds.maintain=false
  customresourcedefinitions.apiextensions.k8s.io  create patch  yes                 -
  widgetclasses.example.com                       create        yes                 -

3 of 15 permissions differ across 2 scenarios.
";
    assert_eq!(matrix(WIDGETS, &["--vary", "crds.maintain"]).success(), expected);
}

#[test]
fn the_default_scenarios_are_the_defaults_and_the_ci_files() {
    let names = each(&report(WIDGETS, &[]), "scenarios", "name");
    assert_eq!(names, json!(["defaults", "ci/ha-values.yaml", "ci/namespaced-values.yaml"]));
    let chart = chart_with_verb(&[(".helmignore", "ci/"), ("ci/a-values.yaml", "verb: list")]);
    assert_eq!(each(&report(chart.path(), &[]), "permissions", "verb"), json!(["get", "list"]));
}

#[test]
fn scenarios_are_compared_by_what_they_allow() {
    let found = report(chart_with_verb(&[]).path(), &["--vary", "verb=get,*"]);
    assert_eq!(each(&found, "permissions", "verb"), json!(["*"]));
    let found = report(WIDGETS, &["--vary", "scope=cluster,namespace"]);
    assert!(
        each(&found, "permissions", "namespace").as_array().unwrap().iter().all(Value::is_null)
    );
    assert_eq!(found["permissions"][0]["allowed"], json!([true, false]));
}

#[test]
fn equal_output_from_different_lines_keeps_each_source() {
    let role =
        format!("{{{{ if .Values.a }}}}{ROLE}{{{{ else if .Values.b }}}}{ROLE}{{{{ end }}}}");
    let chart =
        TempChart::new(&[("templates/r.yaml", &role), ("values.yaml", "{a: true, b: true}")]);
    let sources =
        each(&report(chart.path(), &["--vary", "a", "--vary", "b"]), "permissions", "sources");
    let at = |line| json!({"file": "templates/r.yaml", "line": line});
    assert_eq!(sources, json!([[at(6), at(14)]]));
}

#[test]
fn a_global_that_only_a_subchart_has_can_be_varied() {
    let role = format!("{{{{ if .Values.global.reads }}}}{ROLE}{{{{ end }}}}");
    let chart = TempChart::new(&[
        ("charts/sub/Chart.yaml", "{name: sub, version: 1.0.0}"),
        ("charts/sub/values.yaml", "global: {reads: false}"),
        ("charts/sub/templates/r.yaml", &role),
    ]);
    let report = report(chart.path(), &["--vary", "global.reads"]);
    assert_eq!(each(&report, "permissions", "allowed"), json!([[true, false]]));
}

#[test]
fn varied_values_multiply_and_identical_columns_merge() {
    let found =
        report(WIDGETS, &["--vary", "rbac.create", "--vary", "sources={service,secret},{}"]);
    assert_eq!(each(&found, "scenarios", "column"), json!([0, 1, 2, 2]));
    let args = json!(["--set", "rbac.create=true", "--set", "sources={service,secret}"]);
    assert_eq!(found["scenarios"][0]["args"], args);
}

#[test]
fn scenarios_come_from_files_folders_and_globs_and_set_wins_over_them() {
    let chart = chart_with_verb(&[("env/a.yaml", "verb: list"), ("env/b.yml", "verb: watch")]);
    let verbs = |scenario: &str, flags: &[&str]| {
        let scenario = format!("{}/{scenario}", chart.path());
        each(
            &report(chart.path(), &[&["--scenario", &scenario], flags].concat()),
            "permissions",
            "verb",
        )
    };
    assert_eq!(verbs("env", &[]), json!(["list", "watch"]));
    assert_eq!(verbs("env/*.y*ml", &[]), json!(["list", "watch"]));
    assert_eq!(verbs("env/a.yaml", &[]), json!(["get", "list"]));
    assert_eq!(verbs("env", &["--set", "verb=use"]), json!([]));
}

#[test]
fn a_failed_scenario_is_shown_and_the_rest_still_run() {
    let chart = chart_with_verb(&[("ci/a-values.yaml", "verb: ''"), ("ci/b-values.yaml", "{")]);
    let table = matrix(chart.path(), &[]).success();
    for part in ["Failed: -f ci/a-values.yaml", "a verb", "ci/b-values.yaml:", "2 scenarios failed"]
    {
        assert_contains(&table, part);
    }
    assert_eq!(matrix(chart.path(), &["--fail-on-diff"]).status, 1);
    assert_eq!(matrix(WIDGETS, &["--vary", "scope=a,b"]).status, 2);
}

#[test]
fn fail_on_diff_trips_only_on_a_difference() {
    assert_eq!(matrix(WIDGETS, &["--vary", "crds.maintain", "--fail-on-diff"]).status, 1);
    let same = matrix(WIDGETS, &["--vary", "serviceAccount.create", "--fail-on-diff"]).success();
    assert_eq!(same, "No difference in 15 permissions across 2 scenarios.\n");
}

#[test]
fn a_mistaken_flag_is_explained() {
    let refusal = |flags: &[&str]| matrix(WIDGETS, flags).refusal();
    assert_contains(&refusal(&["--vary", "rbac.craete"]), "did you mean rbac.create?");
    assert_contains(&refusal(&["--vary", "scope"]), "not a boolean");
    assert_contains(&refusal(&["--vary", "scope=a", "--vary", "scope=b"]), "varied twice");
    assert_contains(&refusal(&["--scenario", "nowhere/*.yaml"]), "no values files");
    assert_contains(&refusal(&["--scenario", "nowhere.yaml"]), "No such file");
    let many: Vec<String> = (0..13).map(|index| format!("--vary=key{index}=a,b")).collect();
    assert_contains(
        &refusal(&many.iter().map(String::as_str).collect::<Vec<_>>()),
        "limit of 4096",
    );
}

#[test]
fn many_columns_still_fit_the_width() {
    let chart = chart_with_verb(&[]);
    let mut command =
        command(&["matrix", chart.path(), "--vary", "verb=a,b,c,d,e,f,g,h,i,j,k,l,m,n"]);
    let table = Run::of(command.env("COLUMNS", "60")).success();
    assert!(table.lines().all(|line| line.len() <= 60), "{table}");
    assert_eq!(table.matches("yes").count(), 14);
}

#[test]
fn a_warning_stays_with_the_scenarios_that_have_its_subchart() {
    let entry = "{name: db, version: 1.0.0, condition: db.enabled}";
    let chart = chart_with_verb(&[
        (
            "Chart.yaml",
            &format!("{{apiVersion: v2, name: a, version: 1.0.0, dependencies: [{entry}]}}"),
        ),
        ("charts/db/Chart.yaml", "{apiVersion: v2, name: db, version: 1.0.0}"),
        ("charts/db/crds/role.yaml", "kind: Role\nrules: ["),
    ]);
    let run = matrix(chart.path(), &["--vary", "db.enabled=true,false", "--format", "json"]);
    let warnings = each(&serde_json::from_str(&run.stdout).unwrap(), "scenarios", "warnings");
    assert_contains(warnings[0][0].as_str().unwrap(), "charts/db/crds/role.yaml");
    assert_eq!(warnings[1], json!([]));
}

#[test]
fn markdown_has_a_table_for_each_holder() {
    let expected = "\
### ClusterRole reader, not bound

| Resource | Verbs | verb=get | verb=list |
|---|---|:-:|:-:|
| `pods` | `list` | no | yes |
| `pods` | `get` | yes | no |

2 of 2 permissions differ across 2 scenarios.
";
    let flags = ["--vary", "verb=get,list", "--format", "markdown"];
    assert_eq!(matrix(chart_with_verb(&[]).path(), &flags).success(), expected);
}

#[test]
fn junit_has_a_case_for_each_scenario() {
    let flags = ["--vary", "verb=get,<&,null", "--format", "junit", "--fail-on-diff"];
    let xml = matrix(chart_with_verb(&[]).path(), &flags).stdout;
    assert_contains(&xml, r#"tests="3" failures="1" errors="1""#);
    assert_contains(&xml, r#"<testcase classname="demo" name="verb=&lt;&amp;">"#);
    assert_contains(&xml, "  loses get on pods\n  gains &lt;&amp; on pods\n");
}
