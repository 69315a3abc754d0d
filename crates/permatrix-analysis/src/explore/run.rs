//! One run of a chart over a space.

use permatrix_chart::manifests::is_manifest_file;
use permatrix_chart::{Pass, SourceFile, Sources};
use permatrix_cond::Cond;
use permatrix_template::{
    Attention, ChangeFinder, CostlyCalls, Doubt, Economy, Failure, FailureKind, Machine, Record,
    Spots,
};
use std::collections::BTreeMap;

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
/// A file that takes less effort runs every time.
const WORTH_SKIPPING: usize = 50_000;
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
        let (mut finder, memory) =
            (ChangeFinder::new(&program.library, texts), &mut *self.memory.borrow_mut());
        let may_change = &mut |name: &Str| {
            *memory.changers.entry(name.clone()).or_insert_with(|| !finder.changes(name).is_empty())
        };
        let economy =
            Economy { patience: options.patience(), costly: &mut memory.costly, may_change };
        let mut machine =
            Machine::new(&program.library, machine_options, Some(survey)).with_economy(economy);
        let (mut files, mut doubts, mut is_partial) = (Vec::new(), Vec::new(), false);
        for step in &program.steps {
            let attention = &watched.files[&step.name];
            let is_watched = *attention != Attention::Only(Spots::default());
            // After a guess the run only serves discovery, to which these files add little.
            if !is_watched && options.breadth == Breadth::Permissions && survey.has_guessed() {
                continue;
            }
            if let Some(inputs) =
                memory.settled.get(&step.name).filter(|_| may_skip || survey.has_guessed())
            {
                survey.knowledge.borrow_mut().order.extend(inputs);
                is_partial = true;
                continue;
            }
            let (start, known) = (permatrix_cond::effort(), survey.progress());
            let when = enabled[step.instance];
            survey.knowledge.borrow_mut().section =
                self.plan.instances[step.instance].values_path.iter().collect();
            let is_suspect = watched.suspects.contains(&step.name);
            let patience = (is_suspect && is_watched && watched.care == Care::Thorough)
                .then_some(SUSPECT_EFFORT);
            let Ok(text) = machine.run_within(patience, |machine| {
                machine.run(&step.name, step.root(&roots), when, attention)
            }) else {
                return Ok(Run { is_abandoned: true, ..Run::default() });
            };
            memory.settled.remove(&step.name);
            if permatrix_cond::effort() - start > WORTH_SKIPPING
                && !watched.changing.contains(&step.name)
            {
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
            files.extend(
                text.filter(|_| is_manifest_file(&step.name.text()))
                    .map(|text| (step.name.clone(), when, text)),
            );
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
