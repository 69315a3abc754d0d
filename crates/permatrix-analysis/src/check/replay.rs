//! Renders a witness the ordinary way, to see whether the analysis was right about it.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use permatrix_chart::{
    Engine, Error as ChartError, FileTable, Release, RenderedFile, Settings, alongside, manifests,
};
use permatrix_cond::Configuration;
use permatrix_explore::{
    CrdFiles, Fingerprint, Location, Memo, Result, fingerprint, no_objects, render,
};
use permatrix_objects::{Collection, Field, Interest, Meta};
use permatrix_rbac::{Objects, PERMISSIONS_AND_WORKLOADS};
use permatrix_template::FailureKind;
use permatrix_value::Site;

use super::broken_yaml::Clues;
use super::context::Context;
use super::suspect::Suspect;

/// The fields of an object that the rules go by. `None` if one of them is undecided.
type ObjectSummary = Option<Vec<String>>;
/// Each with the file that its object starts in.
type ObjectSummaries = Arc<[(String, ObjectSummary)]>;

enum Rendering {
    Files(Vec<ObjectSummaries>),
    Crash(Location),
    /// The file is named as Helm names it, from above the chart's folder.
    BrokenYaml(String, Clues),
    Refused,
}

/// A witness, to be rendered by the first thread that gets to it.
struct Replay<'a> {
    /// `None` if Helm would refuse its arguments.
    release: Option<Release<'a>>,
    signs: &'static [&'static str],
    rendering: OnceLock<Rendering>,
}

/// An object without a namespace is in the release's, so that is part of the key.
type Outputs = Memo<(Fingerprint, String), ObjectSummaries>;

pub(super) struct Replayer<'a> {
    context: &'a Context<'a>,
    /// Plain manifests have nothing to render.
    engine: Option<&'a Engine<'a>>,
    replays: RefCell<BTreeMap<Configuration, Arc<Replay<'a>>>>,
    outputs: Outputs,
    signs: &'static [&'static str],
}

impl<'a> Replayer<'a> {
    pub fn new(context: &'a Context<'a>, signs: &'static [&'static str]) -> Replayer<'a> {
        let engine = context.renderer.engine();
        Replayer { context, engine, replays: RefCell::default(), outputs: Memo::default(), signs }
    }

    /// Runs `work`, which will ask for these witnesses in turn. A second core starts on them from the end.
    pub fn expecting<'w, T>(
        &self,
        witnesses: impl Iterator<Item = &'w Configuration>,
        work: impl FnOnce() -> T,
    ) -> Result<T> {
        let replays: Vec<_> = witnesses.map(|at| self.replay(at)).collect();
        let Some(engine) = self.engine.filter(|_| !replays.is_empty()) else { return Ok(work()) };
        let outputs = &self.outputs;
        let ahead = || replays.iter().rev().for_each(|it| _ = it.rendering(engine, outputs));
        Ok(alongside(ahead, work)?.1)
    }

    fn replay(&self, at: &Configuration) -> Arc<Replay<'a>> {
        let Context { space, release, .. } = self.context;
        let new = || {
            Replay {
                release: space.witness(at).applied_to(release).ok(),
                signs: self.signs,
                rendering: OnceLock::new(),
            }
            .into()
        };
        self.replays.borrow_mut().entry(at.clone()).or_insert_with(new).clone()
    }

    /// Whether the chart fails where the suspect says so, or else renders the expected objects in the
    /// suspect's files.
    pub fn bears_out(&self, suspect: &Suspect, at: &Configuration) -> bool {
        let (Some(engine), context) = (self.engine, self.context) else { return true };
        let (model, replay) = (context.model, self.replay(at));
        let sites = suspect.related.iter().map(|(site, _)| *site).chain([suspect.site]);
        let sites = sites.flat_map(|site| [site, context.model.outermost(site)]);
        let files: BTreeSet<&str> =
            sites.map(|site| model.sources.get(site.file).path.as_str()).collect();
        match (replay.rendering(engine, &self.outputs), suspect.failure.is_some()) {
            (Rendering::Crash(location), true) => *location == model.locate(suspect.site),
            (Rendering::BrokenYaml(broken, _), true) => {
                let is_helper = |file: &str| permatrix_chart::is_partial(file);
                let name = |file: &str| file.rsplit("templates/").next().map(str::to_owned);
                files.iter().any(|file| is_helper(file) || name(file) == name(broken))
            }
            (Rendering::Files(outputs), false) => {
                // What is undecided, or found by `lookup`, is not what a plain render shows.
                let is_unsure = !context.space.witness(at).lookups.is_empty()
                    || !suspect.when.unknowns().is_empty();
                let is_wanted = |file: &str| files.contains(file);
                let expected = outlines(&model.objects, &model.sources, is_wanted, at);
                let expected: Option<BTreeSet<_>> =
                    expected.iter().map(|it| it.1.as_ref()).collect();
                let rendered =
                    outputs.iter().flat_map(|it| it.iter()).filter(|it| is_wanted(&it.0));
                let rendered: Option<BTreeSet<_>> = rendered.map(|it| it.1.as_ref()).collect();
                is_unsure || expected.zip(rendered).is_none_or(|(one, other)| one == other)
            }
            _ => false,
        }
    }

    /// The line that breaks the YAML, if the suspect is about that and the parser stops elsewhere.
    pub fn culprit(&self, suspect: &Suspect, at: &Configuration) -> Option<Site> {
        let (engine, replay) =
            (self.engine.filter(|_| suspect.failure.is_some())?, self.replay(at));
        let Rendering::BrokenYaml(_, clues) = replay.rendering(engine, &self.outputs) else {
            return None;
        };
        let noticed = self.context.model.locate(suspect.site);
        self.context.site_at(clues.culprit(&noticed)?)
    }
}

impl Replay<'_> {
    fn rendering(&self, engine: &Engine, known: &Outputs) -> &Rendering {
        self.rendering
            .get_or_init(|| self.render(engine, known).unwrap_or_else(Rendering::of_error))
    }

    fn render(&self, engine: &Engine, known: &Outputs) -> Result<Rendering, ChartError> {
        let Some(release) = &self.release else { return Ok(Rendering::Refused) };
        let ((mut rendered, plan), mut outputs) = (render(engine, release)?, Vec::new());
        let read = manifests::each_file(&rendered.files, |file| {
            let read = || self.read(&release.settings, file, &rendered.sources);
            let key = (fingerprint(file, &rendered.sources), release.settings.namespace.clone());
            outputs.push(known.get_or(key, read)?);
            Ok(())
        });
        if let Err(ChartError::File { file, .. }) = read {
            let broken = rendered.files.iter().find(|it| it.path == file);
            let clues = broken
                .map(|it| Clues::new(it, &rendered.sources, &rendered.record))
                .unwrap_or_default();
            return Ok(Rendering::BrokenYaml(file, clues));
        }
        read?;
        let mut objects: Objects = no_objects(PERMISSIONS_AND_WORKLOADS, &release.settings);
        objects.add_parsed(
            &CrdFiles::of_plan(&plan, &PERMISSIONS_AND_WORKLOADS, &mut rendered.sources).documents,
        );
        outputs.push(outlines(&objects, &rendered.sources, |_| true, &Configuration::new()));
        Ok(Rendering::Files(outputs))
    }

    fn read(
        &self,
        settings: &Settings,
        file: &RenderedFile,
        sources: &FileTable,
    ) -> Result<ObjectSummaries, ChartError> {
        let interest = Interest { signs: self.signs, ..PERMISSIONS_AND_WORKLOADS };
        let mut objects: Objects = no_objects(interest, settings);
        manifests::read(file, settings.helm, |document| objects.add_rendered(&document))?;
        Ok(outlines(&objects, sources, |_| true, &Configuration::new()))
    }
}

impl Rendering {
    fn of_error(error: ChartError) -> Rendering {
        match error {
            ChartError::File { file, .. } => Rendering::BrokenYaml(file, Clues::default()),
            ChartError::Template(error) if error.kind == FailureKind::Crash => {
                error.places.first().map_or(Rendering::Refused, |place| {
                    Rendering::Crash(Location { file: place.file.path.clone(), line: place.line })
                })
            }
            _ => Rendering::Refused,
        }
    }
}

fn outlines(
    objects: &Objects,
    sources: &FileTable,
    is_wanted_file: impl Fn(&str) -> bool,
    at: &Configuration,
) -> ObjectSummaries {
    let file = |meta: &Meta| &sources.get(meta.site.file).path;
    let is_wanted = |meta: &Meta| is_wanted_file(file(meta)) && meta.when.holds(at);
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
        let elections = workload.elections.iter().flat_map(|it| [&it.switch, &it.namespace]);
        described.push((&workload.meta, elections.chain([&workload.service_account]).collect()));
    }
    for constraint in objects.constraints.iter().filter(|it| is_wanted(&it.meta)) {
        if constraint.opens_node.possibly().holds(at) {
            described.push((&constraint.meta, vec![&constraint.users, &constraint.groups]));
        }
    }
    let describe = |(meta, fields): (&Meta, Vec<&Field>)| {
        let own = [&meta.namespace, &meta.helm.hook, &meta.helm.weight];
        let words = fields.into_iter().chain(own).flat_map(|field| &field.words);
        let words = words.filter(|word| word.when.holds(at)).chain([&meta.kind]);
        let texts = words.map(|word| (!word.is_undecided()).then(|| word.text.to_string()));
        let mut texts = texts.collect::<Option<Vec<String>>>();
        texts.iter_mut().for_each(|texts| texts.sort_unstable());
        (file(meta).clone(), texts)
    };
    described.into_iter().map(describe).collect()
}
