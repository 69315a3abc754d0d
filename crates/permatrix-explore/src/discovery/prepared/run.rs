//! One run of a chart over a space.

use std::collections::BTreeMap;

use permatrix_chart::manifests::is_manifest_file;
use permatrix_chart::{FileTable, Pass};
use permatrix_cond::{Cond, approximate_beyond};
use permatrix_objects::Interest;
use permatrix_template::{
    Abandoned, Attention, ChangeFinder, CostlyCalls, Doubt, Failure, FailureKind, IncludePolicy,
    Leads, Machine, ReadKeys, RunRecord, SharedChanges, Sieve,
};
use permatrix_value::{Site, Str, Text};
use permatrix_yaml::Node;

use super::PreparedChart;
use crate::crd_files::CrdFiles;
use crate::discovery::budget::{CROWDED_EFFORT, FileBudget, FileCost, Overrun};
use crate::discovery::recorder::UsageRecorder;
use crate::discovery::relevance;
use crate::discovery::relevance::{Thoroughness, WatchedFiles};
use crate::discovery::setup::Setup;
use crate::error::Result;
use crate::model::UnknownChoices;
use crate::render::read_manifests;
use crate::space::{Input, Space};

const AT_DEFAULTS: &str = "this file is too costly to follow under all values, so it only ran with the defaults; --effort allows more";

#[derive(Default)]
pub(crate) struct Run {
    pub manifests: Vec<Node>,
    pub files: Vec<(Str, Cond, Text)>,
    pub failures: Vec<Failure>,
    pub sources: FileTable,
    pub record: RunRecord,
    /// Settled files were left out, so that it only serves to find inputs.
    pub is_partial: bool,
    pub unknown_choices: UnknownChoices,
}

/// Which files a run may leave out, of those that taught nothing new when they last ran.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Skipping {
    Settled,
    /// Only those that bear on no fact. The rest are read, to see whether a whole run would be the last.
    /// Where the interest names all its keys, they are left out from the first run on.
    Bystanders,
    Nothing,
}

/// What the runs of one chart have found out about its templates.
#[derive(Default)]
pub(crate) struct TemplateMemory {
    costly: CostlyCalls,
    /// How each may change what it is given.
    changers: BTreeMap<Str, SharedChanges>,
    has_aliases: Option<bool>,
    /// Unless they do, the statements that a sieve finds idle are not run.
    defaults_fail: Option<bool>,
    /// With the files that it was made for.
    sieve: (Vec<Str>, Sieve),
    leads: Option<Leads>,
    budget: FileBudget,
}

impl PreparedChart<'_> {
    pub fn run(
        &self,
        space: &Space,
        recorder: &UsageRecorder,
        watched: &mut WatchedFiles,
        (setup, skipping): (&Setup<'_>, Skipping),
    ) -> Result<Result<Run, Overrun>> {
        let _pass = Pass::start();
        let enabled = self.enabled(space);
        let program = self.engine.program(&self.plan, |instance| enabled[instance]);
        let roots = self.roots(space, &enabled, &mut recorder.knowledge.borrow_mut().origins)?;
        let default_roots = match watched.too_costly.is_empty() {
            true => Vec::new(),
            false => self.roots(&Space::default(), &enabled, &mut recorder.origins())?,
        };
        let suppliers = self.suppliers(&enabled, &mut recorder.origins());
        recorder.knowledge.borrow_mut().suppliers = suppliers;
        let machine_options = permatrix_template::RunOptions {
            helm: self.plan.helm(),
            stand_ins: true,
            positions: true,
        };
        let texts = self.tpl_texts.get_or_init(|| relevance::tpl_texts(&self.plan));
        relevance::choose((&self.plan, &program), texts, setup.interest, watched);
        let TemplateMemory { costly, changers, has_aliases, defaults_fail, sieve, leads, budget } =
            &mut *self.memory.borrow_mut();
        budget.begin_run(setup.effort());
        let bytes =
            self.plan.instances.iter().flat_map(|it| it.templates()).map(|it| it.1.len()).sum();
        recorder.knowledge.borrow_mut().learns_only_for_facts |= budget.is_spent(bytes);
        let is_sketch = setup.interest.names_all_keys && skipping != Skipping::Nothing;
        let skipping = match budget.is_skipping_worth_a_run() && !setup.interest.names_all_keys {
            true => skipping,
            false => Skipping::Nothing,
        };
        let mut finder = ChangeFinder::new(&program.library, texts).without_hashed();
        let changes = &mut |name: &Str| {
            changers.entry(name.clone()).or_insert_with(|| finder.changes(name)).clone()
        };
        let has_aliases = *has_aliases.get_or_insert_with(|| relevance::has_aliases(&self.plan));
        let sifts = setup.interest.names_all_keys && !has_aliases;
        let sifted = watched.files.iter().filter(|it| sifts && *it.1 == Attention::All);
        let sifted = Vec::from_iter(sifted.map(|(name, _)| name.clone()));
        if sifted != sieve.0 {
            let keys = ReadKeys {
                all: setup.interest.keys(),
                sparse_lists: setup.interest.sparse_lists,
                lookups: setup.interest.reads_lookups,
            };
            *sieve = (sifted.clone(), Sieve::new(&program.library, &sifted, keys));
        }
        let policy = IncludePolicy {
            sieve: sifts.then_some(&sieve.1),
            skips_idle: *defaults_fail == Some(false),
            leads: leads
                .get_or_insert_with(|| Leads::to_words(&program.library, setup.interest.signs)),
            traces_chance: setup.interest.traces_chance,
            notes_lookups: setup.interest.reads_lookups,
            objects: setup.interest.name,
            foreign_keys: setup.interest.foreign_keys,
            switch_keys: setup.interest.switch_keys,
            include_effort: setup.include_effort(),
            costly,
            has_aliases,
            changes,
        };
        let mut machine = Machine::new(&program.library, machine_options, Some(recorder))
            .with_include_policy(policy);
        let (mut files, mut doubts, mut is_partial) = (Vec::new(), Vec::new(), is_sketch);

        let may_be_crowded =
            setup.interest.is_wide && space.axes().any(|(_, axis)| setup.may_keep_at_default(axis));
        for step in &program.steps {
            let (name, when) = (&step.name, enabled[step.instance]);
            if may_be_crowded && permatrix_cond::effort() > CROWDED_EFFORT * setup.effort() {
                budget.forget_files();
                return Ok(Err(Overrun::Overrides));
            }
            let (is_watched, is_manifest) =
                (watched.is_watched(name), is_manifest_file(&name.text()));
            // After a guess the run only serves discovery, to which these files add little.

            let is_spared = is_sketch && !watched.too_costly.contains(name);
            if !is_watched && (is_spared || !setup.interest.is_wide && recorder.has_guessed()) {
                continue;
            }
            let may_skip = match skipping {
                Skipping::Settled => true,
                Skipping::Bystanders => {
                    watched.files[name] != Attention::All && !watched.changing.contains(name)
                }
                Skipping::Nothing => false,
            };
            if let Some(inputs) =
                budget.settled.get(name).filter(|_| may_skip || recorder.has_guessed())
            {
                recorder.knowledge.borrow_mut().order.extend(inputs);
                is_partial = true;
                continue;
            }
            let (effort, steps, known) =
                (permatrix_cond::effort(), machine.steps(), recorder.progress());
            recorder.knowledge.borrow_mut().section =
                self.plan.instances[step.instance].values_path.iter().collect();
            let root =
                step.root(if watched.too_costly.contains(name) { &default_roots } else { &roots });
            let run =
                |machine: &mut Machine<'_>| machine.run(name, root, when, &watched.files[name]);
            let limit = budget.limit(name, is_manifest, watched);
            let outcome = match !is_watched && budget.abandoned.contains(name) {
                true => Err(Abandoned),
                false if is_watched && budget.is_short(name) => {
                    approximate_beyond(limit, || machine.run_within(2 * limit, run))
                }
                false => machine.run_within(limit, run),
            };
            let cost = FileCost {
                effort: permatrix_cond::effort() - effort,
                steps: machine.steps() - steps,
            };
            budget.note(name, cost, watched);
            budget.settled.remove(name);
            let mut doubt =
                |reason: &str| doubts.push((when, Site::new(step.file, 1), reason.to_owned()));
            let text = match outcome {
                Ok(text) => text,
                Err(Abandoned) if is_watched => return Ok(Err(budget.overrun(watched))),
                Err(Abandoned) => {
                    budget.abandoned.insert(name.clone());
                    if is_manifest && setup.interest.is_wide {
                        let others = setup.terminology.others;
                        doubt(&format!(
                            "this file has too many variants, so its {others} are not checked"
                        ));
                    }
                    None
                }
            };
            if cost.is_worth_skipping(watched.changing.contains(name)) {
                budget
                    .settled
                    .extend(recorder.used_since(known).map(|inputs| (name.clone(), inputs)));
            }
            let mut printed = when;
            if watched.too_costly.contains(name) {
                doubt(AT_DEFAULTS);
                // It only ran with the defaults, so no condition of what it prints is exact.
                printed &= Cond::unknown(AT_DEFAULTS);
            } else if watched.is_followed_on_suspicion(name)
                && text.as_ref().is_some_and(|it| relevance::shows_interest(it, setup.interest))
            {
                watched.confirm(name);
            } else if watched.suspects.contains(name)
                && watched.thoroughness == Thoroughness::Modest
            {
                doubt(&format!(
                    "this file might print {} or change what does, and is too costly to follow under all values; --effort allows more",
                    setup.interest.name
                ));
            }
            files.extend(text.filter(|_| is_manifest).map(|text| (name.clone(), printed, text)));
            if machine.failures().last().is_some_and(|failure| failure.kind == FailureKind::Limit) {
                break;
            }
        }
        let mut record = machine.into_record();
        defaults_fail.get_or_insert_with(|| {
            record.failures.iter().any(|it| it.when.holds(&Default::default()))
        });
        let mut failures = self.version_failure(space).into_iter().collect::<Vec<_>>();
        if !recorder.has_guessed() && !is_partial {
            failures.extend(self.schema_failures(space, &enabled));
        }
        failures.extend(program.syntax_errors.into_iter().chain(record.failures.drain(..)));
        self.plan.conceal(&mut failures, &program.sources);
        let mut sources = program.sources;
        let crds =
            CrdFiles::read(&self.plan, setup.interest, |instance| enabled[instance], &mut sources);
        let doubt = |(when, site, reason): (_, _, String)| Doubt::unseen(when, site, reason);
        record.doubts.extend(crds.unread.into_iter().chain(doubts).map(doubt));
        let unknown_choices = self.unknown_choices.borrow().clone();
        let manifests = crds.documents;
        Ok(Ok(Run { manifests, files, failures, sources, record, is_partial, unknown_choices }))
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
    pub fn of_manifests(manifests: &[(String, Str)], interest: &Interest) -> Result<Run> {
        let (manifests, sources) = read_manifests(manifests, interest)?;
        Ok(Run { manifests, sources, ..Run::default() })
    }
}
