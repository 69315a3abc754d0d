//! What the grids cannot tell. `node` puts a condition into the page's diagram.

use std::collections::{BTreeMap, BTreeSet};

use crate::error::Result;
use permatrix_analysis::analyze::{FailureMessage, Filter, Study};
use permatrix_analysis::permissions::Renames;
use permatrix_cond::Cond;
use permatrix_template::Frame;
use serde_json::{Value as Json, json};

/// In the order in which Helm would meet them. A message is those of its parts whose conditions hold.
pub fn failures(study: &Study, node: &dyn Fn(Cond) -> usize) -> Result<Vec<Json>> {
    let message = study.failure_messages()?;
    let place =
        |frame: &Frame| format!("{}:{}", study.world.sources.get(frame.file).path, frame.line);
    let mut seen = BTreeSet::from([node(Cond::FALSE)]);
    let mut failures = Vec::new();
    for failure in &study.world.failures {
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
    study: &Study,
    renames: &Renames,
    node: &dyn Fn(Cond) -> usize,
) -> Result<Vec<Json>> {
    let failures = study.failed_renders(renames)?;
    Ok(failures.iter().map(|it| json!({"when": node(it.when), "text": it.message})).collect())
}

pub fn open_inputs(study: &Study) -> Vec<Json> {
    let inputs = study.open_inputs().map(
        |it| json!({"place": study.world.locate(it.site).to_string(), "text": it.path.to_string()}),
    );
    inputs.collect()
}

pub fn undecided(study: &Study, node: &dyn Fn(Cond) -> usize) -> Vec<Json> {
    let lines = study.world.undecided.iter().map(|it| {
        let place = study.world.locate(it.site).to_string();
        json!({"when": node(it.when.possibly()), "place": place, "text": it.reason})
    });
    let unread = study.unread.iter().map(|it| {
        json!({"when": node(Cond::TRUE), "place": it.location.to_string(), "text": it.to_string()})
    });
    lines.chain(unread).collect()
}

/// Under each of their names, the usual ones first. Such a role may grant any verb on any resource, so only
/// the filter's subjects count.
pub fn outside_roles(study: &Study, filter: &Filter, node: &dyn Fn(Cond) -> usize) -> Vec<Json> {
    let mut bound = BTreeMap::<_, Cond>::new();
    for (role, held) in
        study.world.facts.outside_roles().filter(|it| filter.admits_subject(&it.1.subject))
    {
        let key = (study.world.locate(held.site), role.to_string(), &held.subject, &held.namespace);
        *bound.entry(key).or_insert(Cond::FALSE) |= held.when;
    }
    let mut bound = Vec::from_iter(bound.into_iter().filter(|(_, when)| !study.is_never(*when)));
    bound.sort_by_cached_key(|(_, when)| {
        study.space.simplest(*when).map_or(usize::MAX, |it| it.len())
    });
    let entries = bound.into_iter().map(|((location, role, subject, scope), when)| {
        let mut holder = json!(subject);
        holder["scope"] = json!(scope);
        let place = location.to_string();
        json!({"when": node(when.possibly()), "place": place, "role": role, "holder": holder})
    });
    entries.collect()
}
