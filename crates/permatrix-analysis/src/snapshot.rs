//! The permissions of one configuration.

use std::collections::BTreeMap;
use std::fmt;

use memchr::memmem;
use permatrix_chart::{
    Engine, Mode, Plan, Rendered, Settings, Sources, Subcharts, UserValues, manifests,
};
use permatrix_cond::Cond;
use permatrix_rbac::{Grant, Objects, Permission, ReadOptions, Subject, resolve};
use permatrix_value::{FileId, Helm, Site, Str};
use permatrix_yaml::{Error as YamlError, Node, Quote};
use serde::Serialize;

use crate::crd_files::CrdFiles;
use crate::error::{Error, Result};
use crate::source::{Source, is_parsed};
use crate::space::Witness;
use crate::unread::{has_rbac, is_helmfile};
use crate::world::outside_roles;

/// A line of a file that is named from the chart's folder. Line 0 is the file as a whole.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Location {
    pub file: String,
    pub line: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    /// Each with the rules that grant it, in order.
    pub permissions: BTreeMap<Permission, Vec<Location>>,
    /// What the reader should know, such as parts that the API server would refuse.
    pub warnings: Vec<String>,
}

/// Takes snapshots of one source. Threads can share it, and each template is parsed once.
pub enum Renderer<'s> {
    Chart(Engine<'s>),
    Manifests(&'s [(String, Str)]),
}

impl<'s> Renderer<'s> {
    pub fn new(source: &'s Source, helm: Helm) -> Renderer<'s> {
        match source {
            Source::Chart(chart) => Renderer::Chart(Engine::new(chart, helm)),
            Source::Manifests(files) => Renderer::Manifests(files),
        }
    }

    /// The snapshot that Helm's flags for `witness`, added after the user's own, give.
    pub fn replay(
        &self,
        values: &UserValues,
        settings: &Settings,
        witness: &Witness,
    ) -> Result<Snapshot> {
        match self {
            Renderer::Chart(_) => self
                .snapshot(&values.with_flags(&witness.value_flags())?, &witness.settings(settings)),
            Renderer::Manifests(files) => of_manifests(files, settings),
        }
    }

    /// The accounts that are created, or that workloads run as, with `witness`.
    pub(crate) fn accounts(
        &self,
        values: &UserValues,
        settings: &Settings,
        witness: &Witness,
    ) -> Result<Vec<Subject>> {
        let objects = match self {
            Renderer::Chart(engine) => {
                let values = values.with_flags(&witness.value_flags())?;
                render_objects(engine, &values, &witness.settings(settings), true)?.0
            }
            Renderer::Manifests(files) => objects_of(&parse_manifests(files)?, settings, true),
        };
        let created = objects.service_accounts.iter().map(|it| (&it.meta, &it.meta.name));
        let used = objects.workloads.iter().map(|it| (&it.meta, &it.service_account));
        let accounts = created.chain(used).filter_map(|(meta, name)| {
            let namespace = &meta.namespace.words.first()?.text;
            Some(Subject::new("ServiceAccount", Some(namespace), &name.words.first()?.text))
        });
        Ok(accounts.collect())
    }

    /// What Helm prints for `witness`, or the text of each manifest file.
    pub fn manifests(
        &self,
        values: &UserValues,
        settings: &Settings,
        witness: &Witness,
    ) -> Result<Vec<String>> {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        match self {
            Renderer::Chart(engine) => {
                let values = values.with_flags(&witness.value_flags())?;
                let settings = witness.settings(settings);
                let plan = Plan::new(engine.chart(), &values, &settings, Subcharts::AsConfigured)?;
                let options = manifests::Options { helm: settings.helm, ..Default::default() };
                let rendered = engine.render(&plan, Mode::Report)?;
                Ok(vec![text(&manifests::print(&rendered.texts(), &options)?)])
            }
            Renderer::Manifests(files) => Ok(files.iter().map(|(_, it)| text(it)).collect()),
        }
    }

    /// Fails wherever Helm would refuse the configuration.
    pub fn snapshot(&self, values: &UserValues, settings: &Settings) -> Result<Snapshot> {
        match self {
            Renderer::Chart(engine) => of_chart(engine, values, settings),
            Renderer::Manifests(files) if values.paths().is_empty() => {
                of_manifests(files, settings)
            }
            Renderer::Manifests(_) => {
                Err(Error::invalid("values need a chart, and this is plain manifests"))
            }
        }
    }
}

/// Ready to read what a chart prints.
pub(crate) fn no_objects(settings: &Settings, details: bool) -> Objects {
    let keeps_hook = |annotation: &str| !manifests::is_dropped_hook(annotation);
    Objects::new(ReadOptions { keeps_hook, details, ..ReadOptions::new(&settings.namespace) })
}

/// The output of one configuration, and the plan that gave it.
pub(crate) fn render<'c>(
    engine: &Engine<'c>,
    values: &UserValues,
    settings: &Settings,
) -> Result<(Rendered, Plan<'c>)> {
    let plan = Plan::new(engine.chart(), values, settings, Subcharts::AsConfigured)?;
    plan.validate()?;
    Ok((engine.render(&plan, Mode::Report)?, plan))
}

/// What a render leaves out. That depends only on which subcharts are on.
pub(crate) fn omissions(plan: &Plan, crds: &CrdFiles, sources: &Sources) -> Vec<String> {
    let unread = crds.unread.iter().map(|(_, site, reason)| {
        format!("{}:{}: {reason}", sources.get(site.file).path, site.line)
    });
    plan.unchecked_schemas().into_iter().chain(unread).collect()
}

/// The objects of one configuration, their files, and its [`omissions`].
pub(crate) fn render_objects(
    engine: &Engine,
    values: &UserValues,
    settings: &Settings,
    details: bool,
) -> Result<(Objects, Sources, Vec<String>)> {
    let (mut rendered, plan) = render(engine, values, settings)?;
    let mut objects = no_objects(settings, details);
    let crds = CrdFiles::of_plan(&plan, &mut rendered.sources);
    crds.documents.iter().for_each(|document| objects.add_node(document, Cond::TRUE));
    manifests::each_file(&rendered.files, |file| {
        manifests::read(file, settings.helm, |document| objects.add_rendered(&document))
    })?;
    let warnings = omissions(&plan, &crds, &rendered.sources);
    Ok((objects, rendered.sources, warnings))
}

fn of_chart(engine: &Engine, values: &UserValues, settings: &Settings) -> Result<Snapshot> {
    let (objects, sources, warnings) = render_objects(engine, values, settings, false)?;
    Snapshot::new(&objects, warnings, |file| &sources.get(file).path)
}

pub(crate) fn parse_manifest(content: &[u8], file: FileId) -> Result<Vec<Node>, YamlError> {
    let documents = permatrix_yaml::parse(content, file)?;
    documents.iter().try_for_each(Node::check_indentation)?;
    Ok(documents)
}

/// The documents of all files, which are numbered in order.
pub(crate) fn parse_manifests(files: &[(String, Str)]) -> Result<Vec<Node>> {
    let mut documents = Vec::new();
    for (id, (name, content)) in (0..).zip(files) {
        if !is_parsed(name, files) {
            continue;
        }
        let error = match parse_manifest(content, FileId(id)) {
            Ok(parsed) => {
                documents.extend(parsed);
                continue;
            }
            Err(_) if is_helmfile(name) => continue,
            Err(error) => error,
        };
        let mut message = error.explain(content, quotable(content));
        if message == error.message && content.windows(2).any(|pair| pair == b"{{") {
            message += "; if this is a template, name its chart's folder";
        }
        return Err(Error::at(Location { file: name.clone(), line: error.line }, message));
    }
    Ok(documents)
}

/// Roles are what reports show anyway. Any other file may hold passwords.
fn quotable(manifests: &[u8]) -> Quote {
    let is_open = has_rbac(manifests) && memmem::find(manifests, b"Secret").is_none();
    if is_open { Quote::Line } else { Quote::Key }
}

/// The CustomResourceDefinitions in a file of a chart's `crds/`. One that does not parse has none.
pub fn definitions(file: (String, Str)) -> Vec<permatrix_rbac::Crd> {
    let mut objects = Objects::new(ReadOptions { crds: true, ..ReadOptions::new("") });
    let documents = parse_manifests(&[file]).unwrap_or_default();
    documents.iter().for_each(|document| objects.add_node(document, Cond::TRUE));
    objects.crds
}

fn objects_of(documents: &[Node], settings: &Settings, details: bool) -> Objects {
    let mut objects = no_objects(settings, details);
    documents.iter().for_each(|document| objects.add_node(document, Cond::TRUE));
    objects
}

fn of_manifests(files: &[(String, Str)], settings: &Settings) -> Result<Snapshot> {
    let documents = parse_manifests(files)?;
    let objects = objects_of(&documents, settings, false);
    let any_object = documents.iter().any(|document| !document.get("kind").is_empty());
    let nothing = (!any_object).then(|| "the input has no Kubernetes objects".to_owned());
    Snapshot::new(&objects, nothing.into_iter().collect(), |file| &files[file.0 as usize].0)
}

impl Snapshot {
    pub(crate) fn new<'a>(
        objects: &Objects,
        mut warnings: Vec<String>,
        path: impl Fn(FileId) -> &'a str,
    ) -> Result<Snapshot> {
        let locate = |site: Site| Location { file: path(site.file).to_owned(), line: site.line };
        let grants = resolve(objects);
        // With nothing left to vary, only a limit leaves something undecided.
        if let Some((_, site, reason)) = grants.undecided.first() {
            return Err(Error::at(locate(*site), reason));
        }
        let faults = grants.malformed.iter().cloned().chain(objects.incomplete_rules());
        warnings.extend(faults.map(|(_, site, fault)| {
            format!("{}: {fault}; the API server would refuse this object", locate(site))
        }));
        warnings.extend(outside_roles(&grants).map(|(role, held)| {
            format!("{}: {role} is not defined here, so its rules are not shown", locate(held.site))
        }));
        warnings.dedup();
        let sources = |grant: Grant| {
            let mut lines: Vec<Location> = grant.ways.iter().map(|way| locate(way.site)).collect();
            lines.sort();
            lines.dedup();
            lines
        };
        let permissions =
            grants.permissions.into_iter().map(|(held, grant)| (held, sources(grant)));
        Ok(Snapshot { permissions: permissions.collect(), warnings })
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            0 => out.write_str(&self.file),
            line => write!(out, "{}:{line}", self.file),
        }
    }
}
