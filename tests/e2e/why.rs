use serde_json::{Value, json};

use crate::analyze::{chart, guarded, rule};
use crate::support::{assert_contains, permatrix};

const WIDGETS: &str = "charts-testdata/widget-operator";

fn answer(chart: &str, verb: &str, resource: &str) -> Value {
    let run = permatrix(&["why", chart, verb, resource, "--format", "json"]);
    serde_json::from_str(&run.success()).unwrap()
}

#[test]
fn it_shows_the_condition_the_flags_and_the_lines() {
    let report = permatrix(&["why", WIDGETS, "get", "secrets"]).success();
    for part in [
        "when      rbac.create and \"secret\" in sources  [off by default]",
        "turn on   --set 'sources={service,secret}'",
        "^ needs \"secret\" in sources",
        "^ the binding",
        "^ included here",
        "rbac.extraRules",
    ] {
        assert_contains(&report, part);
    }
    let markdown = permatrix(&["why", WIDGETS, "get", "secrets", "--format", "md"]).success();
    assert_contains(&markdown, "| `resources: [secrets]` | the resource |");
}

#[test]
fn the_narrowest_switch_turns_it_off() {
    let off = &answer(WIDGETS, "create", "crd")["turnOff"];
    assert_eq!(*off, json!({"result": "replayed", "args": ["--set", "crds.maintain=false"]}));
}

#[test]
fn the_flags_include_what_the_chart_then_requires() {
    let rules = rule("get", "nodes") + &guarded(".Values.debug", &rule("*", "pods/exec"));
    let chart = chart("debug: false\naccept: false", "app", &rules);
    let refusal = guarded("and .Values.debug (not .Values.accept)", "{{ fail \"accept it\" }}\n");
    chart.write("templates/check.yaml", &refusal);
    let answer = answer(chart.path(), "create", "po/exec");
    assert_eq!(answer["grants"][0]["verb"], "*");
    let args = answer["turnOn"]["args"].as_array().unwrap();
    assert!(["accept=true", "debug=true"].iter().all(|flag| args.contains(&json!(flag))));
}

#[test]
fn what_is_always_or_never_granted_has_no_switch() {
    let chart = chart("", "app", &rule("get", "nodes"));
    assert_eq!(answer(chart.path(), "get", "nodes")["turnOff"]["result"], "impossible");
    let report = permatrix(&["why", chart.path(), "delete", "nodes"]).success();
    assert_eq!(report, "No rule of the chart allows delete nodes, under any values.\n");
}

#[test]
fn a_custom_resource_goes_by_its_kind() {
    assert_eq!(answer(WIDGETS, "list", "Widget")["resources"], json!(["widgets.example.com"]));
}

#[test]
fn misspellings_get_suggestions() {
    assert_contains(&permatrix(&["why", WIDGETS, "get", "secerts"]).refusal(), "mean secrets?");
    assert_contains(&permatrix(&["why", WIDGETS, "craete", "pods"]).refusal(), "mean create?");
}
