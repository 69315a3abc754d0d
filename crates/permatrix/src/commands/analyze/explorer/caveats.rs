//! What the grids cannot tell. `node` puts a condition into the page's diagram.

use std::collections::BTreeSet;

use permatrix_analysis::analyze::{ChartAnalysis, FailureMessage, Filter, OutsideGrant};
use permatrix_analysis::permissions::UsualNames;
use permatrix_cond::Cond;
use permatrix_template::Frame;
use serde_json::{Value as Json, json};

use crate::error::Result;

/// The analysis keeps where the pods' templates fail, but not what they say.
const POD_FAILURE: &str = "A template fails with these values. Run the command for Helm's message.";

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
    if let Some(pods) = &analysis.pods {
        let known = Cond::any(analysis.model.failures.iter().map(|it| it.when.surely()));
        let when = node(((pods.fails & analysis.whole.fails) - known).surely());
        let parts = [json!({"when": when, "text": POD_FAILURE})];
        let failure = json!({"when": when, "places": [], "parts": parts, "isExample": false});
        failures.extend(seen.insert(when).then_some(failure));
    }
    Ok(failures)
}

pub fn failed_renders(
    analysis: &ChartAnalysis,
    usual_names: &UsualNames,
    node: &dyn Fn(Cond) -> usize,
) -> Result<Vec<Json>> {
    let failures = analysis.failed_renders(usual_names)?;
    let failures = failures.iter().map(|it| (node(it.when), it.message.as_str()));
    // A value that only the permissions depend on may avert what a value of the pods brings about.
    let own = Vec::from_iter(&analysis.whole.dimensions - &analysis.scope.dimensions);
    let of_pods = analysis.pods.iter().map(|it| (it.fails - it.fails.at_baseline(&own)).surely());
    let of_pods = of_pods.filter(|it| it.intersects(!analysis.whole.fails));
    let all = failures.chain(of_pods.map(|when| (node(when), POD_FAILURE)));
    Ok(all.map(|(when, text)| json!({"when": when, "text": text})).collect())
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
    lines.collect()
}

pub fn unread(analysis: &ChartAnalysis) -> Vec<Json> {
    let parts = analysis.unread.iter();
    parts.map(|it| json!({"place": it.location.to_string(), "text": it.to_string()})).collect()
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
