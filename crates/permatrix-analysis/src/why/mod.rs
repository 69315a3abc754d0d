//! When one permission is granted, by which lines, and which flags turn it on and off.

mod privilege;
mod trace;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use permatrix_cond::{Cond, Configuration};
use permatrix_explore::{Error, Renderer, Reproduction, Result, SearchLimits, WitnessSearch};
use permatrix_rbac::{Catalogue, Permission, ResourceTarget, Way, did_you_mean};
use serde::Serialize;

use crate::analyze::{ChartAnalysis, WordedCondition};
use crate::permissions::{Snapshot, UsualNames, explained};

pub use privilege::{Breach, PrivilegeExplanation};
pub use trace::{Trace, TraceLine};

const LIMITS: SearchLimits = SearchLimits::replays(12);

/// When anyone may use the verb on the resource.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    pub verb: String,
    /// What the user's spelling can mean, or those meanings that are granted if any are.
    pub resources: Vec<String>,
    #[serde(flatten)]
    pub verdict: WordedCondition,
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
    pub verdict: WordedCondition,
    pub turn_on: Reproduction,
    pub ways: Vec<Trace>,
}

/// Finds the flags for many permissions, and renders each configuration once.
struct FlagFinder<'a> {
    analysis: &'a ChartAnalysis<'a>,
    search: WitnessSearch<'a>,
    renderer: &'a Renderer<'a>,
    /// `None` where the chart did not render.
    snapshots: RefCell<HashMap<Configuration, Option<Snapshot>>>,
}

impl FlagFinder<'_> {
    /// `when` is where some permission that `is_it` accepts is granted.
    fn turn(&self, on: bool, when: Cond, is_it: &dyn Fn(&Permission) -> bool) -> Reproduction {
        let wanted = if on { when } else { !when };
        self.search.reproduce(
            wanted,
            (&self.analysis.model, &self.analysis.scope),
            |at, witness| {
                let snapshots = &mut self.snapshots.borrow_mut();
                let snapshot = snapshots
                    .entry(at.clone())
                    .or_insert_with(|| Snapshot::replay(self.renderer, witness).ok());
                snapshot.as_ref().is_some_and(|it| it.permissions.keys().any(is_it) == on)
            },
        )
    }
}

impl Explanation {
    /// The verb and the resource are as the user typed them.
    pub fn new(
        analysis: &ChartAnalysis,
        usual_names: &UsualNames,
        verb: &str,
        resource: &str,
    ) -> Result<Explanation> {
        let verb = verb.to_lowercase();
        check_verb(&verb, analysis)?;
        let mut targets = analysis.targets(resource)?;
        let is_granted = |it: &ResourceTarget| {
            usual_names.permissions.keys().any(|held| held.reaches(&verb, it))
        };
        if targets.iter().any(is_granted) {
            targets.retain(is_granted);
        }
        let allows = |held: &Permission| targets.iter().any(|target| held.reaches(&verb, target));
        let mut allowing: Vec<_> =
            usual_names.permissions.iter().filter(|it| allows(it.0)).collect();
        allowing.sort_by_key(|(held, _)| held.subject.is_unbound_role());

        // A role that nothing binds lets nobody do anything, and counts only if there is nothing else.
        let is_bound = allowing.iter().any(|(held, _)| !held.subject.is_unbound_role());
        let counts = |held: &Permission| allows(held) && held.subject.is_unbound_role() != is_bound;
        let when = Cond::any(allowing.iter().filter(|it| counts(it.0)).map(|it| it.1.when));
        let costs = analysis.flag_costs(usual_names);
        let finder = FlagFinder {
            analysis,
            search: WitnessSearch::new(&analysis.space, LIMITS).by_costs(&costs),
            renderer: &analysis.renderer,
            snapshots: RefCell::default(),
        };
        let spellings = spellings(analysis, usual_names, &allows);
        let grants = allowing.iter().map(|&(held, grant)| Granted {
            permission: explained(&analysis.space.labels(grant.when), held),
            verdict: analysis.verdict(grant.when, analysis.care),
            turn_on: finder.turn(true, grant.when, &|other| {
                spellings.get(held).is_some_and(|all| all.contains(other))
            }),
            ways: traces(analysis, &grant.ways),
        });
        Ok(Explanation {
            resources: targets.iter().map(ResourceTarget::to_string).collect(),
            verdict: analysis.verdict(when, analysis.care),
            turn_on: finder.turn(true, when, &counts),
            turn_off: finder.turn(false, when, &counts),
            grants: grants.collect(),
            colliding: usual_names.colliding_values(&analysis.space, &allows),
            verb,
        })
    }
}

/// Any word can be a verb, so only a near miss is refused.
fn check_verb(verb: &str, analysis: &ChartAnalysis) -> Result<()> {
    let usual = Catalogue::kubernetes().resources().flat_map(|resource| resource.verbs.clone());
    let written = analysis.model.facts.permissions.keys().map(|held| &*held.verb);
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
    analysis: &'a ChartAnalysis<'a>,
    usual_names: &UsualNames,
    is_wanted: &dyn Fn(&Permission) -> bool,
) -> BTreeMap<Permission, BTreeSet<&'a Permission>> {
    let mut spellings = BTreeMap::<_, BTreeSet<_>>::new();
    for (held, grant) in analysis.model.facts.permissions.iter().filter(|it| is_wanted(it.0)) {
        for way in &grant.ways {
            spellings.entry(usual_names.usual(held, way)).or_default().insert(held);
        }
    }
    spellings
}

/// One for each pair of a rule and a binding, however often the templates run them.
fn traces(analysis: &ChartAnalysis, ways: &[Way]) -> Vec<Trace> {
    let mut alike = BTreeMap::<_, Vec<&Way>>::new();
    for way in ways {
        let binding = way.binding.map(|binding| analysis.model.locate(binding.site));
        alike.entry((analysis.model.locate(way.site), binding)).or_default().push(way);
    }
    alike.into_values().filter_map(|ways| Trace::new(analysis, &ways)).collect()
}
