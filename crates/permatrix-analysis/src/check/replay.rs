//! Renders a witness the ordinary way, to see whether the analysis was right about it.

use std::collections::{BTreeMap, BTreeSet};

use permatrix_chart::{
    Engine, Error as ChartError, Mode, Plan, Rendered, Settings, Sources, Subcharts, manifests,
};
use permatrix_cond::{Cond, Configuration};
use permatrix_rbac::{Field, Meta, Objects};
use permatrix_template::FailureKind;
use permatrix_value::{Piece, Str};
use rustc_hash::FxHashSet;

use super::Context;
use super::suspect::Suspect;
use crate::snapshot::no_objects;
use crate::{Error, Location, Result, Source};

/// The fields of each object that the rules go by.
type Outline = BTreeSet<Vec<String>>;

enum Rendering {
    Files(Box<Rendered>),
    Crash(Location),
    /// The file is named as Helm names it, from above the chart's folder.
    BrokenYaml(String),
    Refused,
}

pub(super) struct Replayer<'a> {
    context: &'a Context<'a>,
    /// Plain manifests have nothing to render.
    engine: Option<Engine<'a>>,
    renderings: BTreeMap<Configuration, Rendering>,
    /// The outputs that are valid manifests. Most files print the same under every witness.
    valid: FxHashSet<Str>,
}

impl<'a> Replayer<'a> {
    pub fn new(context: &'a Context<'a>) -> Replayer<'a> {
        let engine = match context.side.source {
            Source::Chart(chart) => Some(Engine::new(chart, context.settings.helm)),
            Source::Manifests(_) => None,
        };
        Replayer { context, engine, renderings: BTreeMap::new(), valid: FxHashSet::default() }
    }

    /// Whether the chart fails where the suspect says so, or else renders the expected objects in the
    /// suspect's files.
    pub fn bears_out(&mut self, suspect: &Suspect, at: &Configuration) -> bool {
        let (Some(engine), context) = (&self.engine, self.context) else { return true };
        let world = context.world;
        let rendering = self.renderings.entry(at.clone()).or_insert_with(|| {
            render(context, engine, at, &mut self.valid).unwrap_or_else(Rendering::of_error)
        });
        let sites = suspect.related.iter().map(|(site, _)| *site).chain([suspect.site]);
        let sites = sites.flat_map(|site| [site, context.outermost(site)]);
        let files: BTreeSet<&str> =
            sites.map(|site| world.sources.get(site.file).path.as_str()).collect();
        match (rendering, suspect.failure.is_some()) {
            (Rendering::Crash(location), true) => *location == world.locate(suspect.site),
            (Rendering::BrokenYaml(broken), true) => {
                let is_helper = |file: &str| permatrix_chart::is_partial(file);
                let name = |file: &str| file.rsplit("templates/").next().map(str::to_owned);
                files.iter().any(|file| is_helper(file) || name(file) == name(broken))
            }
            (Rendering::Files(rendered), false) => {
                let objects = objects_from(&files, rendered, context.settings);
                // What is undecided, or found by `lookup`, is not what a plain render shows.
                let is_unsure = !context.space.witness(at).lookups.is_empty()
                    || !suspect.when.doubts().is_empty();
                let expected = outline(&world.objects, &world.sources, &files, at);
                let rendered = outline(&objects, &rendered.sources, &files, &Configuration::new());
                is_unsure || expected.zip(rendered).is_none_or(|(one, other)| one == other)
            }
            _ => false,
        }
    }
}

fn render(
    context: &Context,
    engine: &Engine,
    at: &Configuration,
    valid: &mut FxHashSet<Str>,
) -> Result<Rendering> {
    let witness = context.space.witness(at);
    let Ok(values) = context.side.values.with_flags(&witness.value_flags()) else {
        return Ok(Rendering::Refused);
    };
    let settings = witness.settings(context.settings);
    let plan = Plan::new(engine.chart(), &values, &settings, Subcharts::AsConfigured)?;
    plan.validate()?;
    let rendered = engine.render(&plan, Mode::Report)?;
    let mut texts = rendered.texts();
    texts.retain(|(path, text)| manifests::is_manifest_file(path) && !valid.contains(text));
    manifests::kinds(&texts, settings.helm)?;
    valid.extend(texts.into_iter().map(|(_, text)| text));
    Ok(Rendering::Files(Box::new(rendered)))
}

impl Rendering {
    fn of_error(error: Error) -> Rendering {
        match error {
            Error::Chart(ChartError::File { file, .. }) => Rendering::BrokenYaml(file),
            Error::Chart(ChartError::Template(error)) if error.kind == FailureKind::Crash => {
                error.places.first().map_or(Rendering::Refused, |place| {
                    Rendering::Crash(Location { file: place.file.path.clone(), line: place.line })
                })
            }
            _ => Rendering::Refused,
        }
    }
}

/// The objects of each output that one of these files has a part in.
fn objects_from(files: &BTreeSet<&str>, rendered: &Rendered, settings: &Settings) -> Objects {
    let mut objects = no_objects(settings, true);
    let is_wanted = |piece: &Piece| files.contains(&*rendered.sources.get(piece.site.file).path);
    for file in rendered.files.iter().filter(|file| manifests::is_manifest_file(&file.path)) {
        if file
            .text
            .pieces()
            .chunk_by(|a, b| a.site.file == b.site.file)
            .any(|run| is_wanted(&run[0]))
        {
            objects.add_text(&file.text, Cond::TRUE);
        }
    }
    objects
}

/// `None` if some of it is undecided.
fn outline(
    objects: &Objects,
    sources: &Sources,
    files: &BTreeSet<&str>,
    at: &Configuration,
) -> Option<Outline> {
    let is_wanted =
        |meta: &Meta| files.contains(&*sources.get(meta.site.file).path) && meta.when.holds(at);
    let mut described: Vec<(&Meta, Vec<&Field>)> = Vec::new();
    for role in objects.roles.iter().filter(|role| is_wanted(&role.meta)) {
        let rules = role.policy.rules.iter();
        let fields =
            rules.flat_map(|it| [&it.api_groups, &it.resources, &it.resource_names, &it.verbs]);
        described.push((&role.meta, fields.chain([&role.meta.name]).collect()));
    }
    for binding in objects.bindings.iter().filter(|binding| is_wanted(&binding.meta)) {
        let subjects = binding.subjects.iter().flat_map(|it| [&it.name, &it.namespace]);
        described.push((&binding.meta, subjects.chain([&binding.role_name]).collect()));
    }
    for account in objects.service_accounts.iter().filter(|account| is_wanted(&account.meta)) {
        described.push((&account.meta, vec![&account.meta.name]));
    }
    for workload in objects.workloads.iter().filter(|workload| is_wanted(&workload.meta)) {
        described.push((&workload.meta, vec![&workload.service_account]));
    }
    let describe = |(meta, fields): (&Meta, Vec<&Field>)| {
        let words = fields.into_iter().chain([&meta.namespace]).flat_map(|field| &field.words);
        let words = words.filter(|word| word.when.holds(at)).chain([&meta.kind]);
        let texts = words.map(|word| (!word.is_undecided()).then(|| word.text.to_string()));
        let mut texts = texts.collect::<Option<Vec<String>>>()?;
        texts.sort_unstable();
        Some(texts)
    };
    described.into_iter().map(describe).collect()
}
