//! What the grids cannot tell. `node` puts a condition into the page's diagram.

use std::collections::BTreeSet;

use permatrix_analysis::analyze::{ChartAnalysis, FailureMessage, Filter, OutsideGrant};
use permatrix_analysis::permissions::UsualNames;
use permatrix_cond::Cond;
use permatrix_template::Frame;
use serde_json::{Value as Json, json};

use crate::error::Result;

/// In the order in which Helm would meet them. A message is those of its parts whose conditions hold.
pub fn failures(analysis: &ChartAnalysis, node: &dyn Fn(Cond) -> usize) -> Result<Vec<Json>> {
    let message = analysis.failure_messages()?;
    let place =
        |frame: &Frame| format!("{}:{}", analysis.model.sources.get(frame.file).path, frame.line);
    let mut seen = BTreeSet::from([node(Cond::FALSE)]);
    let mut failures = Vec::new();
    for failure in &analysis.model.failures {
        let when = node(failure.when.surely());
        if !seen.insert(when) {
            continue;
        }
        let FailureMessage { parts, is_example } = message(failure);
        let parts =
            parts.iter().map(|it| json!({"when": node(it.when.possibly()), "text": it.message}));
        failures.push(json!({
            "when": when,
            "places": Vec::from_iter(failure.frames.iter().map(place)),
            "parts": Vec::from_iter(parts),
            "isExample": is_example,
        }));
    }
    Ok(failures)
}

pub fn failed_renders(
    analysis: &ChartAnalysis,
    usual_names: &UsualNames,
    node: &dyn Fn(Cond) -> usize,
) -> Result<Vec<Json>> {
    let failures = analysis.failed_renders(usual_names)?;
    Ok(failures.iter().map(|it| json!({"when": node(it.when), "text": it.message})).collect())
}

pub fn open_inputs(analysis: &ChartAnalysis) -> Vec<Json> {
    let inputs = analysis.open_inputs().map(
        |it| json!({"place": analysis.model.locate(it.site).to_string(), "text": it.path.to_string()}),
    );
    inputs.collect()
}

pub fn undecided(analysis: &ChartAnalysis, node: &dyn Fn(Cond) -> usize) -> Vec<Json> {
    let lines = analysis.model.undecided.iter().map(|it| {
        let place = analysis.model.locate(it.site).to_string();
        json!({"when": node(it.when.possibly()), "place": place, "text": it.reason})
    });
    let unread = analysis.unread.iter().map(|it| {
        json!({"when": node(Cond::TRUE), "place": it.location.to_string(), "text": it.to_string()})
    });
    lines.chain(unread).collect()
}

pub fn outside_roles(
    analysis: &ChartAnalysis,
    filter: &Filter,
    node: &dyn Fn(Cond) -> usize,
) -> Vec<Json> {
    let entries = analysis.outside_grants(filter).into_iter().map(
        |OutsideGrant { location, role, subject, scope, when }| {
            let mut holder = json!(subject);
            holder["scope"] = json!(scope);
            let place = location.to_string();
            json!({"when": node(when.possibly()), "place": place, "role": role, "holder": holder})
        },
    );
    entries.collect()
}
