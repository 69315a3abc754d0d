//! SARIF 2.1.0, for code scanning.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use permatrix_analysis::check::{CheckResult, Finding, rules};
use permatrix_explore::Location;
use permatrix_rbac::{RISKS, RiskLevel};
use serde_json::{Value as Json, json};

use super::paths::Paths;
use super::wording::{Findings, paragraph};
use crate::error::Result;

const NOT_IN_A_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// `values` are the values files, which tell this run from others on the same chart.
pub fn log(report: &Findings, paths: &Paths, values: &[String]) -> Result<String> {
    let result = &report.result;
    let descriptors = rules().map(|rule| {
        let properties = security_severity(rule.id, result)
            .map_or(json!({}), |score| json!({"tags": ["security"], "security-severity": score}));
        json!({
            "id": rule.id,
            "shortDescription": message(rule.summary),
            "fullDescription": message(rule.explanation),
            "help": message(rule.fix),
            "properties": properties,
        })
    });
    let results = result.findings.iter().map(|it| finding_result(it, paths));
    // Code scanning does not read `suppressions`, and would open an alert for each of these.
    let ignored = result.ignored.iter().map(|finding| {
        let reason = finding.ignored_because.as_deref().unwrap_or_default();
        json!({
            "level": "note",
            "message": message(&format!("Ignored {}: {} ({reason})", finding.rule, finding.message)),
            "locations": [{"physicalLocation": physical(&finding.place.location, paths)}],
        })
    });
    // An upload replaces the alerts of its category, which is all that stands before the last slash.
    let tool = if report.is_lint { "permatrix-lint" } else { "permatrix" };
    let category = [&[tool.to_owned(), paths.chart()], values].concat().join("/");
    let notifications = result.undecided.iter().map(|doubt| {
        json!({
            "level": "warning",
            "message": message(&format!("Undecided: {}", doubt.reason)),
            "locations": [{"physicalLocation": physical(&doubt.location, paths)}],
        })
    });
    let notes = result.notes.iter().map(|note| json!({"level": "note", "message": message(note)}));
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "permatrix",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Json::from_iter(descriptors),
            }},
            "automationDetails": {"id": category + "/"},
            "invocations": [{
                "executionSuccessful": true,
                "toolExecutionNotifications": Json::from_iter(notifications.chain(notes).chain(ignored)),
            }],
            "results": Json::from_iter(results),
        }],
    });
    crate::output::json(&log)
}

fn finding_result(finding: &Finding, paths: &Paths) -> Json {
    let related = finding.related.iter().enumerate().map(|(id, place)| {
        let physical = physical(&place.location, paths);
        json!({"id": id, "physicalLocation": physical, "message": message(place.label)})
    });
    json!({
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": message(&paragraph(finding).join("\n")),
        "locations": [{"physicalLocation": physical(&finding.place.location, paths)}],
        "relatedLocations": Json::from_iter(related),
        "partialFingerprints": {"permatrix/v1": finding.fingerprint},
        "properties": {"whenText": finding.when_text, "witness": finding.witness},
    })
}

/// A score in the middle of code scanning's range for a risk's level. It takes one score for each rule,
/// so that is the worst level found, which is lower in a namespace.
fn security_severity(rule: &str, result: &CheckResult) -> Option<&'static str> {
    let found = result.findings.iter().filter(|it| it.rule == rule).filter_map(|it| it.risk);
    let usual = RISKS.iter().find(|risk| risk.id == rule)?.severity;
    Some(match found.map(|it| it.level).max().unwrap_or(usual) {
        RiskLevel::Low => "2.0",
        RiskLevel::Medium => "5.5",
        RiskLevel::High => "8.0",
        RiskLevel::Critical => "9.5",
    })
}

/// Brackets would form a link, and braces a placeholder.
fn message(text: &str) -> Json {
    let unlinked = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    json!({"text": unlinked.replace('{', "{{").replace('}', "}}")})
}

fn physical(location: &Location, paths: &Paths) -> Json {
    let Location { file, line } = paths.locate(location);
    let uri = utf8_percent_encode(&file, NOT_IN_A_PATH).to_string();
    json!({"artifactLocation": {"uri": uri}, "region": {"startLine": line.max(1)}})
}
