//! What audit logs show of the permissions of one release. Memory does not grow with a log's length.

mod event;
mod exports;
mod lines;
mod omissions;
mod records;
mod review;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;

use jiff::Timestamp;
use permatrix_chart::Release;
use permatrix_explore::{Error, Renderer, Result, Witness};
use permatrix_objects::Name;
use permatrix_rbac::{Coverage, Permission, Subject};

use crate::permissions::{Snapshot, accounts};
use event::{Checks, Event, User};
use omissions::Omissions;

/// The most names for which limiting a rule is worth suggesting.
const MAX_NAMES: usize = 3;
/// The most distinct actions that are remembered for one wildcard, and among denials.
const MAX_ACTIONS: usize = 1000;
const MAX_STRANGERS: usize = 8;

/// The names or namespaces that requests had, as long as each had one and they are few.
#[derive(Clone, Debug)]
pub(crate) struct FewNames(Option<BTreeSet<Name>>);

/// The requests for one verb on one resource.
#[derive(Clone, Debug, Default)]
pub(crate) struct Requests {
    pub namespaces: FewNames,
    pub names: FewNames,
}

/// By subject, verb and resource.
type Actions = BTreeMap<Permission, Requests>;

#[derive(Clone, Debug)]
pub struct AuditUsage {
    granted: Snapshot,
    /// Those of the release, with or without permissions.
    accounts: Vec<Subject>,
    tally: Tally,
}

#[derive(Clone, Debug, Default)]
struct Tally {
    events: u64,
    /// The first and the last request.
    period: Option<(Timestamp, Timestamp)>,
    /// What all of the logs leave out.
    omits: Option<Omissions>,
    /// The chart's subjects that made a request.
    heard: BTreeSet<Subject>,
    /// A few other service accounts that did.
    strangers: BTreeSet<String>,
    /// For each permission of the release, what it allowed.
    used: BTreeMap<Permission, Actions>,
    denied: Actions,
    /// Sentences on the parts of the logs that were not read.
    left_out: Vec<String>,
}

impl Default for FewNames {
    fn default() -> FewNames {
        FewNames(Some(BTreeSet::new()))
    }
}

impl FewNames {
    fn add(&mut self, name: Option<&Name>) {
        self.0 = self.0.take().zip(name).and_then(|(mut names, name)| {
            names.insert(name.clone());
            (names.len() <= MAX_NAMES).then_some(names)
        });
    }

    pub fn get(&self) -> Option<&BTreeSet<Name>> {
        self.0.as_ref()
    }
}

impl Requests {
    /// Permissions that allow all of these requests for an action.
    pub fn requests(&self, action: &Permission) -> Vec<Permission> {
        let each = |few: &FewNames| {
            few.get().map_or(vec![None], |all| all.iter().cloned().map(Some).collect())
        };
        let mut requests = Vec::new();
        for namespace in each(&self.namespaces) {
            requests.extend(each(&self.names).into_iter().map(|resource_name| Permission {
                namespace: namespace.clone(),
                resource_name,
                ..action.clone()
            }));
        }
        requests
    }
}

fn record(actions: &mut Actions, request: &Permission) {
    let action = Permission { namespace: None, resource_name: None, ..request.clone() };
    if actions.len() < MAX_ACTIONS || actions.contains_key(&action) {
        let seen = actions.entry(action).or_default();
        seen.namespaces.add(request.namespace.as_ref());
        seen.names.add(request.resource_name.as_ref());
    }
}

fn subjects<'a>(granted: &'a Snapshot, accounts: &'a [Subject]) -> BTreeSet<&'a Subject> {
    // Any pod of the namespace may run as `default`.
    let own = accounts.iter().filter(|account| &*account.name != "default");
    let subjects = granted.permissions.keys().map(|held| &held.subject).chain(own);
    subjects.filter(|subject| !subject.is_unbound_role()).collect()
}

impl AuditUsage {
    /// The release is what was installed while the logs were written.
    pub fn new(release: &Release<'_>) -> Result<AuditUsage> {
        let renderer = Renderer::new(release);
        let (granted, accounts) =
            (Snapshot::of(&renderer)?, accounts(&renderer, &Witness::default())?);
        Ok(AuditUsage { granted, accounts, tally: Tally::default() })
    }

    /// Adds a log as the API server or a cloud writes it, plain or gzipped.
    pub fn read(&mut self, name: &str, log: impl Read) -> Result<()> {
        let (subjects, tally) = (subjects(&self.granted, &self.accounts), &mut self.tally);
        let coverage: Coverage = self.granted.permissions.keys().collect();
        let left_out =
            records::for_each_event(name, log, |event| tally.add(event, &subjects, &coverage))?;
        tally.left_out.extend(left_out);
        Ok(())
    }

    /// Refuses logs that say nothing about the release: all would seem unused.
    pub fn check_is_about_release(&self) -> Result<()> {
        if !self.tally.heard.is_empty() {
            return Ok(());
        }
        let listed =
            |names: Vec<String>| if names.is_empty() { "none".into() } else { names.join(", ") };
        Err(Error::invalid(format!(
            "the audit log has no request from a subject of this release ({})\n\
             service accounts in the log: {}\n\
             pass the --release, --namespace and values with which the chart was installed",
            listed(
                subjects(&self.granted, &self.accounts).iter().map(ToString::to_string).collect()
            ),
            listed(self.tally.strangers.iter().cloned().collect()),
        )))
    }

    /// The denied actions, without names or namespaces, which are in [`Requests`].
    pub(crate) fn denied(&self) -> &Actions {
        &self.tally.denied
    }

    /// What the logs cover, and what they cannot show.
    pub fn notes(&self) -> Vec<String> {
        let Tally { events, period, heard, left_out, denied, .. } = &self.tally;
        let period = match period {
            Some((first, last)) => format!("from {first:.0} to {last:.0}"),
            None => "without timestamps".into(),
        };
        let mut notes = vec![format!(
            "The audit log has {events} events {period}. Unused is not proof of unneeded: the program may \
             need a permission only at start-up or after a failure, and the audit policy may leave requests out."
        )];
        let silent = subjects(&self.granted, &self.accounts)
            .into_iter()
            .filter(|subject| !heard.contains(subject));
        notes
            .extend(silent.map(|subject| {
                format!("{subject} made no request in the log, and is not judged.")
            }));
        notes.extend(self.unjudged());
        notes.extend(left_out.iter().cloned());
        if denied.len() == MAX_ACTIONS {
            notes.push(format!("Denials beyond the limit of {MAX_ACTIONS} kinds are left out."));
        }
        notes
    }
}

impl Tally {
    fn add(&mut self, event: &Event, subjects: &BTreeSet<&Subject>, coverage: &Coverage) {
        self.events += 1;
        if let Ok(time) = event.request_received_timestamp.0.parse::<Timestamp>() {
            let (first, last) = self.period.unwrap_or((time, time));
            self.period = Some((first.min(time), last.max(time)));
        }
        self.omits = Some(self.omits.unwrap_or(event.omits).and(event.omits));
        let mut credit = |user: &User, checks: &dyn Fn() -> Checks| {
            for subject in subjects.iter().filter(|subject| user.is(subject)) {
                self.credit(subject, checks(), coverage);
            }
        };
        match &event.impersonated_user {
            Some(other) => {
                credit(&event.user, &|| event.impersonation(other));
                credit(other, &|| event.checks());
            }
            None => credit(&event.user, &|| event.checks()),
        }
        let is_wanted = self.heard.is_empty() && self.strangers.len() < MAX_STRANGERS;
        let stranger =
            event.user.account().filter(|(namespace, _)| is_wanted && *namespace != "kube-system");
        self.strangers.extend(stranger.map(|(namespace, name)| format!("{namespace}/{name}")));
    }

    fn credit(&mut self, subject: &Subject, checks: Checks, coverage: &Coverage) {
        if !self.heard.contains(subject) {
            self.heard.insert(subject.clone());
        }
        let own = |request| Permission { subject: subject.clone(), ..request };
        for request in checks.allowed.into_iter().map(own) {
            for (held, _) in coverage.covering(&request) {
                record(self.used.entry(held.clone()).or_default(), &request);
            }
        }
        // A group's members have their own jobs, and their own roles for them.
        if let Some(request) = checks.denied.filter(|_| &*subject.kind != "Group") {
            record(&mut self.denied, &own(request));
        }
    }
}
