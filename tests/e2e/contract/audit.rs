//! janitor.log was written by a real API server: see scripts/audit-log.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};

use super::{check_with, diffs, findings, report};
use crate::support::{Run, TempChart, assert_contains, permatrix};

const JANITOR: &str = "charts-testdata/janitor";
const LOG: &str = include_str!("janitor.log");
const RELEASE: [&str; 4] = ["--release", "prod", "-n", "ops"];

fn audited(log: &str) -> Run {
    check_with(JANITOR, "--audit-log", log, &RELEASE)
}

#[test]
fn it_reports_what_was_denied_unused_or_wider_than_its_use() {
    let short = |finding: &String| {
        finding.replace("ServiceAccount ops/prod-janitor ", "").replace(" []", "")
    };
    let mut found: Vec<String> = findings(&audited(LOG)).iter().map(short).collect();
    found.sort();
    let expected = [
        "note: may use every name, and used only create, patch on configmaps named report",
        "note: may use every name, and used only get on secrets named registry",
        "note: may use every name, and used only patch on limitranges named report",
        "note: used get on secrets only in namespace ops",
        "note: used impersonate on serviceaccounts named default only in namespace ops",
        "note: used patch on limitranges only in namespace ops",
        "warning: has a wildcard, and used only list, create on deployments.apps",
        "warning: never used delete on pods",
        "warning: never used get, list on jobs.batch",
        "warning: was denied create on limitranges named report in ops",
        "warning: was denied create on serviceaccounts in ops",
        "warning: was denied impersonate on users named someone",
        "warning: was denied list on nodes",
    ];
    assert_eq!(found, expected);
}

#[test]
fn it_shows_replacements_and_says_what_it_cannot_know() {
    let run = audited(LOG);
    assert_contains(&diffs(&run).concat(), "-  verbs: [\"*\"]\n+  verbs: [list, create]\n");
    assert_contains(&run.stdout, "The chart grants it when nodes.read.");
    let notes = report(&run)["notes"].to_string();
    let first: serde_json::Value = serde_json::from_str(LOG.lines().next().unwrap()).unwrap();
    let start = &first["requestReceivedTimestamp"].as_str().unwrap()[..19];
    assert_contains(&notes, &format!("{} events from {start}Z to ", LOG.lines().count()));
    for part in
        ["not proof of unneeded", "daemonsets.apps/finalizers", "bind, escalate", "use on security"]
    {
        assert_contains(&notes, part);
    }
}

#[test]
fn several_files_in_any_form_add_up() {
    let folder = TempChart::new(&[]);
    let lines: Vec<&str> = LOG.lines().collect();
    let windows = folder.write("1.log", &format!("\u{feff}{}\r\n\r\n", lines[..3].join("\r\n")));
    let list = folder.write(
        "2.log",
        &format!(r#"{{"kind": "EventList", "items": [{}]}}"#, lines[3..6].join(",")),
    );
    let packed = folder.write("3.log", "");
    let mut file = std::fs::File::create(&packed).unwrap();
    for line in &lines[6..] {
        writeln!(GzEncoder::new(&mut file, Compression::fast()), "{line}").unwrap();
    }
    let args = ["check", JANITOR, "--format", "json", "--audit-log", &packed, &list, &windows];
    assert_eq!(permatrix(&[&args[..], &RELEASE].concat()).stdout, audited(LOG).stdout);
}

#[test]
fn a_last_line_that_is_still_being_written_is_left_out() {
    let run = audited(&format!("{LOG}{}", &LOG[..40]));
    assert_eq!(findings(&run), findings(&audited(LOG)));
    assert_contains(&run.stdout, "is cut off");
}

#[test]
fn what_is_no_log_of_this_release_is_refused() {
    assert_contains(&audited(&format!("\nnot json\n{LOG}")).refusal(), "given.yaml:2: ");
    assert_contains(
        &audited("{\"level\": \"info\"}\n").refusal(),
        "given.yaml:1: not a Kubernetes audit event",
    );
    let other_release = check_with(JANITOR, "--audit-log", LOG, &[]).refusal();
    assert_contains(&other_release, "service accounts in the log: ops/prod-janitor");
}

#[test]
fn markdown_has_the_replacement_as_a_diff() {
    let log = "tests/e2e/contract/janitor.log";
    let args = ["check", JANITOR, "--format", "markdown", "--audit-log", log];
    let markdown = permatrix(&[&args[..], &RELEASE].concat()).success();
    assert_contains(&markdown, "\n```diff\n-- apiGroups: [batch]\n-  resources: [jobs]\n");
    assert_contains(&markdown, "Unused is not proof of unneeded");
}
