//! Renders scenarios file by file. A file is rendered once for each choice among the values that it reads.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use indexmap::IndexMap;
use permatrix_chart::{RenderedFile, alongside};
use permatrix_explore::Result;
use permatrix_schema::Schemas;
use permatrix_template::flow::{FileFlow, Key, PathId};
use rustc_hash::FxHashMap;

use super::inputs::{Inputs, Scenario};
use super::observe::{Observation, Observer};
use super::samples::Style;
use super::subject::Subject;
use super::values_file::is_filled;
use super::workshop::Workshop;

/// Fewer runs do not pay for a second thread's copy of the values.
const WORTH_SHARING: usize = 24;

pub(super) struct Trials<'a> {
    pub subject: &'a Subject<'a>,
    pub schemas: &'a Schemas,
    workshop: Workshop<'a>,
    /// For each input, whether each file may read it.
    readers: Vec<Vec<bool>>,
    seen: FxHashMap<(Scenario, Style), FxHashMap<usize, Arc<Observation>>>,
}

impl<'a> Trials<'a> {
    pub fn new(inputs: &Inputs<'a>, schemas: &'a Schemas) -> Result<Trials<'a>> {
        let subject = inputs.subject;
        let readers = (0..inputs.choices.len()).map(|input| match inputs.defaults.get(input) {
            _ if inputs.choices[input].len() == 1 => Vec::new(),
            Some(_) => readers(inputs, PathId(input)),
            None => (0..subject.files.len()).map(|it| subject.flow_of(it).is_some()).collect(),
        });
        let workshop = Workshop::new(subject)?;
        Ok(Trials {
            subject,
            schemas,
            workshop,
            readers: readers.collect(),
            seen: Default::default(),
        })
    }

    pub fn reads(&self, file: usize, input: usize) -> bool {
        self.readers[input].get(file) == Some(&true)
    }

    /// The part of a scenario that a file can tell.
    pub fn view(&self, file: usize, scenario: &Scenario) -> Scenario {
        scenario.iter().filter(|it| self.reads(file, *it.0)).map(|it| (*it.0, *it.1)).collect()
    }

    pub fn known(
        &self,
        file: usize,
        scenario: &Scenario,
        style: Style,
    ) -> Option<&Arc<Observation>> {
        self.seen.get(&(self.view(file, scenario), style))?.get(&file)
    }

    pub fn observe(
        &mut self,
        inputs: &Inputs,
        file: usize,
        scenario: &Scenario,
        style: Style,
    ) -> Result<Arc<Observation>> {
        self.run(inputs, [(file, scenario)], style)?;
        Ok(self.known(file, scenario, style).cloned().unwrap_or_default())
    }

    /// All that the usual samples have shown, each with its file.
    pub fn all_seen(&self) -> Vec<(usize, &Arc<Observation>)> {
        let usual = self.seen.iter().filter(|it| it.0.1 == Style::Usual);
        usual.flat_map(|it| it.1).map(|it| (*it.0, it.1)).collect()
    }

    /// Every file.
    pub fn observe_all(
        &mut self,
        inputs: &Inputs,
        scenario: &Scenario,
    ) -> Result<Vec<Arc<Observation>>> {
        let files = 0..self.subject.files.len();
        self.run(inputs, files.clone().map(|file| (file, scenario)), Style::Usual)?;
        Ok(files
            .map(|it| self.known(it, scenario, Style::Usual).cloned().unwrap_or_default())
            .collect())
    }

    pub fn run<'s>(
        &mut self,
        inputs: &Inputs,
        wanted: impl IntoIterator<Item = (usize, &'s Scenario)>,
        style: Style,
    ) -> Result<()> {
        let mut jobs = IndexMap::<Scenario, Vec<usize>>::new();
        for (file, scenario) in wanted {
            let key = (self.view(file, scenario), style);
            if self.seen.get(&key).is_none_or(|it| !it.contains_key(&file)) {
                let files = jobs.entry(key.0).or_default();
                files.extend((!files.contains(&file)).then_some(file));
            }
        }
        jobs.values_mut().for_each(|files| files.sort_unstable());
        let (next, subject, schemas) = (AtomicUsize::new(0), self.subject, self.schemas);
        let work = |workshop: &mut Workshop| {
            let taken = std::iter::from_fn(|| jobs.get_index(next.fetch_add(1, Ordering::Relaxed)));
            let observe = |(scenario, files): (_, &Vec<usize>)| {
                (scenario, observe(workshop, (inputs, schemas), scenario, files, style))
            };
            Vec::from_iter(taken.map(observe))
        };
        let (other, own) = match jobs.len() < WORTH_SHARING {
            true => (Ok(Vec::new()), work(&mut self.workshop)),
            false => alongside(
                || Workshop::new(subject).map(|mut it| work(&mut it)),
                || work(&mut self.workshop),
            )?,
        };
        for (scenario, observations) in other?.into_iter().chain(own) {
            self.seen.entry((scenario.clone(), style)).or_default().extend(observations);
        }
        Ok(())
    }
}

fn observe(
    workshop: &mut Workshop,
    (inputs, schemas): (&Inputs, &Schemas),
    scenario: &Scenario,
    files: &[usize],
    style: Style,
) -> Vec<(usize, Arc<Observation>)> {
    let subject = inputs.subject;
    let Ok(runs) = workshop.run(&inputs.witness(scenario, style), files) else {
        return files
            .iter()
            .map(|it| (*it, Arc::new(Observation { fails: true, ..Default::default() })))
            .collect();
    };
    let observer = Observer {
        subject,
        schemas,
        sources: &subject.sources,
        seeks_marks: style == Style::Marked,
    };
    let observations = files.iter().zip(runs).map(|(file, run)| {
        let Some(run) = run else { return (*file, Arc::default()) };
        let pieces = run.output.as_ref().map_or(0, |it| it.pieces().len());
        let work = run.record.all_guards().len() + pieces;
        let seen = match run.output {
            Ok(text) => observer.output(
                &RenderedFile { path: subject.files[*file].name.to_string(), text },
                &run.record,
            ),
            Err(failure) => observer.failure(&failure),
        };
        (*file, Arc::new(Observation { branches: observer.branches(&run.record), work, ..seen }))
    });
    observations.collect()
}

fn readers(inputs: &Inputs, path: PathId) -> Vec<bool> {
    let (subject, paths) = (inputs.subject, &inputs.subject.flow.paths);
    let named = paths.upwards(path).find(|it| !paths[*it].keys.contains(&Key::Any)).unwrap_or(path);
    let is_switch = subject.switches.contains(&path);
    let reads = |flow: &FileFlow| {
        let sees_within = |above: PathId| {
            let is_touched = |it: &PathId| flow.touched.contains(it);
            flow.used_whole.contains(&above)
                || paths[above].children.get(&Key::Any).is_some_and(is_touched)
                || is_touched(&above) && (is_switch || !is_filled(&inputs.defaults[above.0]))
        };
        flow.touched.contains(&named) || paths.upwards(named).any(sees_within)
    };
    let is_prepared = subject.preludes().filter_map(|it| subject.flow_of(it)).any(reads);
    let of_file = |file| match subject.flow_of(file) {
        Some(flow) => is_prepared || reads(flow),
        None => paths.upwards(path).any(|it| subject.files[file].section.contains(&it)),
    };
    (0..subject.files.len()).map(of_file).collect()
}
