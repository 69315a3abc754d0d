//! The permissions, with everything that repeats stored once.
//!
//! Most permissions of a big chart are one grant under other names, so each costs only an index.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use indexmap::{IndexMap, IndexSet};
use permatrix_analysis::Renames;
use permatrix_cond::{Cond, Diagram};
use permatrix_rbac::{Grant, Name, Permission, Severity, Subject, risks};
use permatrix_value::FileId;
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::super::filter::Filter;
use crate::study::Study;

/// A generated template may be one huge line.
const MAX_LINE: usize = 200;

#[derive(PartialEq, Eq, Hash, Serialize)]
struct Holder {
    #[serde(flatten)]
    subject: Subject,
    scope: Option<Name>,
}

#[derive(PartialEq, Eq, Hash, Serialize)]
struct Action {
    group: Option<Name>,
    /// The resource, or without a group the URL.
    target: Option<Name>,
    name: Option<Name>,
    verb: Name,
    via: Option<Name>,
    risks: Vec<(&'static str, Severity)>,
}

/// A permission under its usual names. All fields are indices.
#[derive(Serialize)]
struct Usual {
    holder: usize,
    action: usize,
    condition: usize,
    lines: BTreeSet<usize>,
}

/// The permissions that one holder has under one condition.
#[derive(PartialEq, Eq, Hash)]
struct Bundle {
    holder: usize,
    when: Cond,
}

pub struct Tables<'a> {
    study: &'a Study,
    holders: IndexSet<Holder>,
    actions: IndexSet<Action>,
    conditions: IndexSet<Cond>,
    /// A file, a line, and whether that is only a guard around the rule.
    lines: IndexSet<(FileId, u32, bool)>,
    grants: IndexMap<Permission, Usual>,
    /// An action and a grant.
    cells: IndexSet<(usize, usize)>,
    bundles: Vec<Json>,
}

impl<'a> Tables<'a> {
    pub fn new(
        study: &'a Study,
        renames: &Renames,
        filter: &Filter,
        diagram: &mut Diagram,
    ) -> Tables<'a> {
        let (holders, actions, conditions, lines, grants, cells, bundles) = Default::default();
        let mut tables =
            Tables { study, holders, actions, conditions, lines, grants, cells, bundles };
        for (usual, grant) in renames.permissions.iter().filter(|it| filter.admits(it.0)) {
            tables.add_grant(usual, grant);
        }
        let mut bundles = IndexMap::<Bundle, Vec<usize>>::new();
        let mut unions = HashMap::<Vec<Cond>, Cond>::new();
        for (permission, grant) in &study.world.grants.permissions {
            let mut by_grant = BTreeMap::<usize, Vec<Cond>>::new();
            for way in &grant.ways {
                if let Some(index) = tables.grants.get_index_of(&renames.usual(permission, way)) {
                    by_grant.entry(index).or_default().push(way.when);
                }
            }
            for (index, conds) in by_grant {
                let when = unions.entry(conds).or_insert_with_key(|it| Cond::any(it.clone()));
                let (holder, action) = tables.place(permission);
                let cell = tables.cells.insert_full((action, index)).0;
                bundles.entry(Bundle { holder, when: *when }).or_default().push(cell);
            }
        }
        let bundles = bundles.into_iter().map(|(Bundle { holder, when }, cells)| {
            let [possibly, surely] =
                [when.possibly(), when.surely()].map(|it| diagram.add(study.on_choices(it)));
            json!({"holder": holder, "when": possibly, "surely": surely, "cells": cells})
        });
        Tables { bundles: bundles.collect(), ..tables }
    }

    /// The indices of its holder and of its action.
    fn place(&mut self, permission: &Permission) -> (usize, usize) {
        let risks = risks(permission).into_iter().map(|it| (it.risk.id, it.severity())).collect();
        let it = permission.clone();
        let action = Action {
            group: it.api_group,
            target: it.resource.or(it.non_resource_url),
            name: it.resource_name,
            verb: it.verb,
            via: it.builtin_role,
            risks,
        };
        let holder = Holder { subject: it.subject, scope: it.namespace };
        (self.holders.insert_full(holder).0, self.actions.insert_full(action).0)
    }

    fn add_grant(&mut self, usual: &Permission, grant: &Grant) {
        let sites = grant.ways.iter().flat_map(|way| [way.site, way.resource_site, way.verb_site]);
        let mut lines = BTreeSet::new();
        for site in sites.collect::<BTreeSet<_>>() {
            let guards = self.study.world.record.guards(site.trail).map(|guard| (guard.site, true));
            for (site, is_guard) in guards.chain([(site, false)]) {
                lines.insert(self.lines.insert_full((site.file, site.line, is_guard)).0);
            }
        }
        let (holder, action) = self.place(usual);
        let condition = self.conditions.insert_full(grant.when).0;
        self.grants.insert(usual.clone(), Usual { holder, action, condition, lines });
    }

    pub fn into_json(self) -> Json {
        let study = self.study;
        let conditions = self.conditions.iter().map(|when| study.verdict(*when, study.care));
        let lines = self.lines.iter().map(|&(file, number, is_guard)| {
            let source = study.world.sources.get(file);
            let mut lines = source.text.split(|&byte| byte == b'\n');
            let line = (number as usize).checked_sub(1).and_then(|index| lines.nth(index));
            let text = String::from_utf8_lossy(line.unwrap_or_default());
            let text: String = text.trim_end().chars().take(MAX_LINE).collect();
            json!({"file": source.path, "line": number, "text": text, "isGuard": is_guard})
        });
        json!({
            "holders": Vec::from_iter(&self.holders),
            "actions": Vec::from_iter(&self.actions),
            "conditions": Vec::from_iter(conditions),
            "lines": Vec::from_iter(lines),
            "grants": Vec::from_iter(self.grants.values()),
            "cells": Vec::from_iter(&self.cells),
            "bundles": self.bundles,
        })
    }
}
