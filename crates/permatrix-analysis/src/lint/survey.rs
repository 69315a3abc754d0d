//! Renders the scenarios, within a limit, and keeps account of what they leave unexamined.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexSet;
use permatrix_chart::Error as ChartError;
use permatrix_explore::{Result, render};
use permatrix_template::GuardKind;
use rustc_hash::FxHashSet;

use super::case::Case;
use super::inputs::{Inputs, Scenario};
use super::observe::{Branch, Observation};
use super::rules::dangling_reference::Repertoire;
use super::samples::Style;
use super::search::{self, Goal};
use super::solver::Solver;
use super::subject::Subject;
use super::trials::Trials;

/// The work, in the units of [`Observation::work`], for the scenarios that only take a helper's branch in
/// yet another file, and for all others.
const MAX_REPEATED_WORK: usize = 300_000;
const MAX_WORK: usize = 4_000_000;
/// That of a file which prints nothing.
const LEAST_WORK: usize = 60;
const MAX_NAMED: usize = 3;

pub(super) struct Survey {
    pub tried: Vec<Scenario>,
    pub cases: Vec<Case>,
    pub repertoire: Repertoire,
    /// Those in which no file fails.
    sound: Vec<Scenario>,
    untaken: Vec<Branch>,
    branches: usize,
    skipped: usize,
    unjudged: BTreeSet<String>,
}

/// Why the release does not render as it is.
pub(super) fn refusal(subject: &Subject) -> Option<ChartError> {
    render(subject.engine, subject.release).err()
}

impl Survey {
    pub fn new(inputs: &Inputs, trials: &mut Trials, effort: u8) -> Result<Survey> {
        let subject = inputs.subject;
        let mut solver = Solver::new(inputs)?;
        let goals = search::goals(inputs, &mut solver);
        let defaults = trials.observe_all(inputs, &Scenario::new())?;
        // A file that is off by default is judged by its source.
        let costs = defaults.iter().enumerate().map(|(file, seen)| {
            LEAST_WORK + seen.work.max(subject.flow_of(file).map_or(0, |it| it.branches.len() / 2))
        });
        let (chosen, skipped) =
            within_limit(trials, &Vec::from_iter(costs), &goals.all, usize::from(effort.max(1)));
        inputs.samples.fit(search::fit_samples(inputs, trials, &chosen)?);

        let mut tried =
            IndexSet::<Scenario>::from_iter(solver.simplest(true.into()).or(Some(Scenario::new())));
        tried.extend(chosen.iter().map(|it| it.scenario.clone()));
        let files = || 0..subject.files.len();
        let run = |trials: &mut Trials, tried: &IndexSet<Scenario>, from: usize| {
            trials.run(
                inputs,
                tried[from..].iter().flat_map(|it| files().map(move |file| (file, it))),
                Style::Usual,
            )
        };
        run(trials, &tried, 0)?;
        let (first, seen) = (tried.len(), trials.all_seen());
        let needs = Repertoire::new(inputs, &seen).needs(&seen);
        tried.extend(search::without_providers(inputs, &mut solver, &needs));
        tried.extend(search::combined(inputs, trials, &solver, &chosen));
        run(trials, &tried, first)?;

        let seen = trials.all_seen();
        let repertoire = Repertoire::new(inputs, &seen);
        let taken = FxHashSet::from_iter(seen.iter().flat_map(|it| &it.1.branches));
        let sides =
            goals.branches.iter().filter(|it| it.1 != GuardKind::Else || subject.has_else(it.0));
        let (branches, untaken) =
            (sides.clone().count(), sides.filter(|it| !taken.contains(it)).copied().collect());
        let own = seen.iter().filter(|it| subject.flow_of(it.0).is_some());
        let unjudged = own
            .flat_map(|it| &it.1.unjudged)
            .filter(|it| !it.is_empty() && !it.starts_with("my-"))
            .cloned()
            .collect();
        let (cases, sound) = Default::default();
        let mut survey = Survey {
            tried: tried.into_iter().collect(),
            cases,
            repertoire,
            sound,
            untaken,
            branches,
            skipped,
            unjudged,
        };
        survey.gather(inputs, trials)?;
        Ok(survey)
    }

    fn gather(&mut self, inputs: &Inputs, trials: &mut Trials) -> Result<()> {
        let mut met = FxHashSet::default();
        for scenario in &self.tried {
            let files = trials.observe_all(inputs, scenario)?;
            let is_sound = files.iter().all(|it| !it.fails);
            let is_refused = files.iter().any(|it| it.fails && it.symptoms.is_empty());
            self.sound.extend(is_sound.then(|| scenario.clone()));
            let counts = |it: &(usize, &Arc<Observation>)| {
                (is_sound || it.1.fails && !is_refused)
                    && !it.1.symptoms.is_empty()
                    && met.insert(Arc::as_ptr(it.1))
            };
            let own = files.iter().enumerate().filter(counts);
            let own =
                own.flat_map(|(file, seen)| seen.symptoms.iter().map(move |it| (file, it.clone())));
            let dangling = is_sound.then(|| self.repertoire.symptoms(&files)).into_iter().flatten();
            self.cases.extend(own.chain(dangling).map(|(file, symptom)| Case {
                file,
                scenario: scenario.clone(),
                symptom,
            }));
        }
        Ok(())
    }

    /// Whether Helm takes the simplest scenario in which no file fails.
    pub fn has_rendered(&self, inputs: &Inputs) -> bool {
        let subject = inputs.subject;
        let release = self
            .sound
            .first()
            .map(|it| inputs.witness(it, Style::Usual).applied_to(subject.release));
        release.is_some_and(|it| it.and_then(|it| render(subject.engine, &it)).is_ok())
    }

    /// One line. `unshown` counts the suspected faults that no whole render showed, and `is_refused` if there
    /// is a [`refusal`].
    pub fn note(&self, subject: &Subject, unshown: usize, is_refused: bool) -> Option<String> {
        let locate = |site| subject.excerpt(site, "").location.to_string();
        let flow = &subject.flow;
        let mut rendered = subject.files.iter().filter(|it| !it.section.is_empty());
        let parts = [
            is_refused.then(|| "the values as given, with which the chart does not render (`permatrix render` says why)".to_owned()),
            self.sound.is_empty().then(|| "the objects, since no scenario renders".to_owned()),
            self.untaken.first().map(|it| {
                format!(
                    "{} of {} branches, for which no values were found (one is at {})",
                    self.untaken.len(),
                    self.branches,
                    locate(it.0)
                )
            }),
            (self.skipped > 0).then(|| {
                format!("{} scenarios past the limit, which --effort raises", self.skipped)
            }),
            (unshown > 0).then(|| format!("{unshown} suspected under values that Helm refuses")),
            (!self.unjudged.is_empty()).then(|| {
                let named =
                    Vec::from_iter(self.unjudged.iter().take(MAX_NAMED).map(String::as_str))
                        .join(", ");
                let more = self.unjudged.len().saturating_sub(MAX_NAMED);
                let more = if more > 0 { format!(" and {more} more kinds") } else { String::new() };
                format!("the fields of {named}{more} (add --crds)")
            }),
            flow.stopped_at.map(|it| {
                format!(
                    "dead values and all after {}, where the templates pass a limit",
                    locate(it)
                )
            }),
            flow.uses_all_at
                .map(|it| format!("dead values, since {} uses all values at once", locate(it))),
            rendered.next().map(|_| "the subcharts' own branches".to_owned()),
        ];
        let parts = Vec::from_iter(parts.into_iter().flatten());
        (!parts.is_empty()).then(|| format!("Not examined: {}.", parts.join("; ")))
    }
}

/// The goals that fit, the simplest first, and how many do not.
fn within_limit<'g>(
    trials: &Trials,
    costs: &[usize],
    goals: &'g [Goal],
    effort: usize,
) -> (Vec<&'g Goal>, usize) {
    let subject = trials.subject;
    let mut ordered = Vec::from_iter(goals);
    ordered.sort_by_key(|it| (it.is_repeat, it.scenario.len()));
    let (mut planned, mut left) =
        (FxHashSet::default(), [MAX_WORK, MAX_REPEATED_WORK].map(|it| it * effort));
    ordered.retain(|goal| {
        let runs = (0..subject.files.len()).map(|file| (file, trials.view(file, &goal.scenario)));
        let new = Vec::from_iter(runs.filter(|it| !it.1.is_empty() && !planned.contains(it)));
        let left = &mut left[usize::from(goal.is_repeat)];
        let Some(rest) = left.checked_sub(new.iter().map(|it| costs[it.0]).sum()) else {
            return false;
        };
        *left = rest;
        planned.extend(new);
        true
    });
    let skipped = goals.len() - ordered.len();
    (ordered, skipped)
}
