//! Runs the sides over and over, until none shows anything new.

use std::cell::Cell;
use std::collections::BTreeSet;

use permatrix_chart::{Engine, SourceFile};
use permatrix_cond::Cond;
use permatrix_value::{Site, Str};

use super::axes::{Axes, Planner};
use super::budget::Overrun;
use super::facts::Fact;
use super::open_inputs::Opened;
use super::pins::Pins;
use super::placeholder::Inventor;
use super::reading::Reading;
use super::relevance::{Care, Watched};
use super::run::{Run, Skipping};
use super::stage::Stage;
use super::survey::Survey;
use super::{
    Breadth, Exploration, MAX_RUNS, Options, Side, conditions, dimensions, names,
    too_many_dimensions,
};
use crate::error::{Error, Result};
use crate::scenario::Variation;
use crate::source::Source;
use crate::space::Space;
use crate::world::{Undecided, World};

/// A chart that computes literals from its choices would go on finding new ones.
const MAX_LEARNING_RUNS: usize = 20;
/// How often an exploration starts again without costly files, if it has more than so many axes.
const MAX_RETREATS: usize = 2;
const WORTH_A_RETREAT: usize = 500;

const HELD_OVERRIDES: &str =
    "*Override values give too many combinations, so they keep their defaults";
const UNSOUGHT: &str = "the values give too many combinations, so some that bear on no permission may keep their defaults";

/// What is kept of one side from run to run.
struct Progress<'a> {
    source: &'a Source,
    stage: Option<&'a Stage<'a>>,
    watched: Watched,
    opened: Opened,
    /// How many of its runs showed something new.
    lessons: usize,
    /// For its next run.
    skipping: Skipping,
    was_read: bool,
}

enum Outcome {
    Settled(Box<Reading>),
    /// Another run is needed, with these axes.
    Again(Box<Axes>),
    Abandoned(Retreat),
}

struct Rounds<'a> {
    survey: &'a Survey,
    charts: &'a [&'a Stage<'a>],
    options: &'a Options,
    retreat: &'a Retreat,
    /// Whether the `*Override` values keep their defaults.
    holds_overrides: Cell<bool>,
}

/// What to do without, when runs have cost too much. The exploration starts again, since the files that
/// it gives up have brought most of its axes.
#[derive(Clone, Default)]
pub(super) struct Retreat {
    care: Care,
    too_costly: BTreeSet<Str>,
    /// See [`Knowledge::is_thrifty`](super::survey::Knowledge::is_thrifty).
    is_thrifty: bool,
    count: usize,
}

pub(super) fn until_nothing_is_new(
    sides: &[Side<'_>],
    engines: &[Option<&Engine>],
    options: &Options,
    retreat: &Retreat,
) -> Result<Result<Exploration, Retreat>> {
    let survey = Survey::new(Pins::new(sides, options)?, options);
    survey.knowledge.borrow_mut().is_thrifty = retreat.is_thrifty;
    let mut stages = Vec::new();
    for (side, engine) in sides.iter().zip(engines) {
        let knowledge = &mut survey.knowledge.borrow_mut();
        let stage = engine.map(|it| Stage::new(it, side.values, &options.settings, knowledge));
        stages.push(stage.transpose()?);
    }
    for Variation { path, .. } in &options.vary {
        let knowledge = &mut survey.knowledge.borrow_mut();
        let input = knowledge.origins.at(path);
        knowledge.learn(input, &Fact::Truth);
    }
    for condition in &options.conditions {
        conditions::learn(condition, &mut survey.knowledge.borrow_mut());
    }
    let charts: Vec<&Stage<'_>> = stages.iter().flatten().collect();
    let progress = sides.iter().zip(&stages).map(|(side, stage)| Progress {
        source: side.source,
        stage: stage.as_ref(),
        watched: Watched::new(retreat.care, &retreat.too_costly),
        opened: Opened::new(),
        lessons: 0,
        skipping: Skipping::Settled,
        was_read: false,
    });
    Rounds { survey: &survey, charts: &charts, options, retreat, holds_overrides: Cell::new(false) }
        .explore(progress.collect())
}

fn note_limit(world: &mut World, reason: &str) {
    let file = SourceFile { path: "values.yaml".into(), ..SourceFile::default() };
    let site = Site::new(world.sources.add(file), 0);
    world.undecided.push(Undecided { when: Cond::TRUE, site, reason: reason.into() });
}

impl Rounds<'_> {
    fn plan(&self) -> Axes {
        let inventor = Inventor { knowledge: &self.survey.knowledge.borrow() };
        let mut planned = Planner { inventor, stages: self.charts, options: self.options }.plan();
        planned.axes.retain(|axis| !self.holds_overrides.get() || !self.options.may_hold(axis));
        planned
    }

    /// Two revisions mostly show the same, so one side learns alone, and the other runs once it has settled.
    fn explore(&self, mut sides: Vec<Progress<'_>>) -> Result<Result<Exploration, Retreat>> {
        let knowledge = &self.survey.knowledge;
        let (mut axes, mut first) = (self.plan(), sides.len().saturating_sub(1));
        // A run that only confirms what the others have learnt does not count.
        'rounds: for _ in 0..4 * MAX_RUNS {
            let lessons = sides.iter().map(|it| it.lessons).max().unwrap_or(0);
            if lessons >= MAX_RUNS {
                break;
            }
            knowledge.borrow_mut().is_closed =
                sides.get(first).is_some_and(|it| it.lessons >= MAX_LEARNING_RUNS);
            let mut space = dimensions::begin(&axes, &mut knowledge.borrow_mut())?;
            if let [old, new] = self.charts {
                old.leave_out_new_choices(new, &space);
            }
            let mut readings = Vec::new();
            for index in (first..sides.len()).chain(0..first) {
                knowledge.borrow_mut().ledger.seen.push(Default::default());
                permatrix_cond::renew_effort();
                match self.advance(&mut sides[index], &space, &axes)? {
                    Outcome::Settled(reading) => readings.push(*reading),
                    Outcome::Abandoned(retreat) => return Ok(Err(retreat)),
                    Outcome::Again(next) => {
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
                names::learn_moved_names(old, new, &mut knowledge.borrow_mut());
                if let Some(next) = self.other_axes(known, &axes) {
                    axes = next;
                    continue;
                }
            }
            dimensions::finish(&mut space, &mut knowledge.borrow_mut());
            space.read_paths =
                conditions::read_paths(&self.options.conditions, &mut self.survey.origins());
            let mut worlds: Vec<_> =
                readings.into_iter().map(|reading| reading.finish(&space)).collect();
            let is_thrifty =
                knowledge.borrow().is_thrifty && self.options.breadth == Breadth::Workloads;
            for world in &mut worlds {
                let limits = [(self.holds_overrides.get(), HELD_OVERRIDES), (is_thrifty, UNSOUGHT)];
                limits.iter().filter(|it| it.0).for_each(|it| note_limit(world, it.1));
            }
            return Ok(Ok(Exploration { space, worlds }));
        }
        Err(Error::invalid(format!(
            "the chart still shows new dimensions after the limit of {MAX_RUNS} runs; fix some with --pin"
        )))
    }

    fn are_alike(&self, next: &Axes, axes: &Axes) -> bool {
        let is_thrifty = self.survey.knowledge.borrow().is_thrifty;
        next.is_like(axes, is_thrifty && self.options.breadth == Breadth::Workloads)
    }

    /// The axes that follow from what was learnt since there were `known` facts, unless they are the same.
    fn other_axes(&self, known: usize, axes: &Axes) -> Option<Axes> {
        (self.survey.knowledge.borrow().count > known)
            .then(|| self.plan())
            .filter(|next| !self.are_alike(next, axes))
    }

    fn advance(&self, side: &mut Progress<'_>, space: &Space, axes: &Axes) -> Result<Outcome> {
        let Rounds { survey, options, .. } = *self;
        let knowledge = &survey.knowledge;
        let watched_before = side.watched.files.clone();
        let run = match (side.stage, side.source) {
            (Some(stage), _) => {
                stage.run(space, survey, &mut side.watched, (options, side.skipping))?
            }
            (None, Source::Manifests(files)) => Ok(Run::of_manifests(files)?),
            (None, Source::Chart(_)) => Ok(Run::default()),
        };

        let again = |side: &mut Progress<'_>, next: Axes, has_learnt: bool| {
            side.lessons += usize::from(has_learnt);
            let needs_rehearsal = options.breadth == Breadth::Workloads && !side.was_read;
            side.skipping = match has_learnt {
                true => Skipping::Settled,
                false if needs_rehearsal => Skipping::Bystanders,
                false => Skipping::Nothing,
            };
            Ok(Outcome::Again(next.into()))
        };
        let retreat = |side: &Progress<'_>, care| {
            let (too_costly, count) = (side.watched.too_costly.clone(), self.retreat.count + 1);
            Ok(Outcome::Abandoned(Retreat { care, too_costly, count, ..self.retreat.clone() }))
        };
        let run = match run {
            Ok(run) => run,
            Err(Overrun::Overrides)
                if self.retreat.care == Care::Modest && !self.retreat.is_thrifty =>
            {
                return Ok(Outcome::Abandoned(Retreat {
                    is_thrifty: true,
                    ..self.retreat.clone()
                }));
            }
            Err(Overrun::Overrides) => {
                self.holds_overrides.set(true);
                return again(side, self.plan(), true);
            }
            Err(Overrun::Files(files)) => {
                files.into_iter().for_each(|file| side.watched.give_up(file));
                return match self.retreat.count < MAX_RETREATS && axes.axes.len() > WORTH_A_RETREAT
                {
                    true => retreat(side, self.retreat.care),
                    false => again(side, self.plan(), true),
                };
            }
            Err(Overrun::Suspects) => return retreat(side, Care::Modest),
        };
        if side.lessons == 0 && options.breadth == Breadth::Workloads && survey.has_guessed() {
            run.preview_names(&mut knowledge.borrow_mut(), options);
            return again(side, self.plan(), true);
        }
        let next = self.plan();
        let has_learnt =
            survey.has_guessed() || survey.is_outdated() || !self.are_alike(&next, axes);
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
            options,
        )?;
        if Cond::exhausted() {
            return Err(too_many_dimensions());
        }
        let watches_more =
            watched_before.iter().any(|(name, was)| side.watched.files[name] != *was);
        match self.other_axes(known, axes) {
            None if !watches_more && knowledge.borrow().obstacles.len() == obstacles => {
                if is_partial {
                    return again(side, next, false);
                }
                side.skipping = Skipping::Nothing;
                Ok(Outcome::Settled(reading.into()))
            }
            other => again(side, other.unwrap_or(next), true),
        }
    }
}
