//! What a chart is held to: the clauses of `permatrix.yaml`, needs files and audit logs.

mod audience;
mod entry;
mod init;
mod kustomization;
mod names;
mod needs;
mod party;
mod roster;
mod spelling;

use std::cmp::Reverse;

use crate::permissions::PermissionModel;
use permatrix_chart::Release;
use permatrix_cond::Cond;
use permatrix_explore::Error;
use permatrix_explore::Options;
use permatrix_explore::Result;
use permatrix_explore::{Condition, Fixed, Location, Space};
use permatrix_rbac::Catalogue;

use super::api_history::is_past_catalogue;
use super::audit::Usage;
use crate::permissions::holders::Holders;
use needs::NeededRole;
use roster::Who;
use spelling::check_path;

pub(super) use entry::{Clause, Entry, Scope, clauses};
pub use init::starting_contract;
pub use needs::Needs;
pub(super) use party::{Party, aligned, allows, is_cluster_scoped};
pub(super) use roster::Roster;

/// Everything that the chart is held to, as data that no exploration ends.
#[derive(Clone, Debug, Default)]
pub struct Terms {
    pub(super) required: Vec<Clause>,
    pub(super) forbidden: Vec<Clause>,
    pub needs: Needs,
    pub usage: Option<Usage>,
}

/// A clause, and whom and which configurations it is about.
pub(super) struct Term<'a> {
    pub clause: &'a Clause,
    /// Indices into [`Contract::parties`].
    pub parties: Vec<usize>,
    pub when: Cond,
    /// The rules of the same needed role, or else just the clause.
    pub role: &'a [Clause],
    /// It is met if any values grant it.
    pub is_optional: bool,
}

/// The terms, applied to one exploration.
pub(super) struct Contract<'a> {
    pub terms: &'a Terms,
    pub parties: Vec<Party<'a>>,
    pub required: Vec<Term<'a>>,
    pub forbidden: Vec<Term<'a>>,
    pub needed: Vec<Term<'a>>,
}

impl Terms {
    fn clauses(&self) -> impl Iterator<Item = &Clause> {
        self.required.iter().chain(&self.forbidden).chain(self.needs.clauses())
    }

    pub(super) fn has_clauses(&self) -> bool {
        self.clauses().next().is_some()
    }

    /// What the exploration must be able to decide.
    pub(super) fn conditions(&self) -> impl Iterator<Item = Condition> {
        self.clauses().filter_map(|clause| Some(clause.when.as_ref()?.0.clone()))
    }

    /// Call this before the exploration that the terms are applied to.
    pub(super) fn roster(
        &self,
        release: &Release<'_>,
        options: &Options,
    ) -> Result<Option<Roster>> {
        let names_anyone = self.clauses().any(|clause| clause.who != Who::Anyone);
        if names_anyone { Roster::of_defaults(release, options) } else { Ok(None) }
    }
}

impl Clause {
    pub fn is_about_anyone(&self) -> bool {
        self.who == Who::Anyone
    }

    /// `permatrix.yaml:7: the reason`
    pub fn citation(&self) -> String {
        match &self.reason {
            Some(reason) => format!("{}: {}", self.location, reason.trim()),
            None => self.location.to_string(),
        }
    }
}

impl<'a> Contract<'a> {
    pub fn new(
        terms: &'a Terms,
        roster: Option<Roster>,
        holders: &'a Holders<'a>,
        fixed: impl FnOnce() -> Result<Fixed>,
        space: &Space,
        world: &PermissionModel,
    ) -> Result<Contract<'a>> {
        let (parties, required, forbidden, needed) = Default::default();
        let mut contract = Contract { terms, parties, required, forbidden, needed };
        if !terms.has_clauses() {
            return Ok(contract);
        }
        let (roster, fixed) = (roster.unwrap_or_else(|| Roster::new(holders, world)), fixed()?);
        contract.parties = Party::all(holders, &roster, space, world);

        let term = |clause: &'a Clause, parties: Vec<usize>| -> Result<Term<'a>> {
            if let Some(cause) = clause.unknown.first()
                && !is_past_catalogue(fixed.settings.cluster_version())
            {
                let newest = Catalogue::NEWEST_MINOR;
                let hint = format!("if it came after Kubernetes 1.{newest}, pass --kube-version");
                return Err(Error::at(clause.location.clone(), format!("{cause} ({hint})")));
            }
            roster.check(&clause.who).map_err(|cause| Error::at(clause.location.clone(), cause))?;
            let role = std::slice::from_ref(clause);
            let always = Term { clause, parties, when: Cond::TRUE, role, is_optional: false };
            let Some((condition, line)) = &clause.when else { return Ok(always) };
            for path in &condition.all_paths() {
                let at = Location { line: *line, ..clause.location.clone() };
                check_path(path, &fixed, space, world)
                    .map_err(|cause| Error::at(at, format!("when: {cause}")))?;
            }
            Ok(Term { when: condition.evaluate(space, &fixed), ..always })
        };
        for clause in &terms.required {
            contract.required.push(term(clause, contract.obliged(clause))?);
        }
        for clause in &terms.forbidden {
            contract.forbidden.push(term(clause, contract.named(&clause.who))?);
        }
        for &NeededRole { clauses: ref role, is_optional } in &terms.needs.roles {
            let parties = match role.first() {
                Some(clause) if !clause.is_about_anyone() => contract.named(&clause.who),
                _ => contract.likeliest(role, terms.needs.clauses()),
            };
            for clause in role {
                contract.needed.push(Term { role, is_optional, ..term(clause, parties.clone())? });
            }
        }
        Ok(contract)
    }

    fn named(&self, who: &Who) -> Vec<usize> {
        (0..self.parties.len()).filter(|index| self.parties[*index].listing.is(who)).collect()
    }

    /// An account needs its permissions where something runs as it, if the chart has such a workload.
    fn running(&self, mut parties: Vec<usize>) -> Vec<usize> {
        let workloads = self.parties.iter().filter(|party| party.holder.workload.is_some());
        let accounts: Vec<_> = workloads.map(|party| &party.holder.usual).collect();
        parties.retain(|index| {
            let holder = self.parties[*index].holder;
            holder.workload.is_some() || !accounts.contains(&&holder.usual)
        });
        parties
    }

    /// A requirement that names nobody is about those who are ever given any of it.
    fn obliged(&self, clause: &Clause) -> Vec<usize> {
        let named = self.running(self.named(&clause.who));
        let is_given = |index: &usize| self.parties[*index].score(&clause.actions) > 0;
        match clause.is_about_anyone() && named.iter().any(is_given) {
            true => named.into_iter().filter(is_given).collect(),
            false => named,
        }
    }

    /// The parties of the account that is given the most of a role, and then of all needs.
    fn likeliest<'c>(
        &self,
        role: &[Clause],
        all: impl Iterator<Item = &'c Clause> + Clone,
    ) -> Vec<usize> {
        let running = self.running(self.named(&Who::Anyone));
        let likeness = |index: &&usize| {
            let party = &self.parties[**index];
            let own = party.score(role.iter().flat_map(|clause| &clause.actions));
            let overall = party.score(all.clone().flat_map(|clause| &clause.actions));
            let by_default = party.managed.holds(&Default::default());
            (own, overall, party.holder.workload.is_some(), by_default, Reverse(**index))
        };
        let best =
            running.iter().max_by_key(likeness).map(|index| &self.parties[*index].holder.usual);
        running
            .into_iter()
            .filter(|index| Some(&self.parties[*index].holder.usual) == best)
            .collect()
    }

    pub fn parties_of<'b>(&'b self, term: &'b Term) -> impl Iterator<Item = &'b Party<'a>> + Clone {
        term.parties.iter().map(|index| &self.parties[*index])
    }

    /// What was not checked, and what the audit logs cover.
    pub fn notes(&self, world: &PermissionModel) -> Vec<String> {
        let terms = self.terms;
        let mut notes: Vec<String> = terms.usage.iter().flat_map(Usage::notes).collect();
        notes.extend(terms.needs.notes.iter().cloned());
        notes.extend(
            terms
                .forbidden
                .iter()
                .flat_map(|it| spelling::near_misses(&it.actions, &it.location, world)),
        );
        for clause in terms.clauses() {
            let (location, newest) = (&clause.location, Catalogue::NEWEST_MINOR);
            notes.extend(clause.unknown.iter().map(|cause| {
                format!(
                    "{location} is taken as written, though up to Kubernetes 1.{newest} {cause}"
                )
            }));
        }
        for term in self.required.iter().chain(&self.needed) {
            if !self.parties_of(term).any(|party| party.managed.intersects(term.when)) {
                notes.push(format!(
                    "{} was not checked: under no values tried does it apply to an account that the chart binds to a role.",
                    term.clause.location
                ));
            }
        }
        notes
    }
}
