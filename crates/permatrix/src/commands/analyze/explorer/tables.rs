//! The permissions, with everything that repeats stored once.
//!
//! Most permissions of a big chart are one grant under other names, so each costs only an index.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use indexmap::{IndexMap, IndexSet};
use permatrix_analysis::analyze::{ChartAnalysis, Filter};
use permatrix_analysis::permissions::UsualNames;
use permatrix_cond::Cond;
use permatrix_objects::Name;
use permatrix_rbac::{Grant, Permission, RiskLevel, Subject, risks};
use permatrix_template::GuardKind;
use permatrix_value::{FileId, Site};
use serde::Serialize;
use serde_json::{Value as Json, json};

/// A generated template may be one huge line.
const MAX_LINE: usize = 200;

#[derive(PartialEq, Eq, Hash, Serialize)]
struct PageHolder {
    #[serde(flatten)]
    subject: Subject,
    scope: Option<Name>,
}

#[derive(PartialEq, Eq, Hash, Serialize)]
struct PageAction {
    group: Option<Name>,
    /// The resource, or without a group the URL.
    target: Option<Name>,
    name: Option<Name>,
    verb: Name,
    via: Option<Name>,
    risks: Vec<(&'static str, RiskLevel)>,
}

/// A permission under its usual names. All fields are indices.
#[derive(Serialize)]
struct Usual {
    holder: usize,
    action: usize,
    condition: usize,
    rules: Vec<usize>,
}

/// What a line of an excerpt does for its rule.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
enum LineRole {
    Rule,
    /// A test, a loop or an include around the rule.
    Guard,
    /// A test or a loop in whose `else` the rule is.
    Else,
}

/// The permissions that one holder has under one condition.
#[derive(PartialEq, Eq, Hash)]
struct Bundle {
    holder: usize,
    when: Cond,
}

pub struct Tables<'a> {
    analysis: &'a ChartAnalysis<'a>,
    holders: IndexSet<PageHolder>,
    actions: IndexSet<PageAction>,
    conditions: IndexSet<Cond>,
    lines: IndexSet<(FileId, u32, LineRole)>,
    /// The lines of a rule, and where they give a grant.
    rules: IndexSet<(BTreeSet<usize>, Cond)>,
    grants: IndexMap<Permission, Usual>,
    /// An action and a grant.
    cells: IndexSet<(usize, usize)>,
    bundles: IndexMap<Bundle, Vec<usize>>,
}

impl<'a> Tables<'a> {
    pub fn new(
        analysis: &'a ChartAnalysis<'a>,
        usual_names: &UsualNames,
        filter: &Filter,
    ) -> Tables<'a> {
        let (holders, actions, conditions, lines, rules, grants, cells, bundles) =
            Default::default();
        let mut tables =
            Tables { analysis, holders, actions, conditions, lines, rules, grants, cells, bundles };
        for (usual, grant) in usual_names.permissions.iter().filter(|it| filter.admits(it.0)) {
            tables.add_grant(usual, grant);
        }
        let mut bundles = IndexMap::<Bundle, Vec<usize>>::new();
        let mut unions = HashMap::<Vec<Cond>, Cond>::new();
        for (permission, grant) in &analysis.model.facts.permissions {
            let mut by_grant = BTreeMap::<usize, Vec<Cond>>::new();
            for way in &grant.ways {
                if let Some(index) = tables.grants.get_index_of(&usual_names.usual(permission, way))
                {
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
        Tables { bundles, ..tables }
    }

    /// The indices of its holder and of its action.
    fn place(&mut self, permission: &Permission) -> (usize, usize) {
        let risks = risks(permission).into_iter().map(|it| (it.risk.id, it.severity())).collect();
        let it = permission.clone();
        let action = PageAction {
            group: it.api_group,
            target: it.resource.or(it.non_resource_url),
            name: it.resource_name,
            verb: it.verb,
            via: it.builtin_role,
            risks,
        };
        let holder = PageHolder { subject: it.subject, scope: it.namespace };
        (self.holders.insert_full(holder).0, self.actions.insert_full(action).0)
    }

    fn add_grant(&mut self, usual: &Permission, grant: &Grant) {
        let mut by_sites = BTreeMap::<[Site; 3], Vec<Cond>>::new();
        for way in &grant.ways {
            by_sites
                .entry([way.site, way.resource_site, way.verb_site])
                .or_default()
                .push(way.when);
        }
        let mut by_lines = BTreeMap::<BTreeSet<usize>, Vec<Cond>>::new();
        for (sites, conds) in by_sites {
            by_lines.entry(self.add_lines(sites)).or_default().extend(conds);
        }
        let is_only = by_lines.len() == 1;
        let rules = by_lines.into_iter().filter_map(|(lines, conds)| {
            let when = if is_only { grant.when } else { Cond::any(conds) };
            (!self.analysis.is_never(when)).then(|| self.rules.insert_full((lines, when)).0)
        });
        let rules = rules.collect();
        let (holder, action) = self.place(usual);
        let condition = self.conditions.insert_full(grant.when).0;
        self.grants.insert(usual.clone(), Usual { holder, action, condition, rules });
    }

    fn add_lines(&mut self, sites: [Site; 3]) -> BTreeSet<usize> {
        let guards = sites.iter().flat_map(|site| self.analysis.model.record.guards(site.trail));
        let guards = guards.map(|guard| match guard.kind {
            GuardKind::Else => (guard.site, LineRole::Else),
            GuardKind::Then | GuardKind::Loop | GuardKind::Include => (guard.site, LineRole::Guard),
        });
        let lines = guards.chain(sites.map(|site| (site, LineRole::Rule)));
        lines.map(|(site, part)| self.lines.insert_full((site.file, site.line, part)).0).collect()
    }

    pub fn into_json(self, node: &dyn Fn(Cond) -> usize) -> Json {
        let analysis = self.analysis;
        let conditions = self.conditions.iter().map(|&when| {
            let mut condition = json!(analysis.verdict(when, analysis.care));
            let phrase = analysis.space.phrase(when.possibly(), analysis.care);
            condition["isWordedExactly"] = phrase.is_exact().into();
            condition["when"] = node(when.possibly()).into();
            condition["surely"] = node(when.surely()).into();
            condition
        });
        let rules = self.rules.iter();
        let rules =
            rules.map(|(lines, when)| json!({"lines": lines, "when": node(when.possibly())}));
        let bundles = self.bundles.iter().map(|(Bundle { holder, when }, cells)| {
            let [possibly, surely] = [when.possibly(), when.surely()].map(node);
            json!({"holder": holder, "when": possibly, "surely": surely, "cells": cells})
        });
        let lines = self.lines.iter().map(|&(file, number, part)| {
            let source = analysis.model.sources.get(file);
            let text = line_text(&source.text, number);
            json!({"file": source.path, "line": number, "text": text, "part": part})
        });
        json!({
            "holders": Vec::from_iter(&self.holders),
            "actions": Vec::from_iter(&self.actions),
            "conditions": Vec::from_iter(conditions),
            "lines": Vec::from_iter(lines),
            "rules": Vec::from_iter(rules),
            "grants": Vec::from_iter(self.grants.values()),
            "cells": Vec::from_iter(&self.cells),
            "bundles": Vec::from_iter(bundles),
        })
    }
}

pub fn line_text(file: &[u8], number: u32) -> String {
    let mut lines = file.split(|&byte| byte == b'\n');
    let line = (number as usize).checked_sub(1).and_then(|index| lines.nth(index));
    String::from_utf8_lossy(line.unwrap_or_default()).trim_end().chars().take(MAX_LINE).collect()
}
