//! What a chart is held to: the clauses of `permatrix.yaml`, needs files and audit logs.

mod audience;
mod entry;
mod forbidden_names;
mod init;
mod kustomization;
mod needs;
mod principal;
mod principal_names;
mod spelling;

use crate::pods::WorkloadName;
use permatrix_chart::FileTable;
use std::cmp::Reverse;

use permatrix_chart::Release;
use permatrix_cond::Cond;
use permatrix_explore::{Condition, Error, FixedInputs, Location, Options, Result, Space};
use permatrix_rbac::Catalogue;

use super::api_history::is_past_catalogue;
use super::audit::AuditUsage;
use crate::permissions::PermissionModel;
use crate::permissions::holders::Holders;
use needs::NeededRole;
use principal_names::{Who, short};
use spelling::check_path;

pub(super) use entry::{Clause, ClauseScope, WrittenClause, WrittenScope, actions, clauses};
pub use init::starting_contract;
pub use needs::Needs;
pub(super) use principal::{Principal, aligned, allows, is_cluster_scoped};
pub(super) use principal_names::{PrincipalNames, matches_glob};
pub(super) use spelling::check_spelling;

/// Everything that the chart is held to, as data that no exploration ends.
#[derive(Clone, Debug, Default)]
pub struct Terms {
    pub(super) required: Vec<Clause>,
    pub(super) forbidden: Vec<Clause>,
    pub(super) forbidden_privileges: Vec<Clause>,
    pub needs: Needs,
    pub usage: Option<AuditUsage>,
}

/// A clause, and whom and which configurations it is about.
pub(super) struct AppliedClause<'a> {
    pub clause: &'a Clause,
    /// Indices into [`Contract::principals`].
    pub principals: Vec<usize>,
    pub when: Cond,
    /// The rules of the same needed role, or else just the clause.
    pub role: &'a [Clause],
    /// It is met if any values grant it.
    pub is_optional: bool,
}

/// The terms, applied to one exploration.
pub(super) struct Contract<'a> {
    pub terms: &'a Terms,
    pub principals: Vec<Principal<'a>>,
    pub required: Vec<AppliedClause<'a>>,
    pub forbidden: Vec<AppliedClause<'a>>,
    pub needed: Vec<AppliedClause<'a>>,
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
    pub(super) fn principal_names(
        &self,
        release: &Release<'_>,
        options: &Options,
    ) -> Result<Option<PrincipalNames>> {
        let names_anyone = self.clauses().any(|clause| clause.who != Who::Anyone);
        if names_anyone { PrincipalNames::of_defaults(release, options) } else { Ok(None) }
    }
}

impl Clause {
    pub fn is_about_anyone(&self) -> bool {
        self.who == Who::Anyone
    }

    /// Where its `when` holds.
    pub fn applies(&self, fixed: &FixedInputs, space: &Space, sources: &FileTable) -> Result<Cond> {
        let Some((condition, line)) = &self.when else { return Ok(Cond::TRUE) };
        for path in &condition.all_paths() {
            let at = Location { line: *line, ..self.location.clone() };
            check_path(path, fixed, space, sources)
                .map_err(|cause| Error::at(at, format!("when: {cause}")))?;
        }
        Ok(condition.evaluate(space, fixed))
    }

    /// Whether it is about this workload of a release that is called `release`.
    pub fn is_about(&self, workload: &WorkloadName, release: &str) -> bool {
        let Who::Workload(glob) = &self.who else { return true };
        let glob = glob.strip_prefix(&format!("{}/", workload.kind)).unwrap_or(glob);
        let own = workload.name.strip_prefix(&format!("{release}-")).unwrap_or(&workload.name);
        [glob, short(glob)]
            .iter()
            .any(|glob| matches_glob(glob, &workload.name) || matches_glob(glob, own))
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
        principal_names: Option<PrincipalNames>,
        holders: &'a Holders<'a>,
        fixed: impl FnOnce() -> Result<FixedInputs>,
        space: &Space,
        model: &PermissionModel,
    ) -> Result<Contract<'a>> {
        let (principals, required, forbidden, needed) = Default::default();
        let mut contract = Contract { terms, principals, required, forbidden, needed };
        if !terms.has_clauses() {
            return Ok(contract);
        }
        let (principal_names, fixed) =
            (principal_names.unwrap_or_else(|| PrincipalNames::new(holders, model)), fixed()?);
        contract.principals = Principal::all(holders, &principal_names, space, model);

        let term = |clause: &'a Clause, principals: Vec<usize>| -> Result<AppliedClause<'a>> {
            if let Some(cause) = clause.unknown.first()
                && !is_past_catalogue(fixed.settings.cluster_version())
            {
                let newest = Catalogue::NEWEST_MINOR;
                let hint = format!("if it came after Kubernetes 1.{newest}, pass --kube-version");
                return Err(Error::at(clause.location.clone(), format!("{cause} ({hint})")));
            }
            principal_names
                .check(&clause.who)
                .map_err(|cause| Error::at(clause.location.clone(), cause))?;
            let role = std::slice::from_ref(clause);
            let when = clause.applies(&fixed, space, &model.sources)?;
            Ok(AppliedClause { clause, principals, when, role, is_optional: false })
        };
        for clause in &terms.required {
            contract.required.push(term(clause, contract.obliged(clause))?);
        }
        for clause in &terms.forbidden {
            contract.forbidden.push(term(clause, contract.named(&clause.who))?);
        }
        for &NeededRole { clauses: ref role, is_optional } in &terms.needs.roles {
            let principals = match role.first() {
                Some(clause) if !clause.is_about_anyone() => contract.named(&clause.who),
                _ => contract.likeliest(role, terms.needs.clauses()),
            };
            for clause in role {
                contract.needed.push(AppliedClause {
                    role,
                    is_optional,
                    ..term(clause, principals.clone())?
                });
            }
        }
        Ok(contract)
    }

    fn named(&self, who: &Who) -> Vec<usize> {
        (0..self.principals.len()).filter(|index| self.principals[*index].listing.is(who)).collect()
    }

    /// An account needs its permissions where something runs as it, if the chart has such a workload.
    fn running(&self, mut principals: Vec<usize>) -> Vec<usize> {
        let workloads =
            self.principals.iter().filter(|principal| principal.holder.workload.is_some());
        let accounts: Vec<_> = workloads.map(|principal| &principal.holder.usual).collect();
        principals.retain(|index| {
            let holder = self.principals[*index].holder;
            holder.workload.is_some() || !accounts.contains(&&holder.usual)
        });
        principals
    }

    /// A requirement that names nobody is about those who are ever given any of it.
    fn obliged(&self, clause: &Clause) -> Vec<usize> {
        let named = self.running(self.named(&clause.who));
        let is_given = |index: &usize| self.principals[*index].score(&clause.actions) > 0;
        match clause.is_about_anyone() && named.iter().any(is_given) {
            true => named.into_iter().filter(is_given).collect(),
            false => named,
        }
    }

    /// The principals of the account that is given the most of a role, and then of all needs.
    fn likeliest<'c>(
        &self,
        role: &[Clause],
        all: impl Iterator<Item = &'c Clause> + Clone,
    ) -> Vec<usize> {
        let running = self.running(self.named(&Who::Anyone));
        let likeness = |index: &&usize| {
            let principal = &self.principals[**index];
            let own = principal.score(role.iter().flat_map(|clause| &clause.actions));
            let overall = principal.score(all.clone().flat_map(|clause| &clause.actions));
            let by_default = principal.managed.holds(&Default::default());
            (own, overall, principal.holder.workload.is_some(), by_default, Reverse(**index))
        };
        let best =
            running.iter().max_by_key(likeness).map(|index| &self.principals[*index].holder.usual);
        running
            .into_iter()
            .filter(|index| Some(&self.principals[*index].holder.usual) == best)
            .collect()
    }

    pub fn principals_of<'b>(
        &'b self,
        term: &'b AppliedClause,
    ) -> impl Iterator<Item = &'b Principal<'a>> + Clone {
        term.principals.iter().map(|index| &self.principals[*index])
    }

    /// What was not checked, and what the audit logs cover.
    pub fn notes(&self, model: &PermissionModel) -> Vec<String> {
        let terms = self.terms;
        let mut notes: Vec<String> = terms.usage.iter().flat_map(AuditUsage::notes).collect();
        notes.extend(terms.needs.notes.iter().cloned());
        notes.extend(
            terms
                .forbidden
                .iter()
                .flat_map(|it| spelling::near_misses(&it.actions, &it.location, model)),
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
            if !self.principals_of(term).any(|principal| principal.managed.intersects(term.when)) {
                notes.push(format!(
                    "{} was not checked: under no values tried does it apply to an account that the chart binds to a role.",
                    term.clause.location
                ));
            }
        }
        notes
    }
}
