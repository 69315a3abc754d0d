//! Renders single files, since a scenario changes few of them.

use permatrix_chart::{Plan, Program, Subcharts, UserValues, capabilities, release_object};
use permatrix_cond::Cond;
use permatrix_explore::{Result, Witness};
use permatrix_template::{Attention, Failure, Machine, RunOptions, RunRecord};
use permatrix_value::{Map, Text, Value};
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::subject::Subject;

/// Each set of subcharts has a plan, which holds all values.
const MAX_PLANS: usize = 8;

/// What one thread needs. Its renders only guide the search: a finding rests on a whole, ordinary one.
pub(super) struct Workshop<'a> {
    subject: &'a Subject<'a>,
    full: Plan<'a>,
    program: Program,
    capabilities: Value,
    plans: FxHashMap<String, Plan<'a>>,
}

pub(super) struct FileRun {
    pub output: std::result::Result<Text, Failure>,
    pub record: RunRecord,
}

impl<'a> Workshop<'a> {
    pub fn new(subject: &'a Subject<'a>) -> Result<Workshop<'a>> {
        let (values, settings) = (&subject.release.values, &subject.release.settings);
        let full = Plan::new(subject.chart, values, settings, Subcharts::All)?;
        let program = subject.engine.program(&full, |_| Cond::TRUE);
        Ok(Workshop {
            subject,
            full,
            program,
            capabilities: capabilities(settings)?,
            plans: Default::default(),
        })
    }

    /// `None` for a file whose subchart is off. `files` are in ascending order.
    pub fn run(&mut self, witness: &Witness, files: &[usize]) -> Result<Vec<Option<FileRun>>> {
        let (subject, changes) = (self.subject, Json::from(witness.values.clone()));
        let mut switched = Witness::default();
        for path in subject.switches.iter().map(|it| subject.named_part(*it)) {
            path.find(&changes).into_iter().for_each(|it| switched.lay_over(path.wrap(it.clone())));
        }
        let key = Json::from(switched.values.clone()).to_string();
        if !self.plans.contains_key(&key) {
            if self.plans.len() >= MAX_PLANS {
                self.plans.clear();
            }
            self.plans
                .insert(key.clone(), self.plan(&switched.applied_to(subject.release)?.values)?);
        }
        let plan = &self.plans[&key];
        // Templates may change what they reach, and the plan serves many runs.
        let running = Vec::from_iter(files.iter().copied().chain(subject.preludes()));
        let own = plan.values.to_vec().into_iter().map(|(key, value)| {
            let is_reached = running.iter().any(|it| subject.reaches(*it, &key));
            (key, if is_reached { value.deep_copy() } else { value })
        });
        let values = laid_over(&Map::new(plan.values.kind(), own.collect()).into(), &changes);
        self.run_plan(plan, &values.as_map().cloned().unwrap_or_default(), witness, files)
    }

    pub fn plan(&self, values: &UserValues) -> Result<Plan<'a>> {
        Ok(Plan::new(
            self.subject.chart,
            values,
            &self.subject.release.settings,
            Subcharts::AsConfigured,
        )?)
    }

    pub fn run_plan(
        &self,
        plan: &Plan,
        values: &Map,
        witness: &Witness,
        files: &[usize],
    ) -> Result<Vec<Option<FileRun>>> {
        let settings = witness.settings(&plan.settings);
        let capabilities = match witness.api_versions.is_empty() {
            true => self.capabilities.clone(),
            false => capabilities(&settings)?,
        };
        let roots = self.full.roots(values, capabilities, release_object(&settings).into());
        let options = RunOptions { helm: settings.helm, stand_ins: true, positions: true };
        let run = |file: usize| {
            let step = &self.program.steps[file];
            let owner = &self.full.instances[step.instance].path;
            plan.instances.iter().find(|it| it.path == *owner)?;
            let _pass = permatrix_chart::Pass::start();
            let mut machine = Machine::new(&self.program.library, options, None);
            let text = machine.run(&step.name, step.root(&roots), Cond::TRUE, &Attention::All);
            let mut record = machine.into_record();
            let output = record.failures.drain(..).next().map_or(Ok(text.unwrap_or_default()), Err);
            Some(FileRun { output, record })
        };
        let mut preludes = self.subject.preludes().filter(|it| !files.contains(it)).peekable();
        let with_preludes = files.iter().map(|file| {
            while let Some(earlier) = preludes.next_if(|it| it < file) {
                run(earlier);
            }
            run(*file)
        });
        Ok(with_preludes.collect())
    }
}

/// As Helm merges values, and without a change to `under`.
fn laid_over(under: &Value, over: &Json) -> Value {
    let (Some(map), Json::Object(changes)) = (under.as_map(), over) else { return over.into() };
    let merged = Map::new(map.kind(), map.entries().clone());
    for (key, change) in changes {
        match map.get(key) {
            Some(_) if change.is_null() => _ = merged.remove(key),
            old => merged.insert(key.as_str(), laid_over(&old.unwrap_or_default(), change)),
        }
    }
    merged.into()
}
