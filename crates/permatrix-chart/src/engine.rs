//! Runs a chart's templates in Helm's order.

use std::cmp::Reverse;
use std::sync::OnceLock;

use permatrix_template::{
    Attention, Failure, Frame, Library, Machine, ParseError, ParsedFile, RunOptions, RunRecord,
};
use permatrix_value::{Cond, FileId, Helm, Map, MapKind, Str, Text, Value};
use rustc_hash::FxHashMap;

use crate::built_in::{capabilities, release_object};
use crate::chart::Chart;
use crate::error::{Error, Result};
use crate::file_table::{ChartFile, FileTable};
use crate::instance::is_partial;
use crate::pass::Pass;
use crate::plan::Plan;
use crate::second_core::from_both_ends;

/// A chart whose templates are each parsed once, when first needed. It can be shared between threads.
pub struct Engine<'c> {
    chart: &'c Chart,
    helm: Helm,
    /// By the address of the file's content in the chart, which is the same for all aliases.
    parsed: FxHashMap<usize, OnceLock<std::result::Result<ParsedFile, ParseError>>>,
}

/// What a render is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Helm's bytes, with real keys and certificates.
    Exact,
    /// Text that knows its template lines, with constants in place of keys, certificates and chance.
    Report,
}

/// The templates of a plan, ready to run.
pub struct Program {
    pub library: Library,
    /// The files that are executed, in order.
    pub steps: Vec<Step>,
    pub sources: FileTable,
    /// The files that do not parse, each where its chart is on.
    pub syntax_errors: Vec<Failure>,
}

pub struct Step {
    pub name: Str,
    pub file: FileId,
    /// An index into the plan's instances.
    pub instance: usize,
    base_path: Str,
}

pub struct RenderedFile {
    /// The template's full name.
    pub path: String,
    pub text: Text,
}

pub struct Rendered {
    pub files: Vec<RenderedFile>,
    pub sources: FileTable,
    pub record: RunRecord,
}

impl Step {
    /// The step's root object. The files of one chart share it, so they see each other's changes.
    pub fn root(&self, roots: &[Map]) -> Value {
        let template =
            Map::from_iter([("BasePath", self.base_path.clone()), ("Name", self.name.clone())]);
        roots[self.instance].insert("Template", template.as_kind(MapKind::Values));
        roots[self.instance].clone().into()
    }
}

fn address(content: &Str) -> usize {
    std::ptr::from_ref(content).addr()
}

impl<'c> Engine<'c> {
    pub fn new(chart: &'c Chart, helm: Helm) -> Engine<'c> {
        let templates = chart.with_subcharts().into_iter().flat_map(|it| &it.templates);
        let parsed = templates.map(|(_, content)| (address(content), OnceLock::new())).collect();
        Engine { chart, helm, parsed }
    }

    pub fn chart(&self) -> &'c Chart {
        self.chart
    }

    /// Parses what a plan needs, on two cores.
    pub fn prepare(&self, plan: &Plan<'c>) -> Result<()> {
        let templates = plan.instances.iter().flat_map(|instance| instance.templates());
        let texts: Vec<&Str> = templates.map(|(_, text)| text).collect();
        let bytes = texts.iter().map(|text| text.len()).sum();
        from_both_ends(&texts, bytes, |text| _ = self.parse(text))
    }

    fn parse(&self, text: &Str) -> Option<&std::result::Result<ParsedFile, ParseError>> {
        Some(self.parsed.get(&address(text))?.get_or_init(|| ParsedFile::parse(text, self.helm)))
    }

    /// `enabled` says where each of the plan's instances is on.
    pub fn program(&self, plan: &Plan<'c>, enabled: impl Fn(usize) -> Cond) -> Program {
        let mut files = Vec::new();
        for (index, instance) in plan.instances.iter().enumerate() {
            files.extend(
                instance
                    .templates()
                    .map(|(path, text)| (format!("{}/{path}", instance.path), index, path, text)),
            );
        }
        files.sort_by_cached_key(|(name, ..)| Reverse((name.matches('/').count(), name.clone())));

        let (mut library, mut steps, mut syntax_errors) =
            (Library::default(), Vec::new(), Vec::new());
        let mut sources = FileTable::default();
        for (name, index, path, text) in files {
            let instance = &plan.instances[index];
            let folder =
                instance.chart.location.strip_prefix(&self.chart.location).unwrap_or_default();
            let path = format!("{folder}/{path}").trim_start_matches('/').to_owned();
            let file = sources.add(ChartFile { path, text: text.clone() });
            let when = enabled(index);
            let Some(parsed) = (!when.is_false()).then(|| self.parse(text)).flatten() else {
                continue;
            };
            match parsed {
                Ok(parsed) => library.add(name.as_str().into(), file, parsed, when),
                Err(ParseError { line, offset, message, kind }) => {
                    let frames = vec![Frame { file, line: *line, offset: *offset }];
                    syntax_errors.push(Failure::new(when, *kind, message.clone(), frames));
                    continue;
                }
            }
            if !is_partial(&name) {
                let base_path = format!("{}/templates", instance.path).into();
                steps.push(Step { name: name.into(), file, instance: index, base_path });
            }
        }
        Program { library, steps, sources, syntax_errors }
    }

    /// Renders one configuration. The templates may change the plan's values, so validate them first.
    pub fn render(&self, plan: &Plan<'c>, mode: Mode) -> Result<Rendered> {
        let _pass = Pass::start();
        self.chart.check_kube_version(plan.settings.cluster_version())?;
        let Program { library, steps, sources, syntax_errors } = self.program(plan, |_| Cond::TRUE);
        let explain = |failure: &Failure| Error::Template(Box::new(sources.explain(failure)));
        if let Some(failure) = syntax_errors.first() {
            return Err(explain(failure));
        }
        let roots = plan.roots(
            &plan.values,
            capabilities(&plan.settings)?,
            release_object(&plan.settings).into(),
        );
        let options = RunOptions {
            helm: self.helm,
            stand_ins: mode == Mode::Report,
            positions: mode == Mode::Report,
        };
        let mut machine = Machine::new(&library, options, None);
        let mut files = Vec::with_capacity(steps.len());
        for step in &steps {
            let text = machine.run(&step.name, step.root(&roots), Cond::TRUE, &Attention::All);
            if let Some(mut failure) = machine.failures().first().cloned() {
                if mode == Mode::Report {
                    plan.conceal(std::slice::from_mut(&mut failure), &sources);
                }
                return Err(explain(&failure));
            }
            files
                .push(RenderedFile { path: step.name.to_string(), text: text.unwrap_or_default() });
        }
        Ok(Rendered { files, record: machine.into_record(), sources })
    }
}

impl Rendered {
    /// Each file's name and bytes, as [`manifests::print`](crate::manifests::print) takes them.
    pub fn texts(&self) -> Vec<(String, Str)> {
        let text = |file: &RenderedFile| {
            (file.path.clone(), file.text.uniform(Cond::TRUE).unwrap_or_default())
        };
        self.files.iter().map(text).collect()
    }
}
