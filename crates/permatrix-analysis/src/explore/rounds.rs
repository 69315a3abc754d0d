//! Runs the sides over and over, until none shows anything new.

use std::cell::Cell;

use permatrix_chart::{Engine, SourceFile};
use permatrix_cond::Cond;
use permatrix_value::Site;

use super::axes::{Axes, Planner};
use super::budget::Overrun;
use super::facts::Fact;
use super::open_inputs::Opened;
use super::pins::Pins;
use super::placeholder::Inventor;
use super::reading::Reading;
use super::relevance::{Care, Watched};
use super::run::Run;
use super::stage::Stage;
use super::survey::Survey;
use super::{
    Breadth, Exploration, MAX_RUNS, Options, Side, conditions, dimensions, names,
    too_many_dimensions,
};
use crate::{Error, Result, Source, Space, Undecided, Variation, World};

/// A chart that computes literals from its choices would go on finding new ones.
const MAX_LEARNING_RUNS: usize = 20;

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
    /// Its last run did.
    is_learning: bool,
}

enum Outcome {
    Settled(Box<Reading>),
    /// Another run is needed, with these axes.
    Again(Box<Axes>),
    /// The suspects have cost too much.
    Abandoned,
}

struct Rounds<'a> {
    survey: &'a Survey,
    charts: &'a [&'a Stage<'a>],
    options: &'a Options,
    /// Whether the `*Override` values keep their defaults.
    holds_overrides: Cell<bool>,
}

/// `None` if the files that are only suspected of bearing on RBAC cost too much.
pub(super) fn until_nothing_is_new(
    sides: &[Side<'_>],
    engines: &[Option<&Engine>],
    options: &Options,
    care: Care,
) -> Result<Option<Exploration>> {
    let survey = Survey::new(Pins::new(sides, options)?, options);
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
        watched: Watched::new(care),
        opened: Opened::new(),
        lessons: 0,
        is_learning: true,
    });
    Rounds { survey: &survey, charts: &charts, options, holds_overrides: Cell::new(false) }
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
    fn explore(&self, mut sides: Vec<Progress<'_>>) -> Result<Option<Exploration>> {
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
                    Outcome::Abandoned => return Ok(None),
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
            return Ok(Some(Exploration { space, worlds }));
        }
        Err(Error::invalid(format!(
            "the chart still shows new dimensions after the limit of {MAX_RUNS} runs; fix some with --pin"
        )))
    }

    /// The axes that follow from what was learnt since there were `known` facts, unless they are the same.
    fn other_axes(&self, known: usize, axes: &Axes) -> Option<Axes> {
        (self.survey.knowledge.borrow().count > known)
            .then(|| self.plan())
            .filter(|next| !next.is_like(axes))
    }

    fn advance(&self, side: &mut Progress<'_>, space: &Space, axes: &Axes) -> Result<Outcome> {
        let Rounds { survey, options, .. } = *self;
        let knowledge = &survey.knowledge;
        let watched_before = side.watched.files.clone();
        let run = match (side.stage, side.source) {
            (Some(stage), _) => {
                stage.run(space, survey, &mut side.watched, (options, side.is_learning))?
            }
            (None, Source::Manifests(files)) => Ok(Run::of_manifests(files)?),
            (None, Source::Chart(_)) => Ok(Run::default()),
        };

        let again = |side: &mut Progress<'_>, next: Axes, has_learnt: bool| {
            side.lessons += usize::from(has_learnt);
            side.is_learning = has_learnt;
            Ok(Outcome::Again(next.into()))
        };
        let run = match run {
            Ok(run) => run,
            Err(Overrun::Overrides) => {
                self.holds_overrides.set(true);
                return again(side, self.plan(), true);
            }
            Err(Overrun::Files(files)) => {
                files.into_iter().for_each(|file| side.watched.give_up(file));
                return again(side, self.plan(), true);
            }
            Err(Overrun::Suspects) => return Ok(Outcome::Abandoned),
        };
        if side.lessons == 0 && options.breadth == Breadth::Workloads && survey.has_guessed() {
            run.preview_names(&mut knowledge.borrow_mut(), options);
            return again(side, self.plan(), true);
        }
        let next = self.plan();
        let has_learnt = survey.has_guessed() || survey.is_outdated() || !next.is_like(axes);
        if has_learnt || run.is_partial {
            return again(side, next, has_learnt);
        }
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
                side.is_learning = false;
                Ok(Outcome::Settled(reading.into()))
            }
            other => again(side, other.unwrap_or(next), true),
        }
    }
}
