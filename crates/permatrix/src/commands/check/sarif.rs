//! SARIF 2.1.0, for code scanning.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use permatrix_analysis::Location;
use permatrix_analysis::check::{Finding, Verdict, rules};
use serde_json::{Value as Json, json};

use super::paths::Paths;
use super::report::paragraph;
use crate::error::Result;

const NOT_IN_A_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn log(verdict: &Verdict, paths: &Paths) -> Result<String> {
    let descriptors = rules().map(|rule| {
        json!({
            "id": rule.id,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": rule.explanation},
            "help": {"text": rule.fix},
        })
    });
    let results = verdict.findings.iter().chain(&verdict.ignored).map(|it| result(it, paths));
    let notifications = verdict.undecided.iter().map(|doubt| {
        json!({
            "level": "warning",
            "message": message(&format!("Undecided: {}", doubt.reason)),
            "locations": [{"physicalLocation": physical(&doubt.location, paths)}],
        })
    });
    let notes = verdict.notes.iter().map(|note| json!({"level": "note", "message": message(note)}));
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "permatrix",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Json::from_iter(descriptors),
            }},
            "invocations": [{
                "executionSuccessful": true,
                "toolExecutionNotifications": Json::from_iter(notifications.chain(notes)),
            }],
            "results": Json::from_iter(results),
        }],
    });
    crate::output::json(&log)
}

fn result(finding: &Finding, paths: &Paths) -> Json {
    let related = finding.related.iter().enumerate().map(|(id, place)| {
        let physical = physical(&place.location, paths);
        json!({"id": id, "physicalLocation": physical, "message": message(place.label)})
    });
    let reasons = finding.ignored_because.iter();
    let suppressions = reasons.map(|reason| json!({"kind": "external", "justification": reason}));
    json!({
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": message(&paragraph(finding).join("\n")),
        "locations": [{"physicalLocation": physical(&finding.place.location, paths)}],
        "relatedLocations": Json::from_iter(related),
        "partialFingerprints": {"permatrix/v1": finding.fingerprint},
        "suppressions": Json::from_iter(suppressions),
        "properties": {"whenText": finding.when_text, "witness": finding.witness},
    })
}

/// Brackets would form a link.
fn message(text: &str) -> Json {
    json!({"text": text.replace('[', "\\[").replace(']', "\\]")})
}

fn physical(location: &Location, paths: &Paths) -> Json {
    let Location { file, line } = paths.locate(location);
    let uri = utf8_percent_encode(&file, NOT_IN_A_PATH).to_string();
    json!({"artifactLocation": {"uri": uri}, "region": {"startLine": line.max(1)}})
}
