//! `diff --fail-on` trips for what a change does or may do, and for nothing else.

use serde_json::{Value as Json, json};

use crate::diff::{bound, guarded, rule};
use crate::support::{Run, TempChart, assert_contains, permatrix};

const RBAC: &str = "templates/rbac.yaml";
const HELPERS: &str = "templates/_helpers.tpl";
const CONFIG_MAP: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: other}\n";
const VALUES: &str = "config: ''\nprefix: k8s\ncolour: red\n";
/// No condition can compare the keys of a parsed text with another value.
const SEARCH: &str = r#"{{- define "wanted" }}
{{- range $key, $_ := (fromYaml .Values.config).parts }}
{{- if hasPrefix $.Values.prefix $key }}yes{{ end }}
{{- end }}
{{- end }}"#;

fn rbac() -> String {
    bound("app", &(rule("pods", "get") + &guarded(r#"include "wanted" ."#, &rule("nodes", "get"))))
}

fn undecided(changes: &[(&str, &str)]) -> TempChart {
    let files = [("values.yaml", VALUES), (HELPERS, SEARCH), (RBAC, &rbac())];
    TempChart::new(&[&files, changes].concat())
}

fn diff(old: &TempChart, new: &TempChart, flags: &[&str]) -> Run {
    permatrix(&[&["diff", old.path(), new.path()], flags].concat())
}

fn report(old: &TempChart, new: &TempChart) -> Json {
    serde_json::from_str(&diff(old, new, &["--format", "json"]).success()).unwrap()
}

#[test]
fn an_undecided_place_that_the_change_cannot_reach_trips_nothing() {
    let old = undecided(&[]);
    assert_contains(&permatrix(&["analyze", old.path()]).success(), "Undecided");
    for change in [
        ("templates/other.yaml", CONFIG_MAP),
        ("values.yaml", &VALUES.replace("red", "blue")),
        (HELPERS, &format!("{{{{- define \"other\" }}}}\nx\n{{{{- end }}}}\n{SEARCH}")),
        (RBAC, &format!("# A comment.\n{}", rbac())),
    ] {
        let new = undecided(&[change]);
        let run = diff(&old, &new, &["--fail-on", "any"]);
        assert_eq!(run.status, 0, "{change:?}: {run:?}");
        assert_ne!(report(&old, &new)["unreached"], json!([]), "{change:?}");
    }
}

#[test]
fn a_change_to_its_text_or_to_what_it_reads_trips_every_gate() {
    let old = undecided(&[]);
    for change in [
        (HELPERS, &*SEARCH.replace("hasPrefix", "hasSuffix")),
        ("values.yaml", &VALUES.replace("k8s", "k")),
        (RBAC, &rbac().replace("nodes", "secrets")),
    ] {
        let run = diff(&old, &undecided(&[change]), &["--fail-on", "gained"]);
        assert_eq!(run.status, 1, "{change:?}: {run:?}");
    }
}

#[test]
fn the_flag_that_the_message_names_settles_it() {
    let (old, new) = (undecided(&[]), undecided(&[(HELPERS, &SEARCH.replace("Prefix", "Suffix"))]));
    assert_contains(&report(&old, &new)["notes"].to_string(), "--pin config");
    diff(&old, &new, &["--fail-on", "any", "--pin", "config"]).success();
}

fn chart(values: &str, rules: &str) -> TempChart {
    TempChart::new(&[("values.yaml", values), (RBAC, &bound("app", rules))])
}

#[test]
fn another_way_to_what_a_default_install_has_is_no_new_risk() {
    let with = |values, test| chart(values, &guarded(test, &rule("secrets", "list")));
    for (values, status) in [("a: true", 0), ("a: false", 1)] {
        let (old, new) = (with(values, ".Values.a"), with(values, "or .Values.a .Values.b"));
        assert_eq!(diff(&old, &new, &["--fail-on", "risk"]).status, status, "{values}");
        assert_eq!(diff(&old, &new, &["--fail-on", "gained"]).status, 1);
    }
}

#[test]
fn a_value_that_only_the_new_schema_has_gets_a_confirmed_witness() {
    let schema =
        |keys: Json| json!({"additionalProperties": false, "properties": keys}).to_string();
    let old = chart("a: true", &rule("pods", "get"));
    old.write("values.schema.json", &schema(json!({"a": {}})));
    let new = chart(
        "a: true\nb: false",
        &(rule("pods", "get") + &guarded(".Values.b", &rule("nodes", "get"))),
    );
    new.write("values.schema.json", &schema(json!({"a": {}, "b": {"type": "boolean"}})));
    let report = report(&old, &new);
    assert_eq!(report["changes"][0]["witness"], json!(["--set", "b=true"]));
    assert_eq!(report["changes"][0]["oldWitness"], json!([]));
    assert_eq!((&report["newlyReachable"], &report["unconfirmed"]), (&json!([]), &json!([])));
}

#[test]
fn a_refusal_that_guards_a_new_option_is_one_note() {
    let old = chart("a: true", &guarded(".Values.a", &rule("pods", "get")));
    let refusal = "{{- range list 1 2 }}{{ if and $.Values.b (not $.Values.a) }}{{ fail `b needs a` }}{{ end }}{{ end }}\n";
    let new = chart("a: true\nb: false", &(guarded(".Values.a", &rule("pods", "get")) + refusal));
    let notes = &report(&old, &new)["notes"];
    assert_eq!(notes.as_array().unwrap().len(), 1, "{notes}");
    assert_contains(&notes.to_string(), "refuses a new option");
    diff(&old, &new, &["--fail-on", "gained,lost,risk"]).success();
}

#[test]
fn one_undecided_test_does_not_pass_for_another() {
    let counted = |few: &str| {
        let count = "{{- $n := 0 }}{{ range .Values.zones }}{{ $n = add1 $n }}{{ end }}\n";
        let rules = guarded("gt $n 5", &rule("secrets", "get")) + &guarded("gt $n 3", few);
        chart("zones: []", &format!("{count}{rules}"))
    };
    let nodes = rule("nodes", "get");
    let (old, new) = (counted(&nodes), counted(&(nodes.clone() + &rule("secrets", "get"))));
    let run = diff(&old, &new, &["--fail-on", "gained"]);
    assert_contains(&run.stdout, "secrets");
    assert_eq!(run.status, 1);
    diff(&old, &new, &["--fail-on", "lost"]).success();
}

#[test]
fn a_permission_that_a_refusal_kept_out_is_gained_with_its_removal() {
    let [old, new] =
        [0; 2].map(|_| chart("a: false", &guarded(".Values.a", &rule("nodes", "get"))));
    old.write("templates/refusal.yaml", "{{ if .Values.a }}{{ fail `not yet` }}{{ end }}");
    assert_eq!(report(&old, &new)["newlyReachable"][0]["resource"], "nodes");
    assert_eq!(diff(&old, &new, &["--fail-on", "gained"]).status, 1);
}

#[test]
fn a_new_version_reaches_an_undecided_place_only_if_that_compares_it() {
    for (uses, status) in [
        ("{{ print $key $.Chart.Version }}", 0),
        ("{{ $v := $.Chart.Version }}{{ hasPrefix $key $v }}", 1),
        ("{{ with $.Chart.Version }}{{ eq . $key }}{{ end }}", 1),
        ("{{ $map := dict `v` $.Chart.Version }}{{ has $map.v (list $key) }}", 1),
        ("{{ semverCompare $key $.Chart.Version }}", 1),
    ] {
        let helper = SEARCH.replace("yes", uses);
        let [old, new] = ["1.0.0", "2.0.0"].map(|version| {
            let metadata = format!("apiVersion: v2\nname: app\nversion: {version}");
            undecided(&[(HELPERS, &helper), ("Chart.yaml", &metadata)])
        });
        assert_eq!(diff(&old, &new, &["--fail-on", "gained"]).status, status, "{uses}");
    }
}

#[test]
fn why_does_not_rule_out_what_is_undecided() {
    let report = permatrix(&["why", undecided(&[]).path(), "delete", "secrets"]).success();
    assert_contains(&report, "No rule was found that allows delete secrets, but part");
}
