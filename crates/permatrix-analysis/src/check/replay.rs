//! Renders a witness the ordinary way, to see whether the analysis was right about it.

use std::collections::{BTreeMap, BTreeSet};

use permatrix_chart::{Engine, Error as ChartError, Sources};
use permatrix_cond::Configuration;
use permatrix_rbac::{Field, Meta, Objects};
use permatrix_template::FailureKind;

use super::Context;
use super::suspect::Suspect;
use crate::snapshot::render_objects;
use crate::{Error, Location, Source};

/// The fields of each object that the rules go by.
type Outline = BTreeSet<Vec<String>>;

enum Rendering {
    Objects(Box<Objects>, Sources),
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
}

impl<'a> Replayer<'a> {
    pub fn new(context: &'a Context<'a>) -> Replayer<'a> {
        let engine = match context.side.source {
            Source::Chart(chart) => Some(Engine::new(chart, context.settings.helm)),
            Source::Manifests(_) => None,
        };
        Replayer { context, engine, renderings: BTreeMap::new() }
    }

    /// Whether the chart fails where the suspect says so, or else renders the expected objects in the
    /// suspect's files.
    pub fn bears_out(&mut self, suspect: &Suspect, at: &Configuration) -> bool {
        let (Some(engine), context) = (&self.engine, self.context) else { return true };
        let world = context.world;
        let rendering =
            self.renderings.entry(at.clone()).or_insert_with(|| render(context, engine, at));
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
            (Rendering::Objects(objects, sources), false) => {
                // What is undecided, or found by `lookup`, is not what a plain render shows.
                let is_unsure = !context.space.witness(at).lookups.is_empty()
                    || !suspect.when.doubts().is_empty();
                let expected = outline(&world.objects, &world.sources, &files, at);
                let rendered = outline(objects, sources, &files, &Configuration::new());
                is_unsure || expected.zip(rendered).is_none_or(|(one, other)| one == other)
            }
            _ => false,
        }
    }
}

fn render(context: &Context, engine: &Engine, at: &Configuration) -> Rendering {
    let witness = context.space.witness(at);
    let Ok(values) = context.side.values.with_flags(&witness.value_flags()) else {
        return Rendering::Refused;
    };
    match render_objects(engine, &values, &witness.settings(context.settings), true) {
        Ok((objects, sources, _)) => Rendering::Objects(Box::new(objects), sources),
        Err(Error::Chart(ChartError::File { file, .. })) => Rendering::BrokenYaml(file),
        Err(Error::Chart(ChartError::Template(error))) if error.kind == FailureKind::Crash => {
            error.places.first().map_or(Rendering::Refused, |place| {
                Rendering::Crash(Location { file: place.file.path.clone(), line: place.line })
            })
        }
        Err(_) => Rendering::Refused,
    }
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
