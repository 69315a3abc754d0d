//! Guards on computed values. What lies behind one is reported, and is called exact only if it is.

use serde_json::Value;

use crate::support::{TempChart, permatrix};

const ROLE: &str = "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\n\
    metadata: {name: app}\nrules:\n";
const RULE: &str = "\n- {apiGroups: [''], resources: [secrets], verbs: [get]}\n";

/// The report on a role whose `rules` hold the word RULE.
fn report(values: &str, rules: &str) -> Value {
    let template = format!("{ROLE}{}", rules.replace("RULE", RULE));
    let chart = TempChart::new(&[("values.yaml", values), ("templates/role.yaml", &template)]);
    let json = permatrix(&["analyze", chart.path(), "--format", "json"]).success();
    serde_json::from_str(&json).unwrap()
}

#[test]
fn what_no_expression_describes_is_inexact_and_has_a_line() {
    for (values, rules) in [
        ("labels: {a: b}", r#"{{ if unset (deepCopy .Values.labels) "a" }}RULE{{ end }}"#),
        (
            "{items: [a], name: b}",
            r#"{{ $last := "" }}{{ range .Values.items }}{{ $last = $.Values.name }}{{ end }}
{{ if kindIs "float64" $last }}RULE{{ end }}"#,
        ),
        ("labels: {a: b}", "{{ if gt (len (toYaml .Values.labels)) 40 }}RULE{{ end }}"),
        (
            "name: ha",
            r#"{{ range splitList " " .Values.name }}{{ if trimAll "ha" . }}RULE{{ end }}{{ end }}"#,
        ),
        (
            "{mode: false, teams: [{on: false}]}",
            r#"{{ range .Values.teams }}{{ if and (eq $.Values.mode .on) .name }}RULE{{ end }}{{ end }}"#,
        ),
        ("", r#"{{ if deepEqual .Values.names (splitList "," "a,b") }}RULE{{ end }}"#),
    ] {
        let report = report(values, rules);
        assert_eq!(report["permissions"][0]["exact"], false, "{rules}");
        assert_eq!(report["undecided"][0]["file"], "templates/role.yaml", "{rules}");
    }
}

#[test]
fn a_crash_on_a_made_up_value_is_no_part_of_an_exact_condition() {
    let rules = r#"{{ range .Values.teams }}{{ if or .name "x" }}
{{ if eq $.Values.mode .name }}{{ fail "no" }}{{ end }}RULE{{ end }}{{ end }}"#;
    let permission = &report("{mode: ha, teams: {}}", rules)["permissions"][0];
    assert_eq!(permission["whenText"], "teams");
}

#[test]
fn a_line_that_a_crash_cuts_short_is_undecided_and_not_broken_yaml() {
    let rules = r#"{{ if .Values.wide }}
- {apiGroups: [''], verbs: [get], resources: [{{ index .Values.all (int .Values.at) "name" }}]}
{{ end }}"#;
    assert_eq!(report("at: 9", rules)["undecided"][0]["line"], 6);
}

#[test]
fn an_entry_that_the_chart_sets_hides_the_users_own() {
    let rules =
        r#"{{ range set (deepCopy .Values.labels) "app" "" }}{{ if . }}RULE{{ end }}{{ end }}"#;
    let permission = &report("labels: {}", rules)["permissions"][0];
    assert_eq!(permission["whenText"], r#"some item of labels (item and key != "app")"#);
}

#[test]
fn a_computed_value_keeps_its_expression_in_a_map() {
    let rules = r#"{{ $names := merge (dict "own" (lower .Values.name)) .Values.names }}
{{ if regexMatch "^ha" $names.own }}RULE{{ end }}"#;
    let permission = &report("{name: app, names: {}}", rules)["permissions"][0];
    assert!(permission["whenText"].as_str().unwrap().contains(r#"lower(name) matches "^ha""#));
}

#[test]
fn a_text_in_a_lists_place_is_filled_but_no_list() {
    let rules = r#"{{ if and .Values.items (kindIs "slice" .Values.items) }}RULE
{{ if has "a" .Values.items }}{{ end }}{{ end }}"#;
    for values in ["", "items: []"] {
        assert_eq!(
            report(values, rules)["permissions"][0]["whenText"],
            "items is a list and items"
        );
    }
}

#[test]
fn a_parsed_list_whose_positions_are_no_keys_leaves_other_rules_exact() {
    let rules = r#"RULE{{ range $key, $_ := (fromYaml .Values.config).parts }}
{{ if hasPrefix "a" $key }}{{ end }}{{ end }}"#;
    let permission = &report("config: ''", rules)["permissions"][0];
    assert_eq!((&permission["whenText"], &permission["exact"]), (&"always".into(), &true.into()));
}

#[test]
fn a_value_without_a_default_is_a_map_if_its_keys_are_tested() {
    let rules = r#"{{ range $key, $_ := .Values.teams }}{{ if hasSuffix "ha" $key }}RULE{{ end }}{{ end }}"#;
    let permission = &report("", rules)["permissions"][0];
    assert_eq!(permission["whenText"], r#"some item of teams (key ends with "ha")"#);
}

#[test]
fn no_test_is_named_after_a_made_up_key() {
    let rules = r#"{{ range $key, $part := (fromYaml .Values.config).parts }}
{{ if hasPrefix "a" $key }}{{ if not $part.off }}RULE{{ end }}{{ end }}{{ end }}"#;
    let report = report("config: ''", rules);
    assert!(!report.to_string().contains("index(index("), "{report}");
    assert_eq!(report["permissions"][0]["exact"], false);
}
