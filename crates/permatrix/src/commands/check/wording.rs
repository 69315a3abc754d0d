//! The words that all formats share.

use permatrix_analysis::check::{CheckResult, Finding, Severity, Tally};
use permatrix_explore::Condition;

use crate::output::{counted, shell_line};
use crate::repository::Survey;

#[derive(Default)]
pub struct Findings {
    pub result: CheckResult,
    /// How many findings were left out because the base revision has them too.
    pub known: Option<usize>,
    pub tally: Tally,
    pub policy_changes: Vec<String>,
    /// For a repository.
    pub survey: Option<Survey>,
    /// Those that one shard does not need. Another may.
    pub unused_exceptions: Option<Vec<Finding>>,
    pub is_lint: bool,
    /// For `lint --write-scenarios`.
    pub scenarios: Option<serde_json::Value>,
}

impl Findings {
    /// Puts the findings in order, and the changes to the policy among the notes.
    pub fn with(self, mut result: CheckResult) -> Findings {
        result.notes.splice(..0, self.policy_changes.iter().cloned());
        Findings { result: CheckResult::joined([result]), ..self }
    }

    pub fn faults(&self) -> impl Iterator<Item = &Finding> {
        self.result.findings.iter().filter(|finding| finding.risk.is_none())
    }

    pub fn risks(&self) -> impl Iterator<Item = &Finding> {
        self.result.findings.iter().filter(|finding| finding.risk.is_some())
    }

    pub fn summary(&self) -> String {
        let faults = [Severity::Error, Severity::Warning, Severity::Note].map(|severity| {
            let count = self.faults().filter(|finding| finding.severity == severity).count();
            (count, counted(count, &severity.to_string()))
        });
        let (risks, ignored) = (self.risks().count(), self.result.ignored.len());
        let (known, undecided) = (self.known.unwrap_or(0), self.result.undecided.len());
        let others = [
            (risks, counted(risks, "risk")),
            (ignored, format!("{ignored} ignored")),
            (known, format!("{known} already in the base")),
            (undecided, format!("{} undecided", counted(undecided, "line"))),
        ];
        let nothing = if self.known.is_some() { "No new findings" } else { "No findings" };
        let nothing = self.result.findings.is_empty().then(|| nothing.to_owned());
        let counts = faults.into_iter().chain(others).filter(|(count, _)| *count > 0);
        let parts: Vec<String> = nothing.into_iter().chain(counts.map(|(_, text)| text)).collect();
        let checked = self
            .survey
            .iter()
            .map(|it| format!(" {}", it.sentence("Checked", |it| !it.is_manifests())));
        parts.join(", ") + "." + &String::from_iter(checked)
    }
}

/// The condition, and whether the defaults meet it.
pub fn condition(finding: &Finding) -> String {
    let by_default = finding.by_default && finding.when_text != Condition::ALWAYS;
    let notes = [(by_default, " (on by default)"), (!finding.exact, " (inexact)")];
    let notes = notes.into_iter().filter_map(|(applies, note)| applies.then_some(note));
    [finding.when_text.as_str()].into_iter().chain(notes).collect()
}

/// Everything about a finding, for formats that have one piece of text for it.
pub fn paragraph(finding: &Finding) -> Vec<String> {
    let flags = shell_line(&finding.witness);
    let flags = (!flags.is_empty()).then(|| format!("Reproduce: {flags}"));
    let lines = [finding.message.clone(), format!("When: {}", condition(finding))];
    let diff = finding.diff.iter().flat_map(|diff| diff.lines()).map(str::to_owned);
    lines.into_iter().chain(flags).chain([format!("Fix: {}", finding.fix)]).chain(diff).collect()
}

/// A risk's level: `critical`.
pub fn level(finding: &Finding) -> String {
    finding.risk.map(|risk| format!("{:?}", risk.level).to_lowercase()).unwrap_or_default()
}
