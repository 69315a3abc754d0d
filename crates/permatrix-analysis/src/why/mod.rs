//! When one permission is granted, by which lines, and which flags turn it on and off.

mod trace;

use permatrix_cond::Cond;
use permatrix_cond::Configuration;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use permatrix_explore::{Error, Limits, Renderer, Reproduction, Result, WitnessSearch};
use permatrix_rbac::{Catalogue, Permission, Target, Way, did_you_mean};
use serde::Serialize;

use crate::analyze::{Study, Verdict};
use crate::permissions::{Renames, Snapshot, explained};

pub use trace::{Step, Trace};

const LIMITS: Limits = Limits::replays(12);

/// When anyone may use the verb on the resource.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    pub verb: String,
    /// What the user's spelling can mean, or those meanings that are granted if any are.
    pub resources: Vec<String>,
    #[serde(flatten)]
    pub verdict: Verdict,
    pub turn_on: Reproduction,
    pub turn_off: Reproduction,
    pub grants: Vec<Granted>,
    /// The values whose collisions grant it in ways that are left out.
    #[serde(skip)]
    pub colliding: Vec<String>,
}

/// One permission that allows it, as it is written.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Granted {
    #[serde(flatten)]
    pub permission: Permission,
    #[serde(flatten)]
    pub verdict: Verdict,
    pub turn_on: Reproduction,
    pub ways: Vec<Trace>,
}

/// Finds the flags for many permissions, and renders each configuration once.
struct FlagFinder<'a> {
    study: &'a Study<'a>,
    search: WitnessSearch<'a>,
    renderer: Renderer<'a>,
    /// `None` where the chart did not render.
    snapshots: RefCell<HashMap<Configuration, Option<Snapshot>>>,
}

impl FlagFinder<'_> {
    /// `when` is where some permission that `is_it` accepts is granted.
    fn turn(&self, on: bool, when: Cond, is_it: &dyn Fn(&Permission) -> bool) -> Reproduction {
        let wanted = if on { when } else { !when };
        self.search.reproduce(wanted, (&self.study.world, &self.study.scope), |at, witness| {
            let snapshots = &mut self.snapshots.borrow_mut();
            let snapshot = snapshots
                .entry(at.clone())
                .or_insert_with(|| Snapshot::replay(&self.renderer, witness).ok());
            snapshot.as_ref().is_some_and(|it| it.permissions.keys().any(is_it) == on)
        })
    }
}

impl Answer {
    /// The verb and the resource are as the user typed them.
    pub fn new(study: &Study, renames: &Renames, verb: &str, resource: &str) -> Result<Answer> {
        let verb = verb.to_lowercase();
        check_verb(&verb, study)?;
        let mut targets = study.targets(resource)?;
        let is_granted =
            |it: &Target| renames.permissions.keys().any(|held| held.reaches(&verb, it));
        if targets.iter().any(is_granted) {
            targets.retain(is_granted);
        }
        let allows = |held: &Permission| targets.iter().any(|target| held.reaches(&verb, target));
        let mut allowing: Vec<_> = renames.permissions.iter().filter(|it| allows(it.0)).collect();
        allowing.sort_by_key(|(held, _)| held.subject.is_unbound_role());

        // A role that nothing binds lets nobody do anything, and counts only if there is nothing else.
        let is_bound = allowing.iter().any(|(held, _)| !held.subject.is_unbound_role());
        let counts = |held: &Permission| allows(held) && held.subject.is_unbound_role() != is_bound;
        let when = Cond::any(allowing.iter().filter(|it| counts(it.0)).map(|it| it.1.when));
        let costs = study.flag_costs(renames);
        let search = FlagFinder {
            study,
            search: WitnessSearch::new(&study.space, LIMITS).by_costs(&costs),
            renderer: Renderer::new(study.release),
            snapshots: RefCell::default(),
        };
        let spellings = spellings(study, renames, &allows);
        let grants = allowing.iter().map(|&(held, grant)| Granted {
            permission: explained(&study.space.stand_ins(grant.when), held),
            verdict: study.verdict(grant.when, study.care),
            turn_on: search.turn(true, grant.when, &|other| {
                spellings.get(held).is_some_and(|all| all.contains(other))
            }),
            ways: traces(study, &grant.ways),
        });
        Ok(Answer {
            resources: targets.iter().map(Target::to_string).collect(),
            verdict: study.verdict(when, study.care),
            turn_on: search.turn(true, when, &counts),
            turn_off: search.turn(false, when, &counts),
            grants: grants.collect(),
            colliding: renames.colliding_values(&study.space, &allows),
            verb,
        })
    }
}

/// Any word can be a verb, so only a near miss is refused.
fn check_verb(verb: &str, study: &Study) -> Result<()> {
    let usual = Catalogue::kubernetes().resources().flat_map(|resource| resource.verbs.clone());
    let written = study.world.facts.permissions.keys().map(|held| &*held.verb);
    let known: BTreeSet<&str> = written.chain(usual.map(|verb| -> &str { verb })).collect();
    match did_you_mean(verb, known.iter().copied()).filter(|_| !known.contains(verb)) {
        Some(meant) => {
            Err(Error::invalid(format!("no verb is called {verb:?}; did you mean {meant}?")))
        }
        None => Ok(()),
    }
}

/// For each wanted permission under its usual names, all that it can be called.
fn spellings<'a>(
    study: &'a Study<'a>,
    renames: &Renames,
    is_wanted: &dyn Fn(&Permission) -> bool,
) -> BTreeMap<Permission, BTreeSet<&'a Permission>> {
    let mut spellings = BTreeMap::<_, BTreeSet<_>>::new();
    for (held, grant) in study.world.facts.permissions.iter().filter(|it| is_wanted(it.0)) {
        for way in &grant.ways {
            spellings.entry(renames.usual(held, way)).or_default().insert(held);
        }
    }
    spellings
}

/// One for each pair of a rule and a binding, however often the templates run them.
fn traces(study: &Study, ways: &[Way]) -> Vec<Trace> {
    let mut alike = BTreeMap::<_, Vec<&Way>>::new();
    for way in ways {
        let binding = way.binding.map(|binding| study.world.locate(binding.site));
        alike.entry((study.world.locate(way.site), binding)).or_default().push(way);
    }
    alike.into_values().filter_map(|ways| Trace::new(study, &ways)).collect()
}
