//! The chart as it is read before anything is rendered.

use permatrix_chart::{Chart, ChartFile, Engine, FileTable, Hints, Plan, Release, Subcharts};
use permatrix_cond::Cond;
use permatrix_explore::{Location, Result, ValuesPath, tpl_texts};
use permatrix_template::flow::{FileFlow, Flow, FlowWalker, Key, PathId, Term};
use permatrix_value::{FileId, Site, Str, Value};
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::values_file::ValuesFile;
use crate::check::Excerpt;

const MAX_EXCERPT: usize = 200;

/// Threads can share it. Its files are in Helm's order, with every subchart on.
pub(super) struct Subject<'r> {
    pub release: &'r Release<'r>,
    pub engine: &'r Engine<'r>,
    pub chart: &'r Chart,
    /// The defaults, with the user's values on top.
    pub values: Json,
    pub flow: Flow,
    pub files: Vec<TemplateFile>,
    /// The templates, and then `values.yaml`.
    pub sources: FileTable,
    pub values_id: FileId,
    /// The values that turn subcharts on and off.
    pub switches: Vec<PathId>,
    /// The keys under which the subcharts have their values.
    pub sections: Vec<String>,
    ids: FxHashMap<String, FileId>,
}

pub(super) struct TemplateFile {
    pub name: Str,
    pub id: FileId,
    /// An index into the flow's files. A subchart's file has none.
    flow: Option<usize>,
    /// For a subchart's file, its section and what switches it.
    pub section: Vec<PathId>,
}

impl<'r> Subject<'r> {
    pub fn new(release: &'r Release<'r>, engine: &'r Engine<'r>) -> Result<Subject<'r>> {
        let chart = engine.chart();
        let plan = Plan::new(chart, &release.values, &release.settings, Subcharts::All)?;
        engine.prepare(&plan)?;
        let program = engine.program(&plan, |_| Cond::TRUE);
        if let Some(failure) = program.syntax_errors.iter().find(|it| {
            it.frames.iter().any(|it| !program.sources.get(it.file).path.starts_with("charts/"))
        }) {
            return Err(
                permatrix_chart::Error::Template(program.sources.explain(failure).into()).into()
            );
        }
        let children = plan.instances.iter().filter(|it| it.parent == Some(0));
        let sections = Vec::from_iter(children.map(|it| it.name));
        let mut walker = FlowWalker::new(&program.library, plan.helm(), &sections);
        let base_path = format!("{}/templates", chart.metadata.name);
        for step in program.steps.iter().filter(|it| it.instance == 0) {
            walker.walk_file(&step.name, &base_path);
        }
        let mut flow = walker.finish(&tpl_texts(&plan));

        let mut path_of = |keys: &[Str]| {
            let child =
                |at, key: &Str| flow.paths.child(at, Key::Name(key.clone()), Site::default());
            keys.iter().fold(PathId::ROOT, child)
        };
        let (mut switches, mut reads) = (Vec::new(), Vec::<Vec<PathId>>::new());
        for instance in &plan.instances {
            let tags = instance.tags.iter().map(|it| vec!["tags".into(), it.clone()]);
            let own = Vec::from_iter(
                instance.condition_paths.iter().cloned().chain(tags).map(|it| path_of(&it)),
            );
            let outer = instance.parent.map_or(&[][..], |it| &reads[it]);
            let section = instance.parent.map(|_| path_of(&instance.values_path[..1]));
            reads.push([outer, &own, section.as_slice()].concat());
            switches.extend(own);
        }
        let mut own = 0..;
        let files = program.steps.iter().map(|step| TemplateFile {
            name: step.name.clone(),
            id: step.file,
            flow: (step.instance == 0).then(|| own.next()).flatten(),
            section: reads[step.instance].clone(),
        });
        let (files, mut sources) = (files.collect(), program.sources);
        let values_id =
            sources.add(ChartFile { path: "values.yaml".into(), text: chart.values_text.clone() });
        let ids =
            sources.iter().zip(0..).map(|(file, id)| (file.path.clone(), FileId(id))).collect();
        let (values, sections) =
            (Value::from(plan.values).to_json(), sections.into_iter().map(Into::into).collect());
        Ok(Subject {
            release,
            engine,
            chart,
            values,
            flow,
            files,
            sources,
            values_id,
            switches,
            sections,
            ids,
        })
    }

    pub fn flow_of(&self, file: usize) -> Option<&FileFlow> {
        self.flow.files.get(self.files[file].flow?)
    }

    /// The root chart's own files.
    pub fn own_files(&self) -> impl Iterator<Item = (usize, &FileFlow)> {
        (0..self.files.len()).filter_map(|file| Some((file, self.flow_of(file)?)))
    }

    /// The files that are only there to prepare the values for later ones.
    pub fn preludes(&self) -> impl Iterator<Item = usize> {
        self.own_files().filter(|it| it.1.changes_values && it.1.lines.is_empty()).map(|it| it.0)
    }

    /// Those of which the templates ask whether the cluster has them.
    pub fn asked_apis(&self) -> impl Iterator<Item = String> {
        self.flow.terms.iter().filter_map(|it| match it {
            Term::Serves(api) => self.flow.terms.as_text(*api).map(ToString::to_string),
            _ => None,
        })
    }

    pub fn values_file(&self) -> ValuesFile {
        ValuesFile::new(&self.chart.values_text.text())
    }

    /// A site of any render as one of this table, in which a subchart's aliases share their files.
    pub fn site(&self, site: Site, sources: &FileTable) -> Site {
        Site::new(
            self.ids.get(&sources.get(site.file).path).copied().unwrap_or(site.file),
            site.line,
        )
    }

    pub fn site_at(&self, location: &Location) -> Option<Site> {
        Some(Site::new(*self.ids.get(&location.file)?, location.line))
    }

    /// A render records no `else` that is left out.
    pub fn has_else(&self, test: Site) -> bool {
        self.flow.tests_with_else.contains(&test)
    }

    /// Whether the file's templates get at the values under a top-level key.
    pub fn reaches(&self, file: usize, key: &Str) -> bool {
        let tops = [Key::Name(key.clone()), Key::Any];
        let mut tops = tops.iter().filter_map(|it| self.flow.paths[PathId::ROOT].children.get(it));
        match self.flow_of(file) {
            _ if self.flow.stopped_at.is_some() => true,
            Some(flow) => {
                flow.used_whole.contains(&PathId::ROOT) || tops.any(|it| flow.touched.contains(it))
            }
            None => tops.any(|it| self.files[file].section.contains(it)),
        }
    }

    /// False only if the file's output cannot depend on the value.
    pub fn may_read(&self, file: usize, path: &ValuesPath) -> bool {
        let top = path.keys().first().map_or("", String::as_str);
        let is_switch = self.switches.iter().any(|it| self.named_part(*it).starts_with(path));
        is_switch
            || top == permatrix_chart::GLOBAL
            || self.flow.uses_all_at.is_some()
            || self.flow_of(file).is_some_and(|it| it.changes_values || it.has_tpl)
            || self.reaches(file, &top.into())
    }

    /// The line of the schema that most likely declares a value.
    pub fn schema_line(&self, path: &ValuesPath) -> u32 {
        let text = self.chart.schema.as_ref().map_or(&[][..], |it| it.text());
        let next = |at: usize, key: &String| {
            Some(at + memchr::memmem::find(&text[at..], format!("\"{key}\":").as_bytes())?)
        };
        let at = path.keys().iter().try_fold(0, next);
        at.map_or(0, |at| memchr::memchr_iter(b'\n', &text[..at]).count() as u32 + 1)
    }

    pub fn is_own(&self, file: FileId) -> bool {
        !self.sources.get(file).path.starts_with("charts/")
    }

    pub fn line(&self, site: Site) -> String {
        let mut lines = self.sources.get(site.file).text.split(|&byte| byte == b'\n');
        let line = (site.line as usize).checked_sub(1).and_then(|index| lines.nth(index));
        String::from_utf8_lossy(line.unwrap_or_default()).trim_end().to_owned()
    }

    pub fn excerpt(&self, site: Site, label: &'static str) -> Excerpt {
        let location = Location { file: self.sources.get(site.file).path.clone(), line: site.line };
        let excerpt = self.line(site).chars().take(MAX_EXCERPT).collect();
        Excerpt { excerpt, label, source: site.file, ..Excerpt::bare(location) }
    }

    /// The keys of a path, up to the first that stands for any item.
    pub fn named_part(&self, path: PathId) -> ValuesPath {
        let keys = self.flow.paths[path].keys.iter();
        keys.map_while(|key| if let Key::Name(name) = key { Some(name) } else { None }).collect()
    }

    /// `hosts[].name`
    pub fn spelled(&self, path: PathId) -> String {
        let keys = self.flow.paths[path].keys.iter().map(|key| match key {
            Key::Name(name) => format!(".{}", ValuesPath::from_iter([name])),
            Key::Any => "[]".into(),
        });
        String::from_iter(keys).trim_start_matches('.').to_owned()
    }

    pub fn hints(&self, keys: &[Key]) -> Hints {
        let keys =
            keys.iter().map(|it| if let Key::Name(name) = it { name.clone() } else { "*".into() });
        self.chart.schema.as_ref().map(|it| it.hints(&Vec::from_iter(keys))).unwrap_or_default()
    }
}
