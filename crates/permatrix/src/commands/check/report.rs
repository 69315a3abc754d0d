//! The findings in the formats that every report has.

use permatrix_analysis::check::{CheckResult, Finding, UncheckedLine};
use serde::Serialize;
use serde_json::json;

use super::wording::{Findings, condition, level};
use crate::error::Result;
use crate::output::{self, Report, Terminal, shell_line};
use crate::repository::Survey;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct CheckData<'a> {
    findings: &'a [Finding],
    ignored: &'a [Finding],
    undecided: &'a [UncheckedLine],
    notes: &'a [String],
    already_in_base: Option<usize>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    policy_changes: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    unused_exceptions: &'a Option<Vec<Finding>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scenarios: &'a Option<serde_json::Value>,
    #[serde(flatten)]
    survey: &'a Option<Survey>,
}

impl Report for Findings {
    fn data(&self) -> impl Serialize {
        let CheckResult { findings, ignored, undecided, notes } = &self.result;
        let Findings { policy_changes, unused_exceptions, scenarios, survey, .. } = self;
        CheckData {
            findings,
            ignored,
            undecided,
            notes,
            already_in_base: self.known,
            policy_changes,
            unused_exceptions,
            scenarios,
            survey,
        }
    }

    fn terminal(&self, terminal: &mut Terminal) {
        super::terminal::write(self, terminal);
    }

    fn markdown(&self) -> Result<String> {
        let entry = |it: &Finding| {
            let flags = shell_line(&it.witness);
            json!({"finding": it, "when": condition(it), "flags": flags, "level": level(it)})
        };
        let context = json!({
            "faults": self.faults().map(entry).collect::<Vec<_>>(),
            "risks": self.risks().map(entry).collect::<Vec<_>>(),
            "undecided": self.result.undecided,
            "notes": self.result.notes,
            "summary": self.summary(),
        });
        output::markdown(include_str!("../../../templates/check.md.jinja"), context)
    }
}
