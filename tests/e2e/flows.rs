//! Values that reach a permission through a parsed text, a merge, `tpl` or an alias.

use serde_json::{Value as Json, json};

use crate::diff::{bound, guarded, rule};
use crate::support::{TempChart, assert_contains, permatrix};

const RBAC: &str = "templates/rbac.yaml";
const MERGED: &str = "mergeOverwrite (deepCopy .Values.a) (deepCopy .Values.b)";

fn chart(values: &str, rules: &str) -> TempChart {
    TempChart::new(&[("values.yaml", values), (RBAC, &bound("app", rules))])
}

fn report(chart: &TempChart) -> Json {
    let output = permatrix(&["analyze", chart.path(), "--format", "json"]).success();
    serde_json::from_str(&output).unwrap()
}

/// The fixed names of these charts always make for one note.
fn rules_that_fire(chart: &TempChart) -> Vec<Json> {
    let findings = crate::check::report(chart, &[])["findings"].take();
    findings.as_array().unwrap().iter().map(|it| it["rule"].clone()).collect()
}

/// Of the one permission, which must be exact.
fn condition(chart: &TempChart) -> String {
    let report = report(chart);
    assert_eq!(report["undecided"], json!([]));
    assert_eq!(report["permissions"][0]["exact"], true);
    report["permissions"][0]["whenText"].as_str().unwrap().to_owned()
}

fn search(collection: &str, test: &str) -> TempChart {
    let search = format!(
        "{{{{- $found := false }}}}{{{{ range $key, $item := {collection} }}}}\
         {{{{ if {test} }}}}{{{{ $found = true }}}}{{{{ end }}}}{{{{ end }}}}\n"
    );
    chart("text: ''", &(search + &guarded("$found", &rule("secrets", "get"))))
}

#[test]
fn a_search_through_a_computed_collection_is_a_named_test() {
    let parsed = "(fromYaml .Values.text).parts";
    for (collection, test, words, passing, failing) in [
        (
            parsed,
            "and (hasPrefix `k8s` $key) (or (empty $item) (not $item.skip))",
            r#"(key starts with "k8s" and (not item or not index(item, "skip")))"#,
            "parts: {a: 1, k8s/x: {b: 2}}",
            "parts: {a: 1, k8s: {skip: true}}",
        ),
        (
            parsed,
            "not (or (ne .kind `a`) .off)",
            r#"(index(item, "kind") == "a" and not index(item, "off"))"#,
            "parts: [{kind: b}, {kind: a}]",
            "parts: [{kind: b}, {kind: a, 'off': 1}]",
        ),
        ("splitList `;` .Values.text", "eq (trim .) `x`", r#"(trim(item) == "x")"#, "a; x", "xx;a"),
    ] {
        let chart = search(collection, test);
        let when = condition(&chart);
        assert_contains(&when, words);
        let why = permatrix(&["why", chart.path(), "get", "secrets", "--format", "json"]);
        let why: Json = serde_json::from_str(&why.success()).unwrap();
        assert_eq!(why["turnOn"]["result"], "replayed", "{test}");
        // The contract forbids the permission where the printed condition holds.
        let forbid =
            json!([{"apiGroups": [""], "resources": ["secrets"], "verbs": ["get"], "when": when}]);
        chart.write("permatrix.yaml", &json!({"version": 1, "forbid": forbid}).to_string());
        for (text, is_granted) in [(passing, true), (failing, false)] {
            let value = format!("text={text}");
            let run = |command| permatrix(&[command, chart.path(), "--set-literal", &value]).stdout;
            assert_eq!(run("list").contains("secrets"), is_granted, "{text}");
            assert_eq!(run("check").contains("forbidden-permission"), is_granted, "{text}");
        }
        chart.write("permatrix.yaml", &json!({"version": 1, "require": forbid}).to_string());
        permatrix(&["check", chart.path()]).success();
    }
}

#[test]
fn a_loop_whose_last_item_decides_is_no_search() {
    let chart =
        search("(fromYaml .Values.text).parts", "eq $key `a` }}{{ $found = false }}{{ else");
    assert_ne!(report(&chart)["undecided"], json!([]));
}

#[test]
fn the_keys_of_merged_maps_are_tested_in_each() {
    let rules = guarded("eq $key `vault`", &rule("secrets", "get"));
    let chart = chart(
        "a: {}\nb: {}",
        &format!("{{{{- range $key, $_ := {MERGED} }}}}\n{rules}{{{{- end }}}}"),
    );
    assert_eq!(
        condition(&chart),
        r#"some item of a (key == "vault") or some item of b (key == "vault")"#
    );
}

#[test]
fn tests_that_only_shape_an_open_input_leave_nothing_undecided() {
    let rules = |more: &str| {
        format!(
            "{{{{- $groups := dict }}}}{{{{ range $key, $_ := {MERGED} }}}}{{{{ $parts := splitList `.` $key }}}}\
             {{{{ $group := `` }}}}{{{{ if gt (len $parts) 1 }}}}{{{{ $group = join `.` (rest $parts) }}}}{more}{{{{ end }}}}\
             {{{{ $_ := set $groups $group (append (index $groups $group | default list) (first $parts)) }}}}{{{{ end }}}}
{{{{- range $group, $resources := $groups }}}}
- apiGroups: ['{{{{ $group }}}}']
  verbs: [get]
  resources:{{{{ range $resources }}}}
  - {{{{ . }}}}{{{{ end }}}}
{{{{- end }}}}"
        )
    };
    let open = report(&chart("a: {}\nb: {}", &rules("")));
    let paths = Vec::from_iter(open["openInputs"].as_array().unwrap().iter().map(|it| &it["path"]));
    assert_eq!(paths, [&json!(["a"]), &json!(["b"])]);
    assert_eq!(open["undecided"], json!([]));
    let with_own = chart("a: {}\nb: {}", &rules("{{ $_ := set $groups `own` (list `secrets`) }}"));
    assert_ne!(report(&with_own)["undecided"], json!([]));
}

#[test]
fn a_text_that_changes_values_under_tpl_is_followed() {
    let text = "{{ if .Values.vault }}{{ $_ := set .Values.state `on` true }}{{ end }}";
    let values = format!("vault: false\nstate: {{}}\ntext: '{text}'");
    for source in [".Values.text".to_owned(), format!("{text:?}")] {
        for (file, call) in [
            ("templates/z.yaml", "{{ $_ := include `text` . }}"),
            ("templates/z.yaml", "sum: {{ include `text` . | sha256sum }}"),
            (RBAC, "# {{ include `text` . | sha256sum }}\n"),
        ] {
            let rules = guarded(".Values.state.on", &rule("secrets", "get"));
            let chart = chart(&values, &rules);
            let helper = format!("{{{{ define `text` }}}}{{{{ tpl {source} . }}}}{{{{ end }}}}");
            chart.write("templates/_text.tpl", &helper);
            let rest = if file == RBAC { bound("app", &rules) } else { String::new() };
            chart.write(file, &format!("{call}{rest}"));
            assert_contains(&condition(&chart), "vault");
        }
    }
}

#[test]
fn rules_can_come_from_an_anchor_beneath_data() {
    let helper = format!(
        "{{{{ define `rules` }}}}{}{{{{ end }}}}",
        guarded(".Values.a", &rule("secrets", "get"))
    );
    let role = "apiVersion: rbac.authorization.k8s.io/v1\nkind: Role\nmetadata: {name: app}
data: &all\n{{- include `rules` . | nindent 2 }}\nrules: *all";
    let chart = TempChart::new(&[
        ("values.yaml", "a: false"),
        ("templates/_rules.tpl", &helper),
        (RBAC, role),
    ]);
    assert_eq!(condition(&chart), "a");
}

#[test]
fn the_printed_root_with_too_many_variants_has_a_stand_in_unless_it_could_end_its_line() {
    let tests: String =
        (0..12).map(|n| format!("{{{{ if .Values.m.t{n} }}}}{{{{ end }}}}")).collect();
    let role = format!(
        "{tests}apiVersion: rbac.authorization.k8s.io/v1\nkind: Role\nmetadata:\n  name: {{{{ . }}}}\nrules:\n{}",
        rule("pods", "get")
    );
    let toggles: String = (0..12).map(|n| format!("  t{n}: false\n")).collect();
    for (text, is_decided) in [("a", true), (r#""a\n#""#, false)] {
        let values = format!("m:\n{toggles}  text: {text}");
        let report = report(&TempChart::new(&[("values.yaml", &values), (RBAC, &role)]));
        assert_eq!(report["undecided"] == json!([]), is_decided, "{report}");
    }
}

#[test]
fn a_collection_that_was_changed_is_not_searched_by_its_expression() {
    let chart = search("$parsed", "$item.on");
    let change = "{{- $parsed := fromYaml .Values.text }}{{ $_ := set $parsed.a `on` true }}";
    let rbac = std::fs::read_to_string(format!("{}/{RBAC}", chart.path())).unwrap();
    chart.write(RBAC, &format!("{change}{rbac}"));
    chart.write("values.yaml", "text: 'a: {b: 1}'");
    assert_eq!(report(&chart)["permissions"][0]["byDefault"], true);
}

#[test]
fn the_values_of_merged_maps_may_override_each_other() {
    let rules = guarded("$item", &rule("secrets", "get"));
    let chart = chart(
        "a: {}\nb: {}",
        &format!("{{{{- range $item := {MERGED} }}}}\n{rules}{{{{- end }}}}"),
    );
    assert_eq!(report(&chart)["permissions"][0]["exact"], false);
}

#[test]
fn a_verb_under_an_undecided_test_stays_although_users_give_the_resource() {
    let rules = "{{- $n := 0 }}{{ range .Values.extra }}{{ $n = add $n (len .) }}
- {apiGroups: [''], resources: [{{ . }}], verbs: [get{{ if gt $n 300 }}, delete{{ end }}]}{{ end }}";
    assert_contains(&report(&chart("extra: []", rules))["permissions"].to_string(), "delete");
}

#[test]
fn an_open_input_that_follows_another_in_one_list_is_listed_too() {
    let optional = |name| {
        format!("{{{{- with .Values.{name} }}}}{{{{ toYaml . | nindent 0 }}}}{{{{ end }}}}\n")
    };
    let filled = "a: [{apiGroups: [''], resources: [pods], verbs: [get]}]\nb: []";
    for values in ["a: []\nb: []", filled] {
        let report = report(&chart(values, &(optional("a") + &optional("b"))));
        assert_eq!(open_paths(&report), json!([["a"], ["b"]]), "{values}");
    }
}

fn open_paths(report: &Json) -> Json {
    report["openInputs"].as_array().unwrap().iter().map(|it| it["path"].clone()).collect()
}

#[test]
fn each_value_in_one_word_of_a_rule_is_an_open_input() {
    let rules =
        "- {apiGroups: [''], verbs: [create], resources: ['{{ .Values.a }}/{{ .Values.b }}']}";
    assert_eq!(open_paths(&report(&chart("a: pods\nb: log", rules))), json!([["a"], ["b"]]));
}

#[test]
fn a_value_that_is_printed_as_yaml_is_an_open_input_whatever_its_name() {
    let rule = "- apiGroups: ['']\n  resources: [pods]\n  verbs:\n  - get\n";
    for printed in [
        "{{ .Values.more }}",
        "{{ .Values.more | indent 2 }}",
        "{{- .Values.more | nindent 0 }}",
        "{{- tpl .Values.more $ | nindent 0 }}",
        "{{- with .Values.more }}{{ tpl . $ | nindent 0 }}{{ end }}",
        "{{- with .Values.more }}{{ . | nindent 2 }}{{ end }}",
    ] {
        let chart = chart("more: ''", &format!("{rule}{printed}"));
        assert_eq!(open_paths(&report(&chart)), json!([["more"]]), "{printed}");
        assert_eq!(rules_that_fire(&chart), ["release-collision"]);
    }
}

#[test]
fn a_map_that_is_printed_beside_the_rules_is_an_open_input() {
    let rules = "{{- with .Values.more }}{{ toYaml . | nindent 0 }}{{ end }}";
    assert_eq!(open_paths(&report(&chart("more: {}", rules))), json!([["more"]]));
}

#[test]
fn texts_in_a_list_and_on_a_later_line_of_a_word_are_open_inputs() {
    let rule = "- apiGroups: ['']\n  verbs: [get]\n  resources:\n  - pods\n";
    for (values, printed) in [
        ("more: []", "{{- range .Values.more }}\n{{ tpl . $ }}\n{{- end }}"),
        ("more: {}", "{{- range .Values.more }}\n{{ . }}\n{{- end }}"),
        ("more: nodes", "  - >-\n    {{ .Values.more }}"),
    ] {
        let chart = chart(values, &format!("{rule}{printed}"));
        assert_eq!(open_paths(&report(&chart)), json!([["more"]]), "{printed}");
        assert_eq!(rules_that_fire(&chart), ["release-collision"]);
    }
}

#[test]
fn a_text_among_selectors_is_open_and_one_among_labels_is_not() {
    let role = "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata:\n  name: all\n  labels:\n    a: b\n{{ .Values.labels | indent 4 }}\naggregationRule:\n  clusterRoleSelectors:\n  - matchLabels: {c: d}\n{{ .Values.more | indent 2 }}\n";
    let chart = TempChart::new(&[("values.yaml", "labels: ''\nmore: ''"), (RBAC, role)]);
    let report = report(&chart);
    assert_eq!((open_paths(&report), &report["permissions"]), (json!([["more"]]), &json!([])));
    assert!(!permatrix(&["check", chart.path()]).stdout.contains("render-failure"));
}
