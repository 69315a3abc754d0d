//! Runs the sides over and over, until none shows anything new.

use super::exploration::Exploration;
use super::lessons::Partner;
use std::cell::Cell;
use std::collections::BTreeSet;

use permatrix_chart::{ChartFile, Source};
use permatrix_cond::Cond;
use permatrix_value::{Site, Str};

use super::axes::{Axes, Placeholders, Planner};
use super::budget::Overrun;
use super::knowledge::Observation;
use super::origins::Pins;
use super::prepared::{PreparedChart, Run, Skipping};
use super::reading::{KnownOpenInputs, Reading, learn_moved_names};
use super::recorder::UsageRecorder;
use super::relevance::{Thoroughness, WatchedFiles};
use super::setup::Setup;
use super::{conditions, dimensions};
use crate::error::{Error, Result};
use crate::model::{ChartModel, UndecidedPlace};
use crate::options::Variation;
use crate::path::ValuesPath;
use crate::question::Question;
use crate::render::Renderer;
use crate::space::Space;

/// The most runs spent on finding dimensions.
pub const MAX_RUNS: usize = 40;
/// A chart that computes literals from its choices would go on finding new ones.
const MAX_LEARNING_RUNS: usize = 20;
/// How often an exploration starts again without costly files, if it has more than so many axes.
const MAX_RETREATS: usize = 2;
const WORTH_A_RETREAT: usize = 500;

/// For an interest that names its keys: how many axes all runs together may have before only switches vary, and
/// before nothing more is learnt. The time of a run goes with its axes.
const SIFTED_AXES: [usize; 2] = [5_000, 6_500];
const EFFORT_OF_AN_AXIS: usize = 800;

/// What is kept of one side from run to run.
struct SideProgress<'a> {
    source: &'a Source,
    prepared: Option<&'a PreparedChart<'a>>,
    watched: WatchedFiles,
    opened: KnownOpenInputs,
    /// How many of its runs have shown something new.
    learning_runs: usize,
    /// For its next run.
    skipping: Skipping,
    was_read: bool,
}

enum Progression<Q: Question> {
    Settled(Box<Reading<Q>>),
    /// Another run is needed, with these axes.
    Again(Box<Axes>),
    Abandoned(Retreat),
}

struct Rounds<'a> {
    recorder: &'a UsageRecorder,
    charts: &'a [&'a PreparedChart<'a>],
    setup: &'a Setup<'a>,
    retreat: &'a Retreat,
    /// Whether the axes that [`Setup::may_keep_at_default`] names keep their defaults.
    holds_overrides: Cell<bool>,
    /// The axes of all runs so far, added up.
    axes_run: Cell<usize>,
}

/// What to do without, when runs have cost too much. The exploration starts again, since the files that
/// it gives up have brought most of its axes.
#[derive(Clone, Default)]
pub(super) struct Retreat {
    thoroughness: Thoroughness,
    too_costly: BTreeSet<Str>,
    /// See [`Knowledge::is_thrifty`](super::knowledge::Knowledge::is_thrifty).
    learns_only_for_facts: bool,
    holds_overrides: bool,
    axes_run: usize,
    count: usize,
}

pub(super) fn until_nothing_is_new<Q: Question>(
    renderers: &[&Renderer<'_>],
    setup: &Setup<'_>,
    retreat: &Retreat,
    partner: &mut Option<Partner<'_, Q>>,
) -> Result<Result<Exploration<Q>, Retreat>> {
    let (releases, options) =
        (Vec::from_iter(renderers.iter().map(|it| it.release)), setup.options);
    let recorder = UsageRecorder::new(Pins::new(&releases, options)?, setup);
    recorder.knowledge.borrow_mut().learns_only_for_facts = retreat.learns_only_for_facts;
    let mut sides = Vec::new();
    for renderer in renderers {
        let knowledge = &mut recorder.knowledge.borrow_mut();
        let prepared =
            renderer.engine().map(|it| PreparedChart::new(it, renderer.release, knowledge));
        sides.push(prepared.transpose()?);
    }
    for Variation { path, .. } in &options.vary {
        let knowledge = &mut recorder.knowledge.borrow_mut();
        let input = knowledge.origins.at(path);
        knowledge.learn(input, &Observation::Truth);
    }
    for condition in &options.conditions {
        conditions::learn(condition, &mut recorder.knowledge.borrow_mut());
    }
    let charts: Vec<&PreparedChart<'_>> = sides.iter().flatten().collect();
    let progress = releases.iter().zip(&sides).map(|(release, prepared)| SideProgress {
        source: release.source,
        prepared: prepared.as_ref(),
        watched: WatchedFiles::new(retreat.thoroughness, &retreat.too_costly),
        opened: KnownOpenInputs::new(),
        learning_runs: 0,
        skipping: if setup.interest.names_all_keys {
            Skipping::Bystanders
        } else {
            Skipping::Settled
        },
        was_read: false,
    });
    let mut progress = Vec::from_iter(progress);
    let rounds = Rounds {
        recorder: &recorder,
        charts: &charts,
        setup,
        retreat,
        holds_overrides: Cell::new(retreat.holds_overrides),
        axes_run: Cell::new(retreat.axes_run),
    };
    loop {
        partner.iter().for_each(|it| it.teach(&mut recorder.knowledge.borrow_mut()));
        let mut outcome = rounds.explore::<Q>(&mut progress)?;
        let (Ok(exploration), Some(partner)) = (&mut outcome, partner.as_mut()) else {
            return Ok(outcome);
        };
        if !partner.exchange(exploration, &mut recorder.knowledge.borrow_mut()) {
            return Ok(outcome);
        }
    }
}

fn note_limit<Q: Question>(model: &mut ChartModel<Q>, reason: &str) {
    let file = ChartFile { path: "values.yaml".into(), ..ChartFile::default() };
    let site = Site::new(model.sources.add(file), 0);
    model.undecided.push(UndecidedPlace { when: Cond::TRUE, site, reason: reason.into() });
}

impl Rounds<'_> {
    fn has_run(&self, axes: usize) -> bool {
        self.setup.interest.names_all_keys && self.axes_run.get() > axes * self.setup.effort()
    }

    fn plan(&self) -> Axes {
        let placeholders = Placeholders { knowledge: &self.recorder.knowledge.borrow() };
        let mut planned = Planner { placeholders, charts: self.charts, setup: self.setup }.plan();
        if self.holds_overrides.get() {
            // A dependency's condition is a switch, also where it has no default to show that.
            let is_switch =
                |path: &ValuesPath| self.charts.iter().any(|it| it.switches_a_subchart(path));
            planned.axes.retain(|axis| {
                !self.setup.may_keep_at_default(axis) || axis.path().is_some_and(is_switch)
            });
        }
        planned
    }

    /// Two revisions mostly show the same, so one side learns alone, and the other runs once it has settled.
    fn explore<Q: Question>(
        &self,
        sides: &mut [SideProgress<'_>],
    ) -> Result<Result<Exploration<Q>, Retreat>> {
        let knowledge = &self.recorder.knowledge;
        let (mut axes, mut first) = (self.plan(), sides.len().saturating_sub(1));
        // A run that only confirms what the others have learnt does not count.
        'rounds: for _ in 0..4 * MAX_RUNS {
            let learning_runs = sides.iter().map(|it| it.learning_runs).max().unwrap_or(0);
            if learning_runs >= MAX_RUNS {
                break;
            }
            knowledge.borrow_mut().is_closed = self.has_run(SIFTED_AXES[1])
                || sides.get(first).is_some_and(|it| it.learning_runs >= MAX_LEARNING_RUNS);
            if self.has_run(SIFTED_AXES[0]) && !self.holds_overrides.replace(true) {
                axes = self.plan();
            }
            self.axes_run.set(self.axes_run.get() + axes.axes.len());
            let mut space = dimensions::begin(&axes, &mut knowledge.borrow_mut())?;
            if let [old, new] = self.charts {
                old.leave_out_new_choices(new, &space);
            }
            let mut readings = Vec::new();
            for index in (first..sides.len()).chain(0..first) {
                knowledge.borrow_mut().ledger.seen.push(Default::default());
                permatrix_cond::renew_effort();
                match self.advance::<Q>(&mut sides[index], &space, &axes)? {
                    Progression::Settled(reading) => readings.push(*reading),
                    Progression::Abandoned(retreat) => return Ok(Err(retreat)),
                    Progression::Again(next) => {
                        (axes, first) = (*next, index);
                        // The other side would spend as much to find the same.
                        for file in sides[index].watched.too_costly.clone() {
                            sides.iter_mut().for_each(|side| side.watched.give_up(file.clone()));
                        }
                        continue 'rounds;
                    }
                }
            }
            readings.rotate_right(first);
            knowledge.borrow_mut().ledger.seen.rotate_right(first);
            if let ([old, new], [_, _]) = (&readings[..], self.charts) {
                let known = knowledge.borrow().count;
                learn_moved_names(old, new, &mut knowledge.borrow_mut());
                if let Some(next) = self.other_axes(known, &axes) {
                    axes = next;
                    continue;
                }
            }
            dimensions::finish(&mut space, &mut knowledge.borrow_mut());
            space.read_paths = conditions::read_paths(
                &self.setup.options.conditions,
                &mut self.recorder.origins(),
            );
            let mut models: Vec<_> =
                readings.into_iter().map(|reading| reading.finish(&space)).collect();
            for reason in self.limits_reached() {
                models.iter_mut().for_each(|model| note_limit(model, &reason));
            }
            return Ok(Ok(Exploration { space, models }));
        }
        Err(Error::invalid(format!(
            "the chart still shows new dimensions after the limit of {MAX_RUNS} runs; fix some with --pin"
        )))
    }

    fn limits_reached(&self) -> impl Iterator<Item = String> {
        let Setup { habits, terminology, interest, .. } = self.setup;
        let held = self.holds_overrides.get().then(|| {
            match interest.names_all_keys {
                true => "the values give too many combinations, so only switches, modes and values that are called like a field vary; --effort allows more".into(),
                false => format!("*{} values give too many combinations, so they keep their defaults", habits.override_ending),
            }
        });
        let unsought = (self.recorder.knowledge.borrow().learns_only_for_facts && interest.is_wide).then(|| {
        format!("the values give too many combinations, so some that bear on no {} may keep their defaults", terminology.fact)
    });
        held.into_iter().chain(unsought)
    }

    fn are_alike(&self, next: &Axes, axes: &Axes) -> bool {
        let learns_only_for_facts = self.recorder.knowledge.borrow().learns_only_for_facts;
        next.is_like(axes, learns_only_for_facts && self.setup.interest.is_wide)
    }

    /// The axes that follow from what was learnt since there were `known` observations, unless they are the same.
    fn other_axes(&self, known: usize, axes: &Axes) -> Option<Axes> {
        (self.recorder.knowledge.borrow().count > known)
            .then(|| self.plan())
            .filter(|next| !self.are_alike(next, axes))
    }

    fn advance<Q: Question>(
        &self,
        side: &mut SideProgress<'_>,
        space: &Space,
        axes: &Axes,
    ) -> Result<Progression<Q>> {
        let Rounds { recorder, setup, .. } = *self;
        let knowledge = &recorder.knowledge;
        let watched_before = side.watched.files.clone();
        // With so little to find, a run that leaves files out only adds a run.
        if setup.options.pins_the_rest() && setup.options.vary.is_empty() {
            side.skipping = Skipping::Nothing;
        }
        let run = match (side.prepared, side.source) {
            (Some(prepared), _) => {
                prepared.run(space, recorder, &mut side.watched, (setup, side.skipping))?
            }
            (None, Source::Manifests(files)) => Ok(Run::of_manifests(files, setup.interest)?),
            (None, Source::Chart(_)) => Ok(Run::default()),
        };

        let again = |side: &mut SideProgress<'_>, next: Axes, has_learnt: bool| {
            side.learning_runs += usize::from(has_learnt);
            let needs_rehearsal = setup.interest.is_wide && !side.was_read;
            side.skipping = match has_learnt {
                _ if setup.interest.names_all_keys && !side.was_read => Skipping::Bystanders,
                _ if setup.interest.names_all_keys => Skipping::Nothing,
                true => Skipping::Settled,
                false if needs_rehearsal => Skipping::Bystanders,
                false => Skipping::Nothing,
            };
            Ok(Progression::Again(next.into()))
        };
        let retreat = |side: &SideProgress<'_>, thoroughness| {
            let (too_costly, count) = (side.watched.too_costly.clone(), self.retreat.count + 1);
            Ok(Progression::Abandoned(Retreat {
                thoroughness,
                too_costly,
                count,
                holds_overrides: self.holds_overrides.get() && setup.interest.names_all_keys,
                axes_run: self.axes_run.get(),
                ..self.retreat.clone()
            }))
        };
        let run = match run {
            Ok(run) => run,
            Err(Overrun::Overrides)
                if self.retreat.thoroughness == Thoroughness::Modest
                    && !self.retreat.learns_only_for_facts =>
            {
                return Ok(Progression::Abandoned(Retreat {
                    learns_only_for_facts: true,
                    ..self.retreat.clone()
                }));
            }
            Err(Overrun::Overrides) => {
                self.holds_overrides.set(true);
                return again(side, self.plan(), true);
            }
            Err(Overrun::Files(_) | Overrun::Suspects)
                if setup.interest.names_all_keys && !self.holds_overrides.replace(true) =>
            {
                return again(side, self.plan(), true);
            }
            Err(Overrun::Files(files)) => {
                files.into_iter().for_each(|file| side.watched.give_up(file));
                return match self.retreat.count < MAX_RETREATS && axes.axes.len() > WORTH_A_RETREAT
                {
                    true => retreat(side, self.retreat.thoroughness),
                    false => again(side, self.plan(), true),
                };
            }
            Err(Overrun::Suspects) => return retreat(side, Thoroughness::Modest),
        };
        if side.learning_runs == 0 && setup.interest.is_wide && recorder.has_guessed() {
            run.preview_names::<Q>(&mut knowledge.borrow_mut(), setup);
            return again(side, self.plan(), true);
        }
        // Switches are cheap as a rule, so that what they still cost counts too.
        let dear = permatrix_cond::effort() * usize::from(self.holds_overrides.get());
        self.axes_run.set(self.axes_run.get() + dear / EFFORT_OF_AN_AXIS);
        let next = self.plan();
        let has_learnt =
            recorder.has_guessed() || recorder.is_outdated() || !self.are_alike(&next, axes);
        let is_partial = run.is_partial;
        if has_learnt || is_partial && side.skipping != Skipping::Bystanders {
            return again(side, next, has_learnt);
        }
        side.was_read = true;
        let (known, obstacles) = (knowledge.borrow().count, knowledge.borrow().obstacles.len());
        let reading = run.read(
            space,
            &mut knowledge.borrow_mut(),
            (&mut side.watched, &mut side.opened),
            setup,
        )?;
        if Cond::exhausted() {
            return Err(Error::too_many_dimensions());
        }
        let watches_more =
            watched_before.iter().any(|(name, was)| side.watched.files[name] != *was);
        match self.other_axes(known, axes) {
            None if !watches_more && knowledge.borrow().obstacles.len() == obstacles => {
                if is_partial {
                    return again(side, next, false);
                }
                side.skipping = Skipping::Nothing;
                Ok(Progression::Settled(reading.into()))
            }
            other => again(side, other.unwrap_or(next), true),
        }
    }
}
