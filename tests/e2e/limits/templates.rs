use super::{ALL, assert_refused};
use crate::support::{TempChart, assert_contains, permatrix};

#[test]
fn recursion() {
    let calling = |call| format!(r#"{{{{ define "a" }}}}{call}{{{{ end }}}}{call}"#);
    assert_refused(ALL, "", &calling(r#"{{ include "a" . }}"#), "limit of 1001 levels");
    assert_refused(ALL, "", &calling(r#"{{ template "a" . }}"#), "limit of 6000 nested levels");
    let call = "{{ tpl .Values.s . }}";
    assert_refused(ALL, &format!("s: '{call}'"), call, "limit of 6000 nested levels");
}

#[test]
fn recursion_with_many_variables() {
    let variables = "{{ $a := 1 }}".repeat(2000);
    let call = r#"{{ template "a" }}"#;
    let template = [r#"{{ define "a" }}"#, call, &variables, "{{ end }}", call].concat();
    assert_refused(&["render"], "", &template, "limit of 2000000 variables");
}

#[test]
fn deep_nesting() {
    let nested = |open: &str, close: &str| open.repeat(5000) + &close.repeat(5000);
    for template in [
        format!("{{{{ {} }}}}", nested("(list ", ")")),
        nested("{{ if 1 }}", "{{ end }}"),
        nested("[", "]"),
        r#"{{ mustFromJson (repeat 5000 "[") }}"#.to_owned(),
    ] {
        assert_refused(ALL, "", &template, "limit of 500");
    }
    assert_refused(ALL, &format!("a: {}", nested("[", "]")), "", "limit of 500");
}

/// Helm runs all of these, so taking one for a failure of the chart would hide what follows it.
#[test]
fn a_limit_in_a_branch_is_no_failure_of_the_chart() {
    let nested = |open: &str, close: &str| format!("{}1{}", open.repeat(600), close.repeat(600));
    let groups = nested("(", ")");
    for (call, limit) in [
        (format!("tpl `{{{{ {groups} }}}}` ."), "limit of 500 levels"),
        (format!("regexMatch `{groups}` `1`"), "limit of 250 nested levels"),
        (format!("regexFind `{groups}` `1`"), "limit of 250 nested levels"),
        (r"regexMatch `\x{D800}?` ``".into(), "surrogate code point is not supported"),
        ("regexMatch `a(?i)*` ``".into(), "repeat directly after flags is not supported"),
        ("chunk -2 (list 1)".into(), "negative size of a chunk is not supported"),
        ("now.Round 1".into(), "this method is not supported"),
        ("(now.Sub now).Abs".into(), "this method is not supported"),
        ("(semver `1.0.0`).Value".into(), "this method is not supported"),
        (format!("fromToml `a = {}`", nested("[", "]")), "limit of 80 nested levels"),
        (format!("fromToml `{}b = 1`", "a.".repeat(100)), "limit of 80 nested levels"),
    ] {
        let template = format!("{{{{ if .Values.b }}}}{{{{ $_ := {call} }}}}{{{{ end }}}}");
        assert_refused(&["analyze", "check"], "b: false", &template, limit);
    }
}

#[test]
fn output_in_utf16_is_undecided() {
    let units = crate::list::ROLE.encode_utf16().map(|unit| format!(r"\x00\x{unit:02x}"));
    let text = String::from_iter(units);
    let template = format!(r#"{{{{ if .Values.b }}}}{{{{ "\xfe\xff{text}" }}}}{{{{ end }}}}"#);
    let chart = TempChart::new(&[("values.yaml", "b: false"), ("templates/t.yaml", &template)]);
    assert_contains(&permatrix(&["analyze", chart.path()]).stdout, "this YAML is in UTF-16");
    let list = permatrix(&["list", chart.path(), "--set", "b=true"]);
    assert_contains(&list.refusal(), "invalid UTF-16");
}

#[test]
fn deep_nesting_in_a_subchart_that_is_off() {
    let entry = "{name: db, version: 1.0.0, condition: db.enabled}";
    let chart = TempChart::new(&[
        ("Chart.yaml", &format!("{{name: a, version: 1.0.0, dependencies: [{entry}]}}")),
        ("values.yaml", "db: {enabled: false}"),
        ("charts/db/Chart.yaml", "{name: db, version: 1.0.0}"),
        ("charts/db/templates/t.yaml", &("{{ if 1 }}".repeat(600) + &"{{ end }}".repeat(600))),
    ]);
    permatrix(&["list", chart.path()]).success();
    assert_contains(&permatrix(&["analyze", chart.path()]).refusal(), "limit of 500 levels");
}

#[test]
fn huge_results() {
    for call in ["until 2000000000", "seq 2000000000"] {
        assert_refused(ALL, "", &format!("{{{{ {call} }}}}"), "limit of 2000000 items");
    }
    for call in ["repeat 2000000000 `x`", "indent 2000000000 `x`"] {
        assert_refused(ALL, "", &format!("{{{{ {call} }}}}"), "limit of 64 MiB");
    }
}

#[test]
fn endless_work() {
    let reading = "{{ $s := repeat 1000000 `x` }}{{ range 9999 }}{{ range 9999 }}\
                   {{ $_ := hasPrefix `y` $s }}{{ end }}{{ end }}";
    assert_refused(&["render"], "", reading, "limit of 10000000 steps");
    let copying = "{{ $l := until 100000 }}{{ range 9999 }}{{ $_ := append $l 1 }}{{ end }}";
    assert_refused(&["render"], "", copying, "limit of 256 MiB produced");
}

#[test]
fn output_size() {
    let repeated = |text, count| {
        format!(
            "{{{{ $s := repeat 10000 {text} }}}}{{{{ range {count} }}}}{{{{ $s }}}}{{{{ end }}}}"
        )
    };
    assert_refused(&["render"], "", "{{ range 500001 }}x{{ end }}", "limit of 500000 pieces");
    assert_refused(&["render"], "", &repeated("`x`", 7000), "limit of 64 MiB of output");
    assert_refused(ALL, "", &repeated(r#""\n""#, 101), "limit of 1000000 lines of output");
}

#[test]
fn a_map_that_contains_itself() {
    for use_of_it in
        ["$m", "toYaml $m", "deepCopy $m", "dict $m 1", "merge (dict `m` $m) $m | toJson"]
    {
        let template =
            format!("{{{{ $m := dict }}}}{{{{ $_ := set $m `m` $m }}}}{{{{ {use_of_it} }}}}");
        assert_refused(ALL, "", &template, "contains itself");
    }
}

#[test]
fn a_value_that_doubles() {
    let template = "{{ $l := list (repeat 1000000 `x`) }}{{ $k := list (first $l) }}\
        {{ range 100 }}{{ $l = list $l $l }}{{ $k = list $k $k }}{{ end }}{{ $l }}";
    assert_refused(ALL, "", template, "limit of 64 MiB");
}

#[test]
fn alias_expansion() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9));
    let values: String =
        ["a0: &a0 [x]\n".to_owned()].into_iter().chain((1..20).map(level)).collect();
    assert_refused(&["render"], &values, "", "limit of 2000000 nodes");
}
