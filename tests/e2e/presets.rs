//! The flags that `permatrix.yaml` holds.

use crate::diff::{bound, guarded, rule};
use crate::support::{TempChart, assert_contains, permatrix};

fn chart(rules: &str, config: &str) -> TempChart {
    let rbac = bound("'{{ .Release.Name }}'", &(rule("pods", "get") + rules));
    TempChart::new(&[
        ("values.yaml", "wide: false"),
        ("ci/wide.yaml", "wide: true"),
        ("ci/narrow.yaml", "wide: false"),
        ("templates/rbac.yaml", &rbac.replace("apps", "{{ .Release.Namespace }}")),
        ("permatrix.yaml", &format!("version: 1\n{config}")),
    ])
}

fn secrets() -> String {
    guarded(".Values.wide", &rule("secrets", "get"))
}

#[test]
fn they_apply_with_a_note_and_the_command_line_wins() {
    let chart = chart(&secrets(), "values: [ci/wide.yaml]\nrelease: shop\nnamespace: ops");
    let list = |flags: &[&str]| permatrix(&[&["list", chart.path()], flags].concat());
    assert_contains(&list(&[]).stderr, "--release shop -n ops");
    let report = list(&[]).success();
    assert_contains(&report, "ops/shop");
    assert_contains(&report, "secrets");
    for flags in [&["--set", "wide=false", "-n", "default"][..], &["--no-config"]] {
        let report = list(flags).success();
        assert!(report.contains("default/") && !report.contains("secrets"), "{report}");
    }
}

#[test]
fn pin_and_vary_mean_what_their_flags_do() {
    let shows_secrets = |config| {
        permatrix(&["analyze", chart(&secrets(), config).path()]).success().contains("secrets")
    };
    assert!(shows_secrets(""));
    assert!(!shows_secrets("pin: [wide]"));
    assert!(!shows_secrets("values: [ci/narrow.yaml]"));
    assert!(shows_secrets("values: [ci/narrow.yaml]\nvary: [wide]"));
}

#[test]
fn a_values_file_must_exist_and_lie_within_the_chart() {
    let refusal = |config: &str| permatrix(&["list", chart("", config).path()]).refusal();
    assert_contains(&refusal("values: [none.yaml]"), "none.yaml is no file");
    let outside = TempChart::new(&[]);
    let config = format!("values: ['{}']", outside.write("secret.yaml", "a: 1"));
    assert_contains(&refusal(&config), "is not a file of the chart");
}

#[test]
fn a_change_cannot_hide_its_own_gain() {
    let old = chart("", "");
    for (config, warning) in
        [("pin: [wide]", "now pins wide"), ("values: [ci/narrow.yaml]", "now passes")]
    {
        let new = chart(&secrets(), config);
        let run = permatrix(&["diff", old.path(), new.path(), "--fail-on", "gained"]);
        assert_contains(&run.stdout, warning);
        assert_eq!(run.status, 1, "{config}");
    }
    let [old, new] = ["", &secrets()].map(|rules| chart(rules, "pin: [wide]"));
    permatrix(&["diff", old.path(), new.path(), "--fail-on", "gained"]).success();
}

#[test]
fn nor_can_it_by_changing_a_values_file_or_naming_the_release() {
    let gains = |old: &TempChart, new: &TempChart| {
        permatrix(&["diff", old.path(), new.path(), "--fail-on", "gained"]).status == 1
    };
    let [old, new] = ["", &secrets()].map(|rules| chart(rules, "values: [ci/narrow.yaml]"));
    assert!(!gains(&old, &new));
    old.write("ci/narrow.yaml", "other: 1");
    assert!(gains(&old, &new));
    for (config, test) in [("namespace: a", "Namespace"), ("release: a", "Name")] {
        let rules = guarded(&format!("eq .Release.{test} `b`"), &rule("secrets", "get"));
        assert!(gains(&chart("", ""), &chart(&rules, config)), "{config}");
    }
}

#[test]
fn nor_by_reordering_the_files_nor_where_only_their_values_show_the_gain() {
    let status = |old: &TempChart, new: &TempChart| {
        permatrix(&["diff", old.path(), new.path(), "--fail-on", "gained"]).status
    };
    let old = chart("", "values: [ci/narrow.yaml, ci/wide.yaml]");
    assert_eq!(status(&old, &chart(&secrets(), "values: [ci/wide.yaml, ci/narrow.yaml]")), 1);
    let count = "{{- $n := 0 }}{{ range .Values.zones }}{{ $n = add1 $n }}{{ end }}\n";
    let new = chart(
        &(count.to_owned() + &guarded("gt $n 3", &rule("secrets", "get"))),
        "values: [ci/wide.yaml]",
    );
    new.write("ci/wide.yaml", "zones: [a, b, c, d]");
    assert_eq!(status(&chart("", "values: [ci/wide.yaml]"), &new), 1);
}
