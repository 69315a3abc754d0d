//! Reports fit their width, and long conditions are abridged only where the whole is at hand.

use crate::analyze::{chart, guarded, rule};
use crate::support::{Run, TempChart, assert_contains, command, permatrix};

fn switch(number: usize) -> String {
    format!("theRatherLongNameOfSwitchNumber{number}")
}

/// A chart that reads secrets if `joint` holds of ten switches, of which those in `on` are by default.
fn switches(joint: &str, on: &[usize]) -> TempChart {
    let values: String =
        (0..10).map(|it| format!("{}: {}\n", switch(it), on.contains(&it))).collect();
    let test: String = (0..10).map(|it| format!(" .Values.{}", switch(it))).collect();
    chart(&values, "app", &guarded(&format!("{joint}{test}"), &rule("get", "secrets")))
}

#[test]
fn every_report_fits_a_pipe_and_a_terminal() {
    let (old, new) = (chart("", "app", ""), switches("and", &[]));
    let (old, new) = (old.path(), new.path());
    let calls: [&[&str]; 6] = [
        &["analyze", new],
        &["analyze", new, "--by", "value"],
        &["why", new, "get", "secrets"],
        &["check", new],
        &["diff", old, new],
        &["diff", old, new, "--show-manifests"],
    ];
    for (columns, width) in [("", 160), ("70", 70)] {
        for call in calls {
            let report = Run::of(command(call).env("COLUMNS", columns)).stdout;
            assert!(!report.is_empty());
            assert!(report.lines().all(|line| line.chars().count() <= width), "{report}");
        }
    }
}

#[test]
fn flags_are_broken_with_backslashes() {
    let chart = switches("and", &[]);
    let report = permatrix(&["why", chart.path(), "get", "secrets"]).success();
    let joined = report
        .replace("\\\n", "")
        .split(' ')
        .filter(|it| !it.is_empty())
        .collect::<Vec<_>>()
        .join(" ");
    let flags: Vec<String> = (0..10).map(|it| format!("--set {}=true", switch(it))).collect();
    assert_contains(&joined, &flags.join(" "));
}

#[test]
fn a_long_condition_is_abridged_and_why_has_the_whole() {
    let chart = switches("or", &[9]);
    let run = |args: &[&str]| permatrix(&[&args[..1], &[chart.path()], &args[1..]].concat()).stdout;
    let has_all = |report: &str| (0..10).all(|it| report.contains(&switch(it)));
    for args in [&["analyze"][..], &["check"], &["docs", "--file", "-"]] {
        let report = run(args);
        assert!(!has_all(&report) && report.contains('…'), "{report}");
        assert_contains(&report, "An abridged condition holds in other cases");
    }
    // The case that makes it a default comes first.
    assert_contains(&run(&["analyze"]), &format!("when {} or ", switch(9)));
    for args in
        [&["why", "get", "secrets"][..], &["analyze", "--all"], &["analyze", "--format", "json"]]
    {
        assert!(has_all(&run(args)));
    }
}

#[test]
fn a_contract_is_never_abridged() {
    let chart = switches("or", &[9]);
    chart.write("templates/pod.yaml", "apiVersion: v1\nkind: Pod\nmetadata: {name: a, namespace: apps}\nspec: {serviceAccountName: app}\n");
    let contract = permatrix(&["init", chart.path(), "--config", "-"]).success();
    assert!((0..10).all(|it| contract.contains(&switch(it))), "{contract}");
}
