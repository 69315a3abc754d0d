//! `check --base` trips for the errors that a change brings, and for no other.

use std::process::Command;
use std::{env, fs};

use crate::check_errors::{account, pod, role};
use crate::support::{Run, TempChart, assert_contains, command};

const TEMPLATE: &str = "templates/all.yaml";

fn committed(files: &[(&str, &str)]) -> TempChart {
    let chart = TempChart::new(files);
    let author = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
    for args in [&["init", "-q"][..], &["add", "."], &["commit", "-qm", "Add a chart"]] {
        let status = Command::new("git").args(author).args(args).current_dir(chart.path()).status();
        assert!(status.unwrap().success());
    }
    chart
}

fn checked(chart: &TempChart, flags: &[&str]) -> Run {
    let mut check = command(&[&["check", chart.path(), "--base", "HEAD"], flags].concat());
    Run::of(check.env("PATH", env::var_os("PATH").unwrap()))
}

fn trips(chart: &TempChart) -> bool {
    let run = checked(chart, &[]);
    assert!(run.status < 2, "{}", run.stderr);
    run.status == 1
}

#[test]
fn an_error_stays_old_when_its_line_is_rewritten_or_its_file_renamed() {
    let chart = committed(&[(TEMPLATE, &role("name: a", "secret"))]);
    chart.write(TEMPLATE, &role("name: a", "secret, pods"));
    assert!(!trips(&chart));
    chart.write(TEMPLATE, &role("name: a", "pod"));
    assert!(trips(&chart));

    fs::remove_file(format!("{}/{TEMPLATE}", chart.path())).unwrap();
    chart.write("templates/role.yaml", &role("name: a", "secret"));
    assert!(!trips(&chart));
    chart.write(TEMPLATE, &role("name: b", "secret"));
    assert!(trips(&chart));
}

#[test]
fn an_error_stays_old_when_its_witness_or_the_charts_version_changes() {
    let template = |test: &str| {
        let name = "app-{{ .Chart.Version }}";
        let account = account(name, "apps");
        format!("{{{{- if {test} }}}}\n{account}{{{{- end }}}}\n{}", pod(name, "apps"))
    };
    let values = ("values.yaml", "web: true\njobs: true");
    let chart = committed(&[values, (TEMPLATE, &template(".Values.web"))]);
    chart.write(TEMPLATE, &template("or .Values.web .Values.jobs"));
    chart.write("Chart.yaml", "apiVersion: v2\nname: demo\nversion: 0.2.0\n");
    assert!(!trips(&chart));
}

#[test]
fn mending_a_part_of_a_fault_brings_none() {
    let trips = |chart| checked(chart, &["--fail-on", "warning"]).status == 1;
    let either = |resources| {
        let kind = "kind: {{ ternary \"Role\" \"ClusterRole\" .Values.namespaced }}";
        role("name: a", resources).replace("kind: Role", kind)
    };
    let chart = committed(&[
        ("values.yaml", "namespaced: false"),
        (TEMPLATE, &either("nodes, namespaces")),
    ]);
    chart.write(TEMPLATE, &either("nodes"));
    assert!(!trips(&chart));
    chart.write(TEMPLATE, &either("nodes, namespaces, persistentvolumes"));
    assert!(trips(&chart));
}

#[test]
fn a_pin_that_the_change_adds_gets_a_warning() {
    let chart = committed(&[("values.yaml", "a: false"), (TEMPLATE, &role("name: a", "pods"))]);
    chart.write("permatrix.yaml", "version: 1\npin: [a]");
    assert_contains(&checked(&chart, &[]).stderr, "permatrix.yaml now pins a");
}
