//! Reading `permatrix.yaml`, and its published schema.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{WIDGETS, check_with, findings};
use crate::support::{TempChart, assert_contains, permatrix};

const SCHEMA: &str = include_str!("../../../schemas/permatrix.schema.json");

const PLAIN: &str = "\
version: 1
require:
  - apiGroups: [example.com]
    resources: [widgetclasses]
    verbs: [create]
";

fn refusal(contract: &str) -> String {
    check_with(WIDGETS, "--config", contract, &[]).refusal()
}

#[test]
fn a_rule_that_multiplies_out_too_far_is_refused() {
    let words: String = (0..101).map(|n| format!("w{n}, ")).collect();
    let contract = PLAIN.replace("example.com", &words).replace("widgetclasses", &words);
    assert_contains(&refusal(&contract), "limit of 10000 combinations");
}

#[test]
fn it_reads_the_same_however_it_was_saved() {
    let forms = [
        format!("\u{feff}{}", PLAIN.replace('\n', "\r\n")),
        format!("---\n# Nothing.\n---\n{PLAIN}---\n"),
        format!("{PLAIN}forbid:\n"),
        "version: 1\nrequire:\n- &all {apiGroups: [example.com], resources: [widgetclasses], verbs: [get]}\n\
         - {<<: *all, verbs: [create]}".into(),
        r#"{"version": 1, "require": [{"apiGroups": ["example.com"], "resources": ["widgetclasses"], "verbs": ["create"]}]}"#.into(),
    ];
    for form in forms {
        let found = findings(&check_with(WIDGETS, "--config", &form, &[]));
        assert!(
            matches!(&found[..], [only] if only.ends_with("crds.maintain=false]")),
            "{form}: {found:?}"
        );
    }
}

#[test]
fn an_empty_file_is_refused() {
    for empty in ["", "\u{feff}\r\n", "# Nothing yet.\n", "---\n# Nothing.\n---\n", "null\n"] {
        assert_contains(&refusal(empty), "given.yaml: is empty");
    }
    // Beside the chart, it says as much as no file does.
    let chart = TempChart::new(&[("permatrix.yaml", "# Nothing yet.\n")]);
    permatrix(&["check", chart.path()]).success();
}

#[test]
fn a_mistake_is_refused_with_its_line_and_a_suggestion() {
    let cases = [
        (format!("{PLAIN}    reasn: x"), 6, "did you mean `reason`?"),
        (format!("{PLAIN}    when: crds.maintian"), 6, "did you mean crds.maintain?"),
        (format!("{PLAIN}    when: crds.maintain and"), 6, "found the end of the condition"),
        (format!("{PLAIN}    workload: widget-operater"), 3, "did you mean widget-operator?"),
        (PLAIN.replace("create", "craete"), 3, "did you mean create?"),
        (
            PLAIN.replace("example.com", "''").replace("widgetclasses", "secret"),
            3,
            "did you mean secrets",
        ),
        (format!("{PLAIN}---\n{PLAIN}"), 7, "a second document"),
    ];
    for (contract, line, hint) in cases {
        let refusal = refusal(&contract);
        assert_contains(&refusal, &format!("given.yaml:{line}: "));
        assert_contains(&refusal, hint);
    }
}

#[test]
fn the_schema_has_the_keys_that_the_parser_takes() {
    let schema: Value = serde_json::from_str(SCHEMA).unwrap();
    let places = [
        (&[""][..], "0: 1"),
        (&["/definitions/entry", "/definitions/privilege"], "forbid: [{0: 1}]"),
        (&["/definitions/ignore"], "ignore: [{0: 1}]"),
    ];
    for (pointers, contract) in places {
        let refusal = refusal(contract);
        let taken: BTreeSet<&str> = refusal.split('`').skip(3).step_by(2).collect();
        let described = pointers
            .iter()
            .flat_map(|it| schema.pointer(it).unwrap()["properties"].as_object().unwrap().keys());
        assert_eq!(taken, described.map(String::as_str).collect());
    }
}

#[test]
fn the_schema_and_the_parser_accept_the_same_contracts() {
    let with = |changes: Value| {
        let mut entry = json!({"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]});
        let fields = entry.as_object_mut().unwrap();
        fields.extend(changes.as_object().unwrap().clone());
        fields.retain(|_, value| !value.is_null());
        json!({"version": 1, "forbid": [entry]})
    };
    let cases = [
        (true, json!({"version": 1, "enable": ["undocumented-rule"], "require": []})),
        (
            true,
            json!({"version": 1, "ignore": [{"rule": "unused-permission", "file": "*", "reason": "x"}]}),
        ),
        (true, with(json!({"subject": "*", "scope": "cluster", "when": "upgrade", "reason": "x"}))),
        (true, with(json!({"workload": "*", "namespace": "ops", "resourceNames": ["a"]}))),
        (
            true,
            with(json!({"apiGroups": null, "resources": null, "nonResourceURLs": ["/metrics"]})),
        ),
        (false, json!({"forbid": []})),
        (false, json!({"version": 2})),
        (false, json!({"version": 1, "ignore": [{"rule": "unused-permission"}]})),
        (false, with(json!({"verbs": null}))),
        (false, with(json!({"verbs": []}))),
        (false, with(json!({"verbs": "get"}))),
        (false, with(json!({"apiGroups": null}))),
        (false, with(json!({"nonResourceURLs": ["/metrics"]}))),
        (false, with(json!({"subject": "*", "workload": "*"}))),
        (false, with(json!({"scope": "global"}))),
        (false, with(json!({"scope": "cluster", "namespace": "ops"}))),
    ];
    // A chart with this schema validates its values against it.
    let validator = TempChart::new(&[("values.schema.json", SCHEMA)]);
    for (is_valid, contract) in cases {
        let file = validator.write("contract.json", &contract.to_string());
        let by_schema = permatrix(&["render", validator.path(), "-f", &file]).status == 0;
        let by_parser = permatrix(&["check", WIDGETS, "--config", &file]).status != 2;
        assert_eq!((by_schema, by_parser), (is_valid, is_valid), "{contract}");
    }
}
