//! Workflow commands that GitHub Actions shows as annotations.

use permatrix_analysis::check::Severity;
use permatrix_explore::Location;

use super::paths::Paths;
use super::wording::{Findings, paragraph};
use crate::output::harmless;

pub fn annotations(report: &Findings, paths: &Paths) -> String {
    let findings = report.result.findings.iter().map(|finding| {
        let level = match finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "notice",
        };
        command(level, &paths.locate(&finding.place.location), finding.rule, &paragraph(finding))
    });
    let doubts = report.result.undecided.iter().map(|doubt| {
        let reason = std::slice::from_ref(&doubt.reason);
        command("warning", &paths.locate(&doubt.location), "undecided", reason)
    });
    let notes = report.result.notes.iter();
    let notes = notes.map(|note| format!("::notice::{}\n", harmless(note).replace('%', "%25")));
    findings.chain(doubts).chain(notes).chain([report.summary() + "\n"]).collect()
}

fn command(level: &str, at: &Location, title: &str, lines: &[String]) -> String {
    let data = |text: &String| harmless(text).replace('%', "%25");
    let file = data(&at.file).replace(':', "%3A").replace(',', "%2C");
    let line = if at.line > 0 { format!(",line={}", at.line) } else { String::new() };
    let message = lines.iter().map(data).collect::<Vec<_>>().join("%0A");
    format!("::{level} file={file}{line},title={title}::{message}\n")
}
