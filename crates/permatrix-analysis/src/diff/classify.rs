//! Says what kind of change each one is, and what it amounts to.

use std::collections::BTreeSet;

use permatrix_cond::{Cond, Dimension};
use permatrix_explore::{FixedInputs, Input, Phrase, PlaceholderLabels};
use permatrix_objects::Name;
use permatrix_rbac::{Catalogue, Permission, Resource, Subject, verb_order};
use permatrix_value::Site;
use rustc_hash::FxHashMap;

use super::candidates::Candidate;
use super::pair::{NEW, OLD, Pair, View};
use super::wording::ChangeWorder;
use super::{Change, ChangeKind, Direction};
use crate::permissions::{explained, reason_above};

/// A holder's condition that takes more words than this is no help as a heading.
const MAX_HOLDER_WHEN: usize = 80;

struct Classifier<'c> {
    pair: &'c Pair<'c>,
    views: &'c [View<'c>; 2],
    defaults: [Option<FixedInputs>; 2],
    labels: FxHashMap<Cond, PlaceholderLabels>,
    holders: FxHashMap<Subject, Cond>,
    reasons: FxHashMap<Site, Option<String>>,
    worder: ChangeWorder<'c>,
}

pub(super) fn changes<'c>(
    pair: &'c Pair<'c>,
    views: &'c [View<'c>; 2],
    candidates: &[Candidate<'_>],
) -> Vec<Change> {
    let any_differs = pair.space.axes().any(|(_, axis)| axis.defaults_differ);
    let defaults =
        pair.sides.map(|side| any_differs.then(|| FixedInputs::new(side).ok()).flatten());
    let (labels, holders, reasons) = Default::default();
    let worder = ChangeWorder::new(&pair.space, &pair.models);
    let mut classifier = Classifier { pair, views, defaults, labels, holders, reasons, worder };
    let mut changes: Vec<Change> = candidates.iter().map(|it| classifier.change(it)).collect();
    mark_echoes(pair, &mut changes);
    changes
}

fn mark_echoes(pair: &Pair<'_>, changes: &mut [Change]) {
    let action = |change: &Change| Permission { namespace: None, ..change.shown.without_subject() };
    let cause = |it: &Change| (it.direction, it.evidence, action(it), it.sources.clone());
    let is_bound = |change: &Change| !change.permission.subject.is_unbound_role();
    let bound: BTreeSet<_> = changes.iter().filter(|it| is_bound(it)).map(cause).collect();
    let moves: BTreeSet<_> = bound.iter().map(|it| (it.0.sides().0, &it.2)).collect();
    for change in changes.iter_mut().filter(|it| !is_bound(it)) {
        // A role that loses its binding "gains" what its account loses.
        let (lacks, role) = (change.direction.sides().1, &change.permission.subject);
        let mut roles = pair.models[lacks].objects.roles.iter().map(|it| &it.meta);
        let is_bound_there = moves.contains(&(lacks, &action(change)))
            && roles.any(|it| it.kind.text == role.kind && !it.name.has(&role.name).is_false());
        change.is_echo = is_bound_there || !change.by_default && bound.contains(&cause(change));
    }
}

impl Classifier<'_> {
    fn change(&mut self, candidate: &Candidate<'_>) -> Change {
        let (pair, &Candidate { direction, when, care, .. }) = (self.pair, candidate);
        let (has, lacks) = direction.sides();
        let holder = self.holder_when(candidate);
        let (mut kind, before_and_after) = self.condition_change(candidate, holder).unzip();
        let narrower = match kind {
            Some(ChangeKind::ConditionChanged) => Vec::new(),
            _ => self.narrower(candidate),
        };
        kind = candidate.is_renamed.then_some(ChangeKind::Renamed).or(kind);
        let kind = kind.unwrap_or(match (direction, narrower.is_empty()) {
            (Direction::Gained, true) => ChangeKind::Added,
            (Direction::Gained, false) => ChangeKind::Widened,
            (Direction::Lost, true) => ChangeKind::Removed,
            (Direction::Lost, false) => ChangeKind::Narrowed,
        });

        let model = self.views[has].model;
        let ways = model.facts.permissions[candidate.permission].ways.iter();
        let sites: Vec<Site> = ways
            .filter(|way| way.when.intersects(candidate.own_when))
            .map(|way| way.site)
            .collect();
        let mut sources: Vec<_> = sites.iter().map(|site| model.locate(*site)).collect();
        sources.sort();
        sources.dedup();
        let is_explained = has == NEW && candidate.permission.builtin_role.is_none();
        let reason = sites.iter().filter(|_| is_explained).find_map(|&site| {
            let read = || reason_above(model.sources.get(site.file), site.line);
            self.reasons.entry(site).or_insert_with(read).clone()
        });
        let wildcard_verbs = wildcard_verbs(candidate, &self.views[lacks]);
        let unchanged_verbs = self.unchanged_verbs(candidate);
        let chosen =
            candidate.configuration.iter().map(|(dimension, choice)| dimension.is(*choice));
        let own = candidate.own_when & Cond::all(chosen);
        let labels = self.labels.entry(own).or_insert_with(|| pair.space.labels(own));
        let [old_witness, witness] =
            [OLD, NEW].map(|side| pair.witness(side, &candidate.configuration));
        let before = self.views[OLD].usual_coverage.allowed(&candidate.usual);
        Change {
            old_witness: Some(old_witness).filter(|it| *it != witness),
            was_default: before.surely().holds(&pair.usual)
                && !pair.scopes[OLD].fails.holds(&pair.usual),
            permission: candidate.permission.clone(),
            shown: explained(labels, candidate.permission),
            direction,
            kind,
            evidence: candidate.evidence,
            when: pair.space.phrase(when, care).to_string(),
            holder_when: (!holder.is_true()).then(|| pair.words(holder)),
            further_when: pair.space.phrase(when, care & holder).to_string(),
            wording: self.worder.word(
                &candidate.usual.subject,
                [when, holder, care],
                before_and_after.as_ref(),
            ),
            is_echo: false,
            exact: !(when.possibly() - when.surely()).intersects(care)
                && pair.space.phrase(when, care).is_exact(),
            by_default: (when & care).possibly().holds(&pair.usual),
            witness,
            sources,
            reason,
            before_and_after,
            narrower: narrower.into_iter().map(|held| explained(labels, held)).collect(),
            wildcard_verbs,
            unchanged_verbs,
        }
    }

    fn holder_when(&mut self, candidate: &Candidate<'_>) -> Cond {
        let (pair, views, usual) = (self.pair, self.views, &candidate.usual);
        let holder = *self.holders.entry(usual.subject.clone()).or_insert_with(|| {
            let held = views.iter().flat_map(|view| view.of_subject(usual));
            let any = Cond::any(held.map(|(_, when)| when).collect::<BTreeSet<_>>()).possibly();
            let phrase = pair.space.phrase(any, pair.care);
            let helps = !phrase.is_always() && phrase.to_string().len() <= MAX_HOLDER_WHEN;
            if helps { any } else { Cond::TRUE }
        });
        let raw = views.iter().map(|view| view.coverage.allowed(candidate.permission));
        let applies = candidate.care == pair.care && !pair.occurs(Cond::any(raw) - holder);
        if applies { holder } else { Cond::TRUE }
    }

    /// `None` unless the other side allows the permission too, under some values.
    fn condition_change(
        &self,
        candidate: &Candidate<'_>,
        holder: Cond,
    ) -> Option<(ChangeKind, [String; 2])> {
        let (pair, (has, lacks)) = (self.pair, candidate.direction.sides());
        let mut allowed =
            self.views.each_ref().map(|it| it.usual_coverage.allowed(&candidate.usual));
        if pair.occurs(candidate.when & allowed[lacks]) || !pair.occurs(allowed[has]) {
            // Folded names would hide this change.
            allowed = self.views.each_ref().map(|it| it.coverage.allowed(candidate.permission));
        }
        if !pair.occurs(allowed[lacks]) {
            return None;
        }
        let differs = |it: &Dimension| pair.space.axis(*it).is_some_and(|it| it.defaults_differ);
        let moved: Vec<Dimension> =
            candidate.when.dimensions().into_iter().filter(differs).collect();
        let all_set = Cond::all(moved.iter().map(|dimension| !dimension.is(0)));
        Some(match pair.occurs(candidate.when & all_set) || moved.is_empty() {
            true => {
                let words = |when| match pair.space.phrase(when, pair.care & holder) {
                    Phrase::Exact(exact) => exact.to_string(),
                    Phrase::Wider(wider) => format!("at most {wider:#}"),
                };
                (ChangeKind::ConditionChanged, allowed.map(words))
            }
            false => {
                (ChangeKind::DefaultChanged, [OLD, NEW].map(|side| self.defaults(side, &moved)))
            }
        })
    }

    fn defaults(&self, side: usize, dimensions: &[Dimension]) -> String {
        let default = |dimension: &Dimension| {
            let axis = self.pair.space.axis(*dimension)?;
            let Input::Value(path) = &axis.input else { return Some(axis.name()) };
            let value = self.defaults[side].as_ref()?.value(path).filter(|value| !value.is_null());
            Some(format!("{path}: {}", value.map_or("unset".into(), ToString::to_string)))
        };
        dimensions.iter().filter_map(default).collect::<Vec<_>>().join(", ")
    }

    fn narrower<'v>(&self, candidate: &'v Candidate<'_>) -> Vec<&'v Permission>
    where
        Self: 'v,
    {
        let (usual, views) = (&candidate.usual, self.views);
        let others = views[candidate.direction.sides().1].of_subject(usual);
        let within = others.filter(|(held, when)| {
            usual.covers(held) && !held.covers(usual) && self.pair.occurs(*when & candidate.when)
        });
        within.map(|(held, _)| held).collect()
    }

    fn unchanged_verbs(&self, candidate: &Candidate<'_>) -> Vec<Name> {
        let usual = &candidate.usual;
        let alike =
            self.views[NEW].of_subject(usual).filter(|(held, _)| held.resource == usual.resource);
        let is_unchanged = |verb: &Name| {
            let other = Permission { verb: verb.clone(), ..candidate.permission.clone() };
            let [old, new] = self.views.each_ref().map(|view| view.coverage.allowed(&other));
            old == new && !(candidate.own_when - new).intersects(candidate.care)
        };
        in_order(alike.map(|(held, _)| held.verb.clone()).filter(is_unchanged))
    }
}

fn wildcard_verbs(candidate: &Candidate<'_>, lacks: &View<'_>) -> Option<Vec<Name>> {
    let usual = &candidate.usual;
    let (group, resource) = (usual.api_group.as_deref()?, usual.resource.as_deref()?);
    if &*usual.verb != "*" || group == "*" || resource.starts_with('*') {
        return None;
    }
    let (plural, part) = resource.split_once('/').map_or((resource, None), |(a, b)| (a, Some(b)));
    let custom = Resource::custom(group, plural);
    let known = Catalogue::kubernetes().get(group, plural).unwrap_or(&custom);
    let defined = match part {
        None => &known.verbs[..],
        Some(part) => known.subresource(part).unwrap_or(&["get", "patch", "update"]),
    };
    let is_lacking = |verb: &Name| {
        let allowed =
            lacks.usual_coverage.allowed(&Permission { verb: verb.clone(), ..usual.clone() });
        (candidate.when - allowed).intersects(candidate.care)
    };
    Some(in_order(defined.iter().map(|verb| Name::from(*verb)).filter(is_lacking)))
}

fn in_order(verbs: impl Iterator<Item = Name>) -> Vec<Name> {
    let mut verbs: Vec<Name> = verbs.collect();
    verbs.sort_by(|one, other| verb_order(one).cmp(&verb_order(other)));
    verbs.dedup();
    verbs
}
