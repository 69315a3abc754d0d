use std::process::Command;
use std::{env, fs};

use serde_json::{Value as Json, json};

use crate::support::{Run, TempChart, assert_contains, command, permatrix, repository};

const TEMPLATE: &str = "templates/rbac.yaml";

fn read(path: &str) -> String {
    fs::read_to_string(repository().join(path)).unwrap()
}

fn fixture(name: &str) -> String {
    read(&format!("tests/e2e/checks/{name}.yaml"))
}

/// A chart with the fixtures' values. A toggle that no template tests would be a fault itself.
pub fn chart(template: &str) -> TempChart {
    let mut values = fixture("values");
    if !template.contains(".Values.rbac") {
        values = values.replace("\nrbac:\n  create: true", "");
    }
    TempChart::new(&[("values.yaml", &values), (TEMPLATE, template)])
}

pub fn report(chart: &TempChart, flags: &[&str]) -> Json {
    let args = [&["check", chart.path(), "--format", "json", "--fail-on", "never"], flags].concat();
    serde_json::from_str(&permatrix(&args).success()).unwrap()
}

fn findings(chart: &TempChart, rule: &str) -> Vec<Json> {
    let all = report(chart, &[])["findings"].as_array().unwrap().clone();
    all.into_iter().filter(|finding| finding["rule"] == rule).collect()
}

fn rules_with_fixtures() -> Vec<String> {
    let entries = fs::read_dir(repository().join("tests/e2e/checks")).unwrap().flatten();
    let folders = entries.filter(|entry| entry.path().is_dir());
    folders.map(|folder| folder.file_name().into_string().unwrap()).collect()
}

pub fn role(rules: &str) -> String {
    let head = "apiVersion: rbac.authorization.k8s.io/v1\nkind: Role\nmetadata: {name: a}\nrules:";
    format!("{head}\n{rules}")
}

#[test]
fn each_rule_fires_once_on_its_fixture_with_the_shortest_witness() {
    for rule in rules_with_fixtures() {
        let template = fixture(&format!("{rule}/fires"));
        let expected: Vec<&str> = template.lines().next().unwrap().split(' ').skip(1).collect();
        let all = report(&chart(&template), &[])["findings"].as_array().unwrap().clone();
        let faults = all.iter().filter(|it| it["risk"].is_null() && it["severity"] != "note");
        let faults: Vec<Json> =
            faults.map(|it| json!([it["rule"], it["severity"], it["witness"]])).collect();
        assert_eq!(faults, [json!([rule, expected[0], expected[1..]])]);
    }
}

#[test]
fn each_rule_is_silent_on_its_other_fixture() {
    for rule in rules_with_fixtures() {
        let chart = chart(&fixture(&format!("{rule}/silent")));
        assert_eq!(findings(&chart, &rule), [] as [Json; 0]);
        permatrix(&["check", chart.path()]).success();
    }
}

#[test]
fn the_docs_say_what_explain_says() {
    let plain = |text: &str| text.replace('`', "").split_whitespace().collect::<Vec<_>>().join(" ");
    let docs = plain(&(read("docs/checks.md") + &read("docs/lint.md")));
    for rule in permatrix_analysis::check::rules() {
        let explained = permatrix(&["check", "--explain", rule.id]).success();
        for part in [rule.id, rule.summary, rule.explanation, rule.fix] {
            assert_contains(&plain(&explained), &plain(part));
            assert!(docs.contains(&plain(part)), "the docs lack {part:?}");
        }
    }
    let error = permatrix(&["check", "--explain", "mising-role"]).refusal();
    assert_contains(&error, "did you mean missing-role?");
}

#[test]
fn a_fault_trips_the_gate_and_shows_where_and_when() {
    let chart = chart(&fixture("missing-role/fires"));
    let run = permatrix(&["check", chart.path()]);
    assert_eq!(run.status, 1);
    for part in [
        "error[missing-role]",
        "rbac.yaml:20",
        "| name: {{ .Release.Name }}",
        "not metrics.enabled",
    ] {
        assert_contains(&run.stdout, part);
    }
    let markdown = permatrix(&["check", chart.path(), "--format", "markdown"]).stdout;
    assert_contains(&markdown, "- **Reproduce:** `--set metrics.enabled=false`");
    let pinned = permatrix(&["check", chart.path(), "--set", "metrics.enabled=true"]);
    assert_eq!(pinned.success(), "No findings.\n");
}

#[test]
fn a_witness_lies_where_the_chart_renders() {
    let refusal =
        "{{- if and .Values.namespaced (not .Values.metrics.enabled) }}{{ fail \"no\" }}{{ end }}";
    let chart = chart(&(fixture("missing-role/fires") + refusal));
    let witness = json!(["--set", "metrics.enabled=false", "--set", "namespaced=false"]);
    assert_eq!(findings(&chart, "missing-role")[0]["witness"], witness);
}

#[test]
fn a_chart_that_always_refuses_is_bad_input() {
    let chart = chart("{{ fail \"not yet\" }}");
    assert_contains(&permatrix(&["check", chart.path()]).refusal(), "not yet");
}

#[test]
fn risks_have_conditions_and_pass_the_default_gate() {
    let rules = "resources: [pods]\n    verbs: [get]\n";
    let risky = "resources: [secrets]\n    verbs: [get]\n{{- if not .Values.namespaced }}
  - {apiGroups: [''], resources: [pods/exec], verbs: [create]}\n{{- end }}\n";
    let chart = chart(&fixture("unbound-role/silent").replace(rules, risky));
    let (secrets, exec) =
        (&findings(&chart, "read-secrets")[0], &findings(&chart, "enter-pods")[0]);
    assert_eq!((&secrets["byDefault"], &exec["byDefault"]), (&json!(true), &json!(false)));
    assert_eq!(exec["witness"], json!(["--set", "namespaced=false"]));
    assert_eq!(exec["risk"], json!({"level": "high", "reach": "namespaced"}));
    permatrix(&["check", chart.path()]).success();
    assert_eq!(permatrix(&["check", chart.path(), "--fail-on", "warning"]).status, 1);
}

#[test]
fn a_binding_to_the_role_of_a_privileged_constraint_is_a_risk() {
    let bound = |name: &str| {
        let binding = format!(
            "apiVersion: rbac.authorization.k8s.io/v1\nkind: RoleBinding\nmetadata: {{name: a}}
roleRef: {{kind: ClusterRole, name: 'system:openshift:scc:{name}'}}
subjects: [{{kind: ServiceAccount, name: agent}}]"
        );
        findings(&chart(&binding), "use-privileged-scc")
    };
    assert_eq!(bound("privileged")[0]["risk"], json!({"level": "high", "reach": "namespaced"}));
    assert_eq!(bound("restricted-v2").len(), 0);
}

#[test]
fn the_charts_own_privileged_constraint_is_a_risk_for_whoever_may_use_it() {
    let constraint = "{{ if .Values.openshift }}
apiVersion: security.openshift.io/v1\nkind: SecurityContextConstraints\nmetadata: {name: own}
allowHostPID: false\nallowPrivilegedContainer: {{ .Values.privileged }}\n";
    let uses = |name: &str| {
        let rule =
            "- apiGroups: [security.openshift.io]\n  resources: [securitycontextconstraints]";
        crate::diff::bound("app", &format!("{rule}\n  verbs: [use]\n  resourceNames: [{name}]\n"))
    };
    for (list, name, holder) in [
        ("users: [someone]", "other", Some("someone")),
        ("groups: [team]", "other", Some("team")),
        ("users: []", "own", Some("ServiceAccount apps/app")),
        ("users: []", "other", None),
    ] {
        let chart = TempChart::new(&[
            ("values.yaml", "openshift: false\nprivileged: false\n"),
            ("templates/constraint.yaml", &[constraint, list, "\n{{ end }}\n"].concat()),
            ("templates/rbac.yaml", &uses(name)),
        ]);
        assert_contains(&report(&chart, &[])["notes"].to_string(), "name them with --vary");
        let varied = report(&chart, &["--vary", "privileged"]);
        let all = varied["findings"].as_array().unwrap().iter();
        let found = Vec::from_iter(all.filter(|it| it["rule"] == "use-privileged-scc"));
        assert_eq!(found.len(), usize::from(holder.is_some()), "{list} {name}");
        let Some(holder) = holder else { continue };
        let expected = format!("{holder} may use the chart's privileged constraint own");
        assert_contains(found[0]["message"].as_str().unwrap(), &expected);
        let witness = json!(["--set", "openshift=true", "--set", "privileged=true"]);
        assert_eq!(found[0]["witness"], witness);
    }
}

#[test]
fn the_charts_own_crds_are_known() {
    let chart =
        chart(&role("- {apiGroups: [example.com], resources: [widget, sprockets], verbs: [get]}"));
    let crd = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec: {group: example.com, names: {plural: widgets, singular: widget}}";
    chart.write("crds/widget.yaml", crd);
    let found = findings(&chart, "unknown-resource");
    assert_eq!(found.len(), 1);
    assert_contains(found[0]["message"].as_str().unwrap(), "did you mean widgets.example.com?");
}

#[test]
fn a_comment_ignores_the_block_below_it() {
    let rule = "- apiGroups: ['']\n  resources:\n  - secret\n  verbs: [get]\n";
    let comment = "{{/* permatrix:ignore unknown-resource for an old fork */}}\n";
    let report = report(&chart(&role(&[comment, rule, rule].concat())), &[]);
    assert_eq!(report["ignored"][0]["ignoredBecause"], "for an old fork");
    assert_eq!(
        (&report["ignored"][0]["line"], &report["findings"][0]["line"]),
        (&json!(8), &json!(12))
    );

    let unexplained = chart(&role(&["# permatrix:ignore unknown-resource\n", rule].concat()));
    let error = permatrix(&["check", unexplained.path()]).refusal();
    assert_contains(&error, "templates/rbac.yaml:5: write `permatrix:ignore RULE REASON`");
}

#[test]
fn the_config_ignores_by_rule_and_file() {
    let chart = chart(&fixture("missing-role/fires"));
    for (file, status) in [("templates/*.yaml", 0), ("charts/*", 1)] {
        let entry = format!("- rule: missing-role\r\n  file: {file}\r\n  reason: known\r\n");
        chart.write("permatrix.yaml", &format!("\u{feff}version: 1\r\nignore:\r\n{entry}"));
        assert_eq!(permatrix(&["check", chart.path()]).status, status);
    }
}

#[test]
fn a_faulty_config_is_refused_with_its_line() {
    let chart = chart("");
    for (text, line, cause) in [
        ("version: 1\nignor: []", 2, "did you mean `ignore`?"),
        ("version: 2", 1, "reads version 1"),
        ("ignore: []", 1, "missing field `version`"),
        ("version: 1\nignore:\n- rule: wildcard", 3, "missing field `reason`"),
        ("version: 1\nignore:\n- reason: x\n  rule: wildcart", 4, "did you mean wildcard?"),
    ] {
        let file = chart.write("other.yaml", text);
        let error = permatrix(&["check", chart.path(), "--config", &file]).refusal();
        assert_contains(&error, &format!("other.yaml:{line}: "));
        assert_contains(&error, cause);
    }
}

#[test]
fn formats_for_ci_name_files_from_the_working_directory() {
    let chart =
        chart(&role("- {apiGroups: [''], resources: [\"100%\\n::error::x\"], verbs: [get]}"));
    let (parent, folder) = chart.path().rsplit_once('/').unwrap();
    let print = |format| {
        Run::of(command(&["check", chart.path(), "--format", format]).current_dir(parent)).success()
    };

    let sarif: Json = serde_json::from_str(&print("sarif")).unwrap();
    let location = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    let uri = format!("{}/{TEMPLATE}", folder.replace(' ', "%20"));
    assert_eq!(*location, json!({"artifactLocation": {"uri": uri}, "region": {"startLine": 5}}));

    let annotations = print("github");
    assert_contains(
        &annotations,
        &format!("::warning file={folder}/{TEMPLATE},line=5,title=unknown-resource::"),
    );
    assert_contains(&annotations, "100%25\\n::error::x");
    assert_eq!(annotations.lines().count(), 2);
}

#[test]
fn a_base_hides_old_findings_though_their_lines_move() {
    let rule = |resource| format!("- {{apiGroups: [''], resources: [{resource}], verbs: [get]}}\n");
    let chart = chart(&role(&rule("secret")));
    let author = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
    for args in [&["init", "-q"][..], &["add", "."], &["commit", "-qm", "Add a chart"]] {
        let status = Command::new("git").args(author).args(args).current_dir(chart.path()).status();
        assert!(status.unwrap().success());
    }
    chart.write(TEMPLATE, &role(&(rule("pod") + &rule("secret"))));
    let mut check = command(&["check", chart.path(), "--base", "HEAD"]);
    let run = Run::of(check.env("PATH", env::var_os("PATH").unwrap()));
    assert_contains(&run.stdout, "did you mean pods?");
    assert_contains(&run.stdout, "1 error, 1 already in the base.");
}

#[test]
fn a_subject_that_misnames_an_account_is_a_warning_and_a_foreign_one_is_none() {
    let missing = |subject: &str| {
        let subjects =
            format!("subjects:\n- {{kind: ServiceAccount, name: {subject}, namespace: apps}}\n");
        let bound = crate::diff::bound("my-app", &crate::diff::rule("pods", "get"));
        let account =
            "---\napiVersion: v1\nkind: ServiceAccount\nmetadata: {name: my-app, namespace: apps}";
        findings(
            &chart(&(bound.replace("subjects:\n", &subjects) + account)),
            "missing-service-account",
        )
    };
    assert_eq!(missing("app")[0]["severity"], "warning");
    assert_eq!(missing("prometheus").len(), 0);
}
