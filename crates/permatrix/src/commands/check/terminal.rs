//! Faults with their excerpts, and then a table of the risks.

use permatrix_analysis::check::{Excerpt, Finding, Severity};

use super::wording::{Findings, condition, level};
use crate::output::{Terminal, Tone, briefly};

/// One cause can show on dozens of lines. JSON has them all.
const MAX_RELATED: usize = 4;
const ABRIDGED: &str =
    "An abridged condition holds in other cases (…) too. --format json has all of it.";

pub fn write(report: &Findings, terminal: &mut Terminal) {
    for finding in report.faults() {
        fault(finding, terminal);
        terminal.gap();
    }
    if report.risks().next().is_some() {
        terminal.line(Tone::Strong.on("Risks"));
        let rows = report.risks().map(|finding| {
            vec![
                tone(finding.severity).on(level(finding)),
                Tone::Plain.on(finding.rule),
                Tone::Plain.on(&finding.message),
                Tone::Plain.on(brief_condition(finding)),
                Tone::Faint.on(finding.place.location.to_string()),
            ]
        });
        terminal.wide_table(&["level", "risk", "what", "when", "source"], rows.collect());
        terminal.gap();
    }
    for doubt in &report.result.undecided {
        terminal.line(Tone::Plain.on(format!("undecided: {}: {}", doubt.location, doubt.reason)));
    }
    report.result.notes.iter().for_each(|note| terminal.line(Tone::Plain.on(note)));
    if report.result.findings.iter().any(|finding| briefly(&finding.when_text).1) {
        terminal.line(Tone::Plain.on(ABRIDGED));
    }
    terminal.line(Tone::Plain.on(report.summary()));
}

fn brief_condition(finding: &Finding) -> String {
    let (text, is_abridged) = briefly(&finding.when_text);
    let when_text = if is_abridged { text + " (abridged)" } else { text };
    condition(&Finding { when_text, ..finding.clone() })
}

fn tone(severity: Severity) -> Tone {
    match severity {
        Severity::Error => Tone::Bad,
        Severity::Warning => Tone::Strong,
        Severity::Note => Tone::Plain,
    }
}

fn fault(finding: &Finding, terminal: &mut Terminal) {
    let Finding { severity, rule, message, related, .. } = finding;
    terminal.line(tone(*severity).on(format!("{severity}[{rule}]: {message}")));
    let row = |name: &'static str, text: &str| (name, Tone::Plain.on(text));
    let excerpt = |name: &'static str, place: &Excerpt| {
        let heading = format!("{}  {}", place.location, place.label);
        let line = place.excerpt.trim().replace('\t', " ");
        let quoted = (!line.is_empty()).then(|| row("", &format!("| {line}")));
        [row(name, &heading)].into_iter().chain(quoted)
    };
    let mut rows = Vec::from_iter(excerpt("at", &finding.place));
    rows.extend(related.iter().take(MAX_RELATED).flat_map(|place| excerpt("see", place)));
    if related.len() > MAX_RELATED {
        rows.push(row("see", &format!("{} more", related.len() - MAX_RELATED)));
    }
    rows.push(row("when", &brief_condition(finding)));
    if !finding.witness.is_empty() {
        rows.push(("reproduce", Tone::Plain.on("").with_command(&finding.witness)));
    }
    rows.push(row("fix", &finding.fix));
    rows.extend(finding.diff.iter().flat_map(|diff| diff.lines()).map(|line| {
        let tone = match line.as_bytes().first() {
            Some(b'-') => Tone::Bad,
            Some(b'+') => Tone::Good,
            _ => Tone::Plain,
        };
        ("", tone.on(format!("| {line}")))
    }));
    terminal.fields(rows);
}
