//! What the permissions do not tell.

use std::collections::{BTreeMap, BTreeSet};

use permatrix_cond::Cond;
use permatrix_explore::{Condition, Location, OpenInput};
use permatrix_objects::Name;
use permatrix_rbac::Subject;
use serde::Serialize;

use super::ChartAnalysis;
use super::filter::Filter;
use crate::caveats::{Caveats, DefaultsFailure, UndecidedLine, defaults_failure, undecided_lines};

const TOO_LONG: &str = "no formula was found that says exactly when this rule applies";

#[derive(Serialize)]
pub struct OutsideBinding {
    pub role: String,
    #[serde(flatten)]
    pub location: Location,
}

/// A role from outside the chart, under one of its names and for one subject.
pub struct OutsideGrant<'a> {
    pub location: Location,
    pub role: String,
    pub subject: &'a Subject,
    /// `None` is cluster-wide.
    pub scope: &'a Option<Name>,
    pub when: Cond,
}

impl ChartAnalysis<'_> {
    /// The usual names come first. Such a role may grant any verb on any resource, so only the filter's subjects count.
    pub fn outside_grants(&self, filter: &Filter) -> Vec<OutsideGrant<'_>> {
        let mut bound = BTreeMap::<_, Cond>::new();
        for (role, held) in
            self.model.facts.outside_roles().filter(|it| filter.admits_subject(&it.1.subject))
        {
            let key =
                (self.model.locate(held.site), role.to_string(), &held.subject, &held.namespace);
            *bound.entry(key).or_insert(Cond::FALSE) |= held.when;
        }
        let possible = bound.into_iter().filter(|(_, when)| !self.is_never(*when));
        let mut grants =
            Vec::from_iter(possible.map(|((location, role, subject, scope), when)| OutsideGrant {
                location,
                role,
                subject,
                scope,
                when,
            }));
        grants.sort_by_cached_key(|it| {
            self.space.simplest(it.when).map_or(usize::MAX, |it| it.len())
        });
        grants
    }

    pub fn caveats(&self) -> Caveats {
        let caveats = Caveats::new(&self.space, &self.model, &self.scope, self.unread.clone());
        Caveats { undecided: self.with_too_long(caveats.undecided), ..caveats }
    }

    pub fn defaults_failure(&self) -> Option<DefaultsFailure> {
        defaults_failure(&self.space, &self.model, &self.usual)
    }

    pub fn undecided(&self) -> Vec<UndecidedLine> {
        self.with_too_long(undecided_lines(&self.space, &self.model, self.care))
    }

    fn with_too_long(&self, mut all: Vec<UndecidedLine>) -> Vec<UndecidedLine> {
        let lines: BTreeSet<Location> =
            self.too_long.borrow().iter().filter_map(|when| self.line_of(*when)).collect();
        all.extend(lines.into_iter().map(|location| UndecidedLine {
            location,
            reason: TOO_LONG.into(),
            when_text: Condition::ALWAYS.into(),
        }));
        all
    }

    /// A rule whose condition has the most in common with this one.
    fn line_of(&self, cond: Cond) -> Option<Location> {
        let dimensions = cond.dimensions();
        let ways = self.model.facts.permissions.values().flat_map(|grant| &grant.ways);
        let rules: BTreeMap<Cond, _> = ways.map(|way| (way.when, way.site)).collect();
        let distance = |when: &Cond| when.dimensions().symmetric_difference(&dimensions).count();
        rules
            .into_iter()
            .min_by_key(|(when, _)| distance(when))
            .map(|(_, site)| self.model.locate(site))
    }

    pub fn open_inputs(&self) -> impl Iterator<Item = &OpenInput> {
        self.model.open_inputs.iter().filter(|input| !self.is_never(input.when))
    }

    /// One for each line that names such a role, unless users give the name: that is an open input.
    pub fn outside_roles(&self) -> Vec<OutsideBinding> {
        let mut lines = BTreeMap::<Location, Vec<(String, Cond)>>::new();
        for (role, held) in self.model.facts.outside_roles().filter(|it| !self.is_never(it.1.when))
        {
            lines
                .entry(self.model.locate(held.site))
                .or_default()
                .push((role.to_string(), held.when));
        }
        let roles = lines.into_iter().filter_map(|(location, names)| {
            let changes = |when: Cond| self.space.simplest(when).map(|simplest| simplest.len());
            let (role, when) = names.into_iter().min_by_key(|(_, when)| changes(*when))?;
            let is_made_up = self.space.labels(when).explain_text(&role) != role;
            (!is_made_up).then_some(OutsideBinding { role, location })
        });
        roles.collect()
    }
}
