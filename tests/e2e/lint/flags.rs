//! What `lint` shares with `check`, and `--write-scenarios`.

use std::fs;
use std::process::Command;

use super::{chart, config_map, findings, report};
use crate::support::{TempChart, assert_contains, permatrix};

const FAULT: &str = "{{- if .Values.more }}\n  port: 80\n{{- end }}";

fn faulty() -> TempChart {
    chart("more: false", &config_map(FAULT))
}

#[test]
fn an_error_trips_the_gate_in_every_format() {
    let chart = faulty();
    for format in ["table", "markdown", "json", "yaml", "sarif", "github"] {
        let run = permatrix(&["lint", chart.path(), "--format", format]);
        assert_eq!(run.status, 1);
        assert_contains(&run.stdout, "more=true");
    }
    assert_contains(
        &permatrix(&["lint", chart.path(), "--format", "sarif"]).stdout,
        "permatrix-lint/",
    );
    assert_contains(&permatrix(&["lint", "--explain", "dead-value"]).success(), "near miss");
}

#[test]
fn passed_and_pinned_values_stay() {
    assert_eq!(findings(&faulty(), &["--set", "more=false"]), [""; 0]);
    assert_eq!(findings(&faulty(), &["--pin", "*"]), [""; 0]);
    assert_eq!(findings(&faulty(), &["--set", "more=true"]), ["error invalid-object always"]);
}

#[test]
fn comments_and_the_config_ignore_findings() {
    let template =
        config_map(&FAULT.replace("80", "80 # permatrix:ignore invalid-object it is patched"));
    let chart =
        chart("more: false\nold: 1 # permatrix:ignore dead-value for scripts\nolder: 1", &template);
    assert_eq!(findings(&chart, &[]), ["warning dead-value always"]);
    chart.write("permatrix.yaml", "version: 1\nignore: [{rule: dead-value, reason: Known.}]");
    assert_eq!(report(&chart, &[])["ignored"].as_array().unwrap().len(), 3);
}

#[test]
fn the_base_s_findings_are_left_out() {
    let chart = faulty();
    for args in ["init -q", "add .", "-c user.name=a -c user.email=a@example.com commit -qm a"] {
        assert!(
            Command::new("git")
                .current_dir(chart.path())
                .args(args.split(' '))
                .status()
                .unwrap()
                .success()
        );
    }
    chart.write("values.yaml", "unread: 1\nmore: false");
    assert_eq!(findings(&chart, &["--base", "HEAD"]), ["warning dead-value always"]);
}

#[test]
fn a_chart_that_never_renders_does_not_pass() {
    let refusing = chart("", "{{ fail \"never\" }}");
    assert_contains(&permatrix(&["lint", refusing.path()]).refusal(), "never");
    let unparsed = chart("", "\n{{ if }}");
    assert_contains(&permatrix(&["lint", unparsed.path()]).refusal(), "templates/all.yaml:2");
}

#[test]
fn scenarios_take_the_branches_that_the_present_files_miss() {
    let data = "{{- if .Values.a }}\n  a: x\n{{- end }}\n{{- if eq .Values.mode \"p\" }}\n  p: x\n\
        {{- else if eq .Values.mode \"q\" }}\n  q: x\n{{- end }}\n{{- range .Values.keys }}\n  {{ . }}: listed\n{{- end }}";
    let chart = chart("a: false\nmode: o\nkeys: []", &config_map(data));
    let own = chart.write("ci/permatrix-01-values.yaml", "a: true");
    let folder = format!("{}/ci", chart.path());
    let first = &report(&chart, &["--write-scenarios", &folder])["scenarios"];
    assert_eq!(
        first["written"],
        serde_json::json!(["permatrix-02-values.yaml", "permatrix-03-values.yaml"])
    );
    assert_eq!(first["missed"].as_array().unwrap().len(), 3);
    assert_eq!(fs::read_to_string(own).unwrap(), "a: true");
    let files = fs::read_dir(&folder).unwrap().map(|it| it.unwrap().path());
    let printed = String::from_iter(
        files.map(|it| permatrix(&["render", chart.path(), "-f", it.to_str().unwrap()]).success()),
    );
    ["a: x", "p: x", "q: x", ": listed"].iter().for_each(|it| assert_contains(&printed, it));
    assert_contains(
        &permatrix(&["lint", chart.path(), "--write-scenarios", &folder]).success(),
        "take all",
    );
}

#[test]
fn values_that_do_not_render_as_given_are_said() {
    let chart = chart("host: ''", &config_map("  a: {{ required \"give a host\" .Values.host }}"));
    assert_contains(&permatrix(&["lint", chart.path()]).success(), "the values as given");
}
