//! Which privileges the pods gain and lose.

use super::identical;
use crate::pods::passed_fields;
use permatrix_cond::Dimension;
use permatrix_explore::UndecidedPlace;
use permatrix_explore::differ_in_bystanders_only;
use std::collections::{BTreeMap, BTreeSet};

use permatrix_cond::{Cond, Configuration};
use permatrix_explore::{
    Attempt, Location, Options, Renderer, Result, SearchLimits, SearchOutcome, Space,
    WitnessSearch, explore_with,
};
use permatrix_rbac::pods::{Control, Level};
use permatrix_value::Site;
use serde::Serialize;

use super::pair::{NEW, OLD, considered, options_for, witness_of};
use super::{Direction, Note, Topic};
use crate::pods::{
    Grounded, PodModel, Pods, Workload, WorkloadName, Workloads, counterparts, open_inputs,
    pod_interest, replayed_workloads, workloads,
};

const LIMITS: SearchLimits = SearchLimits { attempts: 30, replays: 4 };

#[derive(Clone, Debug, Default)]
pub struct PodChanges {
    pub privileges: Vec<PrivilegeChange>,
    /// What is undecided where the change reaches, and the open inputs that it brings.
    pub notes: Vec<Note>,
    /// A pod runs, or has an account or a token, where it did not.
    pub(super) has_new_pods: bool,
}

/// What one workload gains or loses of one control under one condition.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PrivilegeChange {
    pub workload: WorkloadName,
    pub control: &'static str,
    pub level: Level,
    #[serde(skip)]
    pub title: &'static str,
    pub details: Vec<String>,
    pub direction: Direction,
    pub when_text: String,
    /// If not, `when_text` may be too wide.
    pub exact: bool,
    pub by_default: bool,
    /// Helm's arguments with which renders of both sides show it. `None` if it is neither shown nor ruled out.
    pub witness: Option<Vec<String>>,
    /// On the side that has it.
    pub sources: BTreeSet<Location>,
}

/// With each doubt, the side and the lines of the templates that run into it.
#[derive(Default)]
pub(super) struct Findings {
    shown: PodChanges,
    unconfirmed: Vec<(usize, Location, PrivilegeChange)>,
    undecided: Vec<(usize, Vec<Location>, Note)>,
}

struct Sides<'a> {
    renderers: &'a [Renderer<'a>; 2],
    space: &'a Space,
    models: &'a [PodModel],
    /// Where both render.
    care: Cond,
    passed: Vec<Dimension>,
}

struct Candidate<'a> {
    /// On the side that has it, and on the other.
    names: (&'a WorkloadName, Option<&'a WorkloadName>),
    control: &'static Control,
    direction: Direction,
    details: Vec<String>,
    grounds: Grounded,
}

impl PodChanges {
    pub fn is_undecided(&self) -> bool {
        self.notes.iter().any(|it| it.topic == Topic::Undecided)
    }
}

impl Findings {
    /// A doubt counts only in a template that the change can reach.
    pub fn within_reach(self, is_touched: impl Fn(usize, &Location) -> bool) -> PodChanges {
        let mut changes = self.shown;
        changes.privileges.extend(
            self.unconfirmed.into_iter().filter(|it| is_touched(it.0, &it.1)).map(|it| it.2),
        );
        let undecided =
            self.undecided.into_iter().filter(|it| it.1.iter().any(|at| is_touched(it.0, at)));
        // The new side's lines speak for both.
        let (old, new): (Vec<_>, Vec<_>) = undecided.map(|it| it.2).partition(|it| it.in_old);
        changes
            .notes
            .extend(old.into_iter().filter(|was| new.iter().all(|it| it.message != was.message)));
        changes.notes.extend(new);
        changes
    }
}

pub(super) fn compare(renderers: &[Renderer<'_>; 2], options: &Options) -> Findings {
    explored(renderers, options).unwrap_or_else(|error| {
        let notes = vec![Note::new(
            Topic::Undecided,
            format!("The pods could not be compared: {error}"),
            None,
        )];
        Findings { shown: PodChanges { notes, ..PodChanges::default() }, ..Findings::default() }
    })
}

fn explored(renderers: &[Renderer<'_>; 2], options: &Options) -> Result<Findings> {
    let releases = renderers.each_ref().map(|it| it.release);
    let interest = pod_interest(&releases);
    if identical::but_for_templates(releases[OLD], releases[NEW])
        && differ_in_bystanders_only(renderers, &interest)
    {
        return Ok(Findings::default());
    }
    let exploration =
        explore_with::<Pods>(&renderers.each_ref(), &interest, &options_for(releases, options))?;
    let (space, models) = (&exploration.space, &exploration.models[..]);
    let scopes = [OLD, NEW].map(|side| models[side].facts_scope());
    let care = considered(releases, space) - scopes[OLD].hopeless - scopes[NEW].hopeless;
    let all = [OLD, NEW].map(|side| workloads(space, &models[side], !scopes[side].hopeless));
    let [was, now] = [OLD, NEW].map(|side| open_inputs(space, &models[side], care));
    let passed = passed_fields(space, &[&was[..], &now].concat());
    let sides = Sides { renderers, space, models, care, passed };
    let mut findings = Findings::default();
    let mut candidates = Vec::new();
    for direction in [Direction::Gained, Direction::Lost] {
        let (has, lacks) = direction.sides();
        for (own, other) in counterparts(&all[has], &all[lacks]) {
            candidates.extend(sides.candidates(direction, own, other));
            findings.shown.has_new_pods |=
                has == NEW && sides.runs_anew(own.1, other.map(|it| it.1));
        }
    }
    sides.confirm(candidates, !(scopes[OLD].fails | scopes[NEW].fails), &mut findings);
    for (side, model) in models.iter().enumerate() {
        for place in model
            .undecided_by_line()
            .iter()
            .filter(|it| it.when.intersects(care) && !sides.has_twin(side, it))
        {
            let note = Note::new(
                Topic::Undecided,
                space.labels(place.when).explain_text(&place.reason),
                Some(model.locate(place.site)),
            );
            // A limit on the whole exploration has no line, and bears on every workload.
            let is_limit = place.site.line == 0;
            let workloads = all[side].values().flat_map(|it| &it.runs.sites).filter(|_| is_limit);
            let templates = workloads.chain([&place.site]).map(|it| sides.template(side, *it));
            findings.undecided.push((
                side,
                templates.collect(),
                Note { in_old: side == OLD, ..note },
            ));
        }
    }
    for input in now.into_iter().filter(|it| was.iter().all(|old| !it.path.starts_with(&old.path)))
    {
        findings.shown.notes.push(Note::new(
            Topic::OpenInput,
            input.path.to_string(),
            Some(input.location),
        ));
    }
    Ok(findings)
}

type Named<'a> = (&'a WorkloadName, &'a Workload);

impl Sides<'_> {
    fn template(&self, side: usize, site: Site) -> Location {
        self.models[side].locate(self.models[side].outermost(site))
    }

    /// Whether the other side has the same doubt on a line that reads the same. What lies behind it is then compared
    /// as far as it may hold. That does not go for a whole file, of which nothing is known.
    fn has_twin(&self, side: usize, place: &UndecidedPlace) -> bool {
        let (own, other) = (&self.models[side], &self.models[NEW - side]);
        let is_twin = |it: &UndecidedPlace| {
            it.reason == place.reason && other.line(it.site).trim() == own.line(place.site).trim()
        };
        place.site.line > 1 && other.undecided.iter().any(is_twin)
    }

    fn runs_anew(&self, own: &Workload, other: Option<&Workload>) -> bool {
        let Some(other) = other else { return true };
        let accounts = own.accounts.iter().map(|(account, it)| {
            it.when - other.accounts.get(account).map_or(Cond::FALSE, |was| was.when)
        });
        accounts
            .chain([own.token.when - other.token.when])
            .any(|it| it.surely().intersects(self.care))
    }

    fn candidates<'w>(
        &self,
        direction: Direction,
        own: Named<'w>,
        other: Option<Named<'w>>,
    ) -> Vec<Candidate<'w>> {
        let mut candidates = Vec::new();
        for (control, details) in own.1.causes() {
            let mut alike = Vec::<(Vec<String>, Grounded)>::new();
            for (detail, grounds) in details {
                let had = other.map_or(Cond::FALSE, |it| it.1.has(control, detail));
                // What is undecided alike on both sides is no change.
                let differs = (grounds.when.possibly() - had.possibly())
                    | (grounds.when.surely() - had.surely());
                let when = ((grounds.when - had) & differs).at_baseline(&self.passed);
                match alike.iter_mut().find(|it| it.1.when == when) {
                    _ if !when.intersects(self.care) => {}
                    Some((texts, known)) => {
                        texts.push(detail.clone());
                        *known = Grounded { when, ..Grounded::union([known, grounds]) };
                    }
                    None => {
                        alike.push((vec![detail.clone()], Grounded { when, ..grounds.clone() }))
                    }
                }
            }
            let names = (own.0, other.map(|it| it.0));
            candidates.extend(alike.into_iter().map(|(details, grounds)| Candidate {
                names,
                control,
                direction,
                details,
                grounds,
            }));
        }
        candidates
    }

    fn confirm(&self, candidates: Vec<Candidate<'_>>, renders: Cond, findings: &mut Findings) {
        let (space, mut replays) =
            (self.space, BTreeMap::<Configuration, [Option<Workloads>; 2]>::new());
        let wanted = candidates.iter().map(|it| it.grounds.when & self.care & renders);
        let outcomes = WitnessSearch::new(space, LIMITS).find_each(wanted, |at, batch| {
            let failure = self.models.iter().find_map(|it| it.failure_at(at));
            let render = |side: usize| {
                replayed_workloads(
                    &self.renderers[side],
                    &witness_of(space, &self.models[side], at),
                )
                .ok()
            };
            let attempts = batch.iter().map(|&(index, _)| match failure {
                Some(failure) => Attempt::Obstacle(failure.when.surely()),
                None if candidates[index].shows_in(
                    replays.entry(at.clone()).or_insert_with(|| [OLD, NEW].map(render)),
                ) =>
                {
                    Attempt::Shown(())
                }
                None => Attempt::Refuted,
            });
            attempts.collect()
        });
        let usual = space.simplest(self.care & renders).unwrap_or_default();
        for (Candidate { names, control, direction, details, grounds }, outcome) in
            candidates.into_iter().zip(outcomes)
        {
            // A value that was not varied might avert the failures that hide it.
            let is_hidden = !grounds.when.intersects(self.care & renders);
            if !is_hidden && matches!(outcome, SearchOutcome::Exhausted(left) if left.is_false()) {
                continue;
            }
            let at = outcome.found().map(|(at, ())| at);
            let change = PrivilegeChange {
                workload: names.0.clone(),
                control: control.id,
                level: control.level,
                title: control.title,
                details,
                direction,
                when_text: space.phrase(grounds.when.possibly(), self.care).to_string(),
                exact: space.is_exact(grounds.when, self.care),
                by_default: at.as_ref() == Some(&usual),
                witness: at.map(|at| space.witness(&at).args()),
                sources: grounds.sources,
            };
            let side = direction.sides().0;
            match grounds.sites.first().filter(|_| {
                change.witness.is_none() && !grounds.when.surely().intersects(self.care)
            }) {
                Some(site) => findings.unconfirmed.push((side, self.template(side, *site), change)),
                None => findings.shown.privileges.push(change),
            }
        }
    }
}

impl Candidate<'_> {
    /// Whether a workload of its kind breaks the control in a way that its counterpart does not.
    fn shows_in(&self, rendered: &[Option<Workloads>; 2]) -> bool {
        let (has, lacks) = self.direction.sides();
        let (Some(own), Some(others)) = (&rendered[has], &rendered[lacks]) else { return false };
        let (name, counterpart) = self.names;
        let is_meant =
            |it: &WorkloadName| it == name || it.kind == name.kind && !own.contains_key(name);
        counterparts(own, others).into_iter().filter(|it| is_meant(it.0.0)).any(
            |((_, workload), other)| {
                let other = other.filter(|_| counterpart.is_some());
                let details = workload.breaches.get(self.control).into_iter().flatten();
                details.into_iter().any(|(detail, _)| {
                    other.is_none_or(|it| it.1.has(self.control, detail).is_false())
                })
            },
        )
    }
}
