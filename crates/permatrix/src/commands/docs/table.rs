//! Each rule with its condition and its author's reason. No line numbers: they would make it stale.

use std::collections::{BTreeMap, BTreeSet};

use permatrix_analysis::{Location, Renames, Scope, Space, World, reason_above};
use permatrix_cond::{Cond, Configuration};
use permatrix_rbac::{Permission, fold};
use serde::Serialize;
use serde_json::json;

use crate::error::Result;
use crate::output::{self, Section};

#[derive(Serialize)]
struct Table {
    heading: String,
    /// What all its rows need.
    when: Option<When>,
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    resources: Vec<String>,
    verbs: String,
    when: Option<When>,
    reason: String,
}

#[derive(PartialEq, Serialize)]
struct When {
    text: String,
    by_default: bool,
    is_exact: bool,
}

/// One rule's share in a permission.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Share {
    location: Location,
    reason: String,
    when: Cond,
}

pub fn markdown(space: &Space, world: &World, scope: &Scope) -> Result<String> {
    let renames = Renames::new(space, world, scope);
    let sections = output::sections(fold(shares(world, &renames)));
    let tables: Vec<Table> =
        sections.into_iter().map(|section| table(section, space, renames.care)).collect();
    let open: Vec<String> = world.open_inputs.iter().map(|input| input.path.to_string()).collect();
    let undecided = world.undecided.iter().map(|one| (world.locate(one.site).file, &one.reason));
    let context =
        json!({"tables": tables, "open": open, "undecided": undecided.collect::<Vec<_>>()});
    output::markdown(include_str!("../../../templates/docs.md.jinja"), context)
}

/// Rules with one reason, or with none, share a row and so a condition.
fn shares<'a>(world: &World, renames: &'a Renames) -> Vec<(&'a Permission, Share)> {
    let mut reasons = BTreeMap::<_, String>::new();
    let mut shares = Vec::new();
    for (permission, grant) in &renames.permissions {
        let mut by_reason = BTreeMap::<String, Share>::new();
        for way in grant.ways.iter().filter(|way| way.when.intersects(renames.care)) {
            let (file, line) = (way.site.file, way.site.line);
            let read = || reason_above(world.sources.get(file), line).unwrap_or_default();
            let reason = reasons.entry((file, line)).or_insert_with(read);
            let new = || Share {
                location: world.locate(way.site),
                reason: reason.clone(),
                when: Cond::FALSE,
            };
            by_reason.entry(reason.clone()).or_insert_with(new).when |= way.when;
        }
        shares.extend(by_reason.into_values().map(|share| (permission, share)));
    }
    // A role that some values leave unbound need not be explained twice.
    let is_bound = |permission: &Permission| !permission.subject.is_unbound_role();
    let bound = shares.iter().filter(|(permission, _)| is_bound(permission));
    let explained: BTreeSet<_> =
        bound.map(|(held, share)| (held.bare(), share.location.clone())).collect();
    shares.retain(|(held, share)| {
        is_bound(held) || !explained.contains(&(held.bare(), share.location.clone()))
    });
    shares
}

fn table(Section { heading, mut lines }: Section<Share>, space: &Space, care: Cond) -> Table {
    let word = |cond: Cond, care: Cond| {
        let (phrase, is_exact) = (space.phrase(cond, care), cond.doubts().is_empty());
        let by_default = cond.possibly().holds(&Configuration::new());
        (!phrase.is_always() || !is_exact).then(|| When {
            text: phrase.to_string(),
            by_default,
            is_exact,
        })
    };
    let conds = || lines.iter().map(|line| line.detail.when);
    let any = Cond::any(conds()).possibly();
    let shared = if conds().any(|cond| (any & care).implies(cond)) { any } else { Cond::TRUE };

    lines.sort_by(|one, other| one.detail.location.cmp(&other.detail.location));
    let mut rows: Vec<Row> = Vec::new();
    for line in lines {
        let (when, reason) = (word(line.detail.when, care & shared), line.detail.reason);
        let is_alike =
            |row: &&mut Row| row.verbs == line.verbs && row.when == when && row.reason == reason;
        match rows.last_mut().filter(is_alike) {
            Some(row) => row.resources.push(line.resource),
            None => {
                rows.push(Row { resources: vec![line.resource], verbs: line.verbs, when, reason })
            }
        }
    }
    Table { heading, when: word(shared, care), rows }
}
