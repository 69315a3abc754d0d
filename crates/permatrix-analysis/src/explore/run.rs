//! One run of a chart over a space.

use permatrix_chart::manifests::is_manifest_file;
use permatrix_chart::{Pass, SourceFile, Sources};
use permatrix_cond::Cond;
use permatrix_template::{
    Attention, ChangeFinder, CostlyCalls, Doubt, Economy, Failure, FailureKind, Machine, Record,
    Spots,
};
use std::collections::{BTreeMap, BTreeSet};

use permatrix_value::{Origin, Site, Str, Text};
use permatrix_yaml::Node;

use super::relevance::{self, Care, Watched};
use super::stage::Stage;
use super::survey::Survey;
use super::{Breadth, Options};
use crate::crd_files::CrdFiles;
use crate::snapshot::parse_manifests;
use crate::world::UnknownChoices;
use crate::{Input, Result, Space};

/// The most effort for one run of a file that is only suspected of bearing on RBAC.
const SUSPECT_EFFORT: usize = 1_500_000;
/// See [`permatrix_cond::thriftily`].
const FILE_EFFORTS: [usize; 2] = [300_000, 3_000_000];
/// The most effort for a file that bears on no permission, and for one that is not even a manifest.
const OTHER_EFFORT: usize = 1_200_000;
const NOTES_EFFORT: usize = 300_000;
/// The effort of one run beyond which `*Override` values stop varying, where only `check` asks for them.
const CROWDED_EFFORT: usize = 2_000_000;
/// About how much effort takes as long as a step of a template.
const STEP_EFFORT: usize = 8;
/// A file that costs less runs every time. So do all, if together they cost less than a few such files.
const WORTH_SKIPPING: usize = 5_000;
const WORTH_A_RUN: usize = 100_000;
const UNCHECKED: &str = "this file has too many variants, so its workloads are not checked";
const UNFOLLOWED: &str =
    "this file might print RBAC or change what does, and is too costly to follow under all values";

#[derive(Default)]
pub(super) struct Run {
    pub manifests: Vec<Node>,
    pub files: Vec<(Str, Cond, Text)>,
    pub failures: Vec<Failure>,
    pub sources: Sources,
    pub record: Record,
    /// A suspect has cost too much.
    pub is_abandoned: bool,
    /// The names of the chart have too many variants. The run is incomplete.
    pub is_crowded: bool,
    /// Settled files were left out, so that it only serves to find inputs.
    pub is_partial: bool,
    pub unknown_choices: UnknownChoices,
}

/// What the runs of one chart have found out about its templates.
#[derive(Default)]
pub(super) struct Memory {
    costly: CostlyCalls,
    /// Whether each may change what it is given.
    changers: BTreeMap<Str, bool>,
    /// The costly files that taught nothing new when they last ran, with the inputs that they were the first to use.
    settled: BTreeMap<Str, Vec<Origin>>,
    /// What each file took when it last ran.
    costs: BTreeMap<Str, usize>,
    /// The files that bear on no permission, and that passed their limit.
    abandoned: BTreeSet<Str>,
}

impl Memory {
    /// A run that leaves files out must be followed by one that does not, even if it shows nothing new.
    fn is_skipping_worth_a_run(&self) -> bool {
        let saved: usize = self.settled.keys().filter_map(|name| self.costs.get(name)).sum();
        saved > WORTH_A_RUN && 2 * saved > self.costs.values().sum()
    }

    /// For when fewer values vary than before.
    pub fn forget_costs(&mut self) {
        *self = Memory { changers: std::mem::take(&mut self.changers), ..Memory::default() };
    }
}

impl Stage<'_> {
    pub fn run(
        &self,
        space: &Space,
        survey: &Survey,
        watched: &mut Watched,
        (options, may_skip): (&Options, bool),
    ) -> Result<Run> {
        let _pass = Pass::start();
        let enabled = self.enabled(space);
        let program = self.engine.program(&self.plan, |instance| enabled[instance]);
        let roots = self.roots(space, &enabled, &mut survey.knowledge.borrow_mut().origins)?;
        let suppliers = self.suppliers(&enabled, &mut survey.origins());
        survey.knowledge.borrow_mut().suppliers = suppliers;
        let machine_options = permatrix_template::Options {
            helm: self.plan.helm(),
            stand_ins: true,
            positions: true,
        };
        let texts = self.tpl_texts.get_or_init(|| relevance::tpl_texts(&self.plan));
        relevance::choose(&program, texts, options.breadth, watched);
        let memory = &mut *self.memory.borrow_mut();
        let is_worth_a_run = memory.is_skipping_worth_a_run();
        let mut finder = ChangeFinder::new(&program.library, texts).without_hashed();
        let may_change = &mut |name: &Str| {
            *memory.changers.entry(name.clone()).or_insert_with(|| !finder.changes(name).is_empty())
        };
        let economy =
            Economy { patience: options.patience(), costly: &mut memory.costly, may_change };
        let mut machine =
            Machine::new(&program.library, machine_options, Some(survey)).with_economy(economy);
        let (mut files, mut doubts, mut is_partial) = (Vec::new(), Vec::new(), false);

        let may_be_crowded = options.breadth == Breadth::Workloads
            && space.axes().any(|(_, axis)| options.may_hold(axis));
        for step in &program.steps {
            let is_manifest = is_manifest_file(&step.name.text());
            if may_be_crowded && permatrix_cond::effort() > CROWDED_EFFORT {
                return Ok(Run { is_crowded: true, ..Run::default() });
            }
            let attention = &watched.files[&step.name];
            let is_watched = *attention != Attention::Only(Spots::default());
            // After a guess the run only serves discovery, to which these files add little.
            if !is_watched && options.breadth == Breadth::Permissions && survey.has_guessed() {
                continue;
            }
            if let Some(inputs) = memory
                .settled
                .get(&step.name)
                .filter(|_| may_skip && is_worth_a_run || survey.has_guessed())
            {
                survey.knowledge.borrow_mut().order.extend(inputs);
                is_partial = true;
                continue;
            }
            let spent =
                |machine: &Machine<'_>| permatrix_cond::effort() + STEP_EFFORT * machine.steps();
            let (start, known) = (spent(&machine), survey.progress());
            let when = enabled[step.instance];
            survey.knowledge.borrow_mut().section =
                self.plan.instances[step.instance].values_path.iter().collect();
            let is_suspect = watched.suspects.contains(&step.name);
            let limit = match () {
                _ if is_watched => {
                    (is_suspect && watched.care == Care::Thorough).then_some(SUSPECT_EFFORT)
                }
                _ if is_manifest => Some(OTHER_EFFORT),
                _ => Some(NOTES_EFFORT),
            };
            let run = |machine: &mut Machine<'_>| {
                permatrix_cond::thriftily(FILE_EFFORTS, || {
                    machine.run(&step.name, step.root(&roots), when, attention)
                })
            };
            let is_known_to_pass = !is_watched && memory.abandoned.contains(&step.name);
            let text = match (!is_known_to_pass).then(|| machine.run_within(limit, run)) {
                Some(Ok(text)) => text,
                _ if is_watched => return Ok(Run { is_abandoned: true, ..Run::default() }),
                _ => {
                    memory.abandoned.insert(step.name.clone());
                    if is_manifest && options.breadth == Breadth::Workloads {
                        doubts.push((when, Site::new(step.file, 1), UNCHECKED.to_owned()));
                    }
                    None
                }
            };
            memory.settled.remove(&step.name);
            let cost = spent(&machine) - start;
            memory.costs.insert(step.name.clone(), cost);
            if cost > WORTH_SKIPPING && !watched.changing.contains(&step.name) {
                memory
                    .settled
                    .extend(survey.used_since(known).map(|inputs| (step.name.clone(), inputs)));
            }
            if is_suspect
                && text.as_ref().is_some_and(relevance::shows_rbac)
                && watched.care == Care::Thorough
            {
                watched.confirm(&step.name);
            } else if is_suspect && watched.care == Care::Modest {
                doubts.push((when, Site::new(step.file, 1), UNFOLLOWED.to_owned()));
            }
            files.extend(text.filter(|_| is_manifest).map(|text| (step.name.clone(), when, text)));
            if machine.failures().last().is_some_and(|failure| failure.kind == FailureKind::Limit) {
                break;
            }
        }
        let mut record = machine.into_record();
        let mut failures = self.version_failure(space).into_iter().collect::<Vec<_>>();
        if !survey.has_guessed() && !is_partial {
            failures.extend(self.schema_failures(space, &enabled));
        }
        failures.extend(program.syntax_errors.into_iter().chain(record.failures.drain(..)));
        self.plan.conceal(&mut failures, &program.sources);
        let mut sources = program.sources;
        let crds = CrdFiles::read(&self.plan, |instance| enabled[instance], &mut sources);
        let doubt = |(when, site, reason): (_, _, String)| Doubt::unseen(when, site, reason);
        record.doubts.extend(crds.unread.into_iter().chain(doubts).map(doubt));
        Ok(Run {
            manifests: crds.documents,
            files,
            failures,
            sources,
            record,
            is_abandoned: false,
            is_crowded: false,
            is_partial,
            unknown_choices: self.unknown_choices.borrow().clone(),
        })
    }

    fn version_failure(&self, space: &Space) -> Option<Failure> {
        let check = |version: &str| self.engine.chart().check_kube_version(version).err();
        let versions = match space.axes().find(|(_, axis)| axis.input == Input::KubeVersion) {
            Some((dimension, axis)) => axis
                .choices
                .iter()
                .enumerate()
                .map(|(index, choice)| (dimension.is(index), choice.label()))
                .collect(),
            None => vec![(Cond::TRUE, self.plan.settings.cluster_version().to_owned())],
        };
        let refused: Vec<_> = versions
            .into_iter()
            .filter_map(|(when, version)| Some((when, check(&version)?)))
            .collect();
        let (when, message) =
            (Cond::any(refused.iter().map(|(when, _)| *when)), refused.first()?.1.to_string());
        Some(Failure::new(when, FailureKind::Refusal, message, Vec::new()))
    }
}

impl Run {
    /// Plain manifests, as the run of a chart in which nothing varies.
    pub fn of_manifests(manifests: &[(String, Str)]) -> Result<Run> {
        let mut run = Run { manifests: parse_manifests(manifests)?, ..Run::default() };
        for (path, text) in manifests {
            run.sources.add(SourceFile { path: path.clone(), text: text.clone() });
        }
        Ok(run)
    }
}
