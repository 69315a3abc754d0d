//! One run of a chart over a space, and what can be read from it.

use std::collections::{BTreeMap, BTreeSet};

use permatrix_chart::manifests::{is_dropped_hook, is_manifest_file};
use permatrix_chart::{SourceFile, Sources};
use permatrix_cond::{Cond, within_budget};
use permatrix_rbac::{Field, Grants, Objects, Policy, ReadOptions, Word, resolve};
use permatrix_template::{Attention, Failure, FailureKind, Frame, Machine, Record, Shape, Spots};
use permatrix_value::{FileId, Origin, Site, Str, Text};
use permatrix_yaml::{Document, Node, documents};

use super::facts::Fact;
use super::relevance::{self, Watched, shows_rbac};
use super::stage::Stage;
use super::survey::{Knowledge, Survey};
use super::{Breadth, Options};
use crate::snapshot::parse_manifests;
use crate::{Error, Input, OpenInput, Result, Space, Undecided, ValuesPath, World};

/// How the message of a failure starts if the templates ran to their end.
pub(crate) const BROKEN_YAML: &str = "the output is not valid YAML";
/// The most diagram nodes spent on looking for invalid YAML in one document.
const CHECKING_WORK: usize = 400_000;
/// The effort spent on one `include` in a file that is only run to see whether it fails.
const PATIENCE: usize = 200_000;

#[derive(Default)]
pub(super) struct Run {
    manifests: Vec<Node>,
    files: Vec<(Str, Cond, Text)>,
    failures: Vec<Failure>,
    sources: Sources,
    record: Record,
}

impl Stage<'_> {
    pub fn run(
        &self,
        space: &Space,
        survey: &Survey,
        watched: &mut Watched,
        options: &Options,
    ) -> Result<Run> {
        let enabled = self.enabled(space);
        let program = self.engine.program(&self.plan, |instance| enabled[instance]);
        let roots = self.roots(space, &enabled, &mut survey.knowledge.borrow_mut().origins)?;
        let patience =
            Some(if options.breadth == Breadth::Workloads { 4 * PATIENCE } else { PATIENCE });
        let machine_options = permatrix_template::Options {
            helm: self.plan.helm(),
            stand_ins: true,
            positions: true,
            patience,
        };
        let mut machine = Machine::new(&program.library, machine_options, Some(survey));
        relevance::choose(&program, options.breadth, watched);
        let mut files = Vec::new();
        for step in &program.steps {
            let attention = &watched[&step.name];
            let is_watched = *attention != Attention::Only(Spots::default());
            // After a guess the run only serves discovery, to which these files add little.
            if !is_watched && options.breadth == Breadth::Permissions && survey.has_guessed() {
                continue;
            }
            let when = enabled[step.instance];
            let text = machine.run(&step.name, step.root(&roots), when, attention);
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
        if !survey.has_guessed() {
            failures.extend(self.schema_failures(space, &enabled));
        }
        failures.extend(program.syntax_errors.into_iter().chain(record.failures.drain(..)));
        self.plan.conceal(&mut failures, &program.sources);
        Ok(Run { manifests: Vec::new(), files, failures, sources: program.sources, record })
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

fn frame(sources: &Sources, site: Site) -> Frame {
    let lines = sources.get(site.file).text.split_inclusive(|&byte| byte == b'\n');
    let offset: usize = lines.take((site.line as usize).saturating_sub(1)).map(<[u8]>::len).sum();
    Frame { file: site.file, line: site.line, offset: offset as u32 }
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

    /// Reads the objects. What they show about inputs and files is added to `knowledge` and `watched`.
    pub fn read(
        self,
        knowledge: &mut Knowledge,
        watched: &mut Watched,
        options: &Options,
    ) -> Result<Reading> {
        if let Some(limit) = self.failures.iter().find(|failure| failure.kind == FailureKind::Limit)
        {
            return Err(Error::from(permatrix_chart::Error::Template(Box::new(
                self.sources.explain(limit),
            ))));
        }
        let mut objects = Objects::new(ReadOptions {
            keeps_hook: |annotation| !is_dropped_hook(annotation),
            details: options.breadth == Breadth::Workloads,
            crds: options.crds,
            ..ReadOptions::new(&options.settings.namespace)
        });
        self.manifests.iter().for_each(|document| objects.add_node(document, Cond::TRUE));
        let is_needed = |name: &Str, text: &Text| {
            watched[name] == Attention::All
                || options.breadth == Breadth::Workloads
                || shows_rbac(text)
        };
        let (needed, others): (Vec<_>, Vec<_>) =
            self.files.iter().partition(|(name, _, text)| is_needed(name, text));
        let mut read = Vec::new();
        for (name, when, text) in needed {
            let before = objects.roles.len() + objects.bindings.len();
            for document in documents(text, *when) {
                objects.add_document(&document);
                read.push(document);
            }
            if objects.roles.len() + objects.bindings.len() > before {
                watched.insert(name.clone(), Attention::All);
            }
        }
        let unread = others.into_iter().map(|(_, when, text)| (*when, text.clone())).collect();
        if options.breadth == Breadth::Workloads {
            learn_names(&objects, knowledge);
        }
        let grants = resolve(&objects);
        let mut doubts = grants.undecided.iter();
        if let Some((_, site, limit)) =
            doubts.find(|it| permatrix_yaml::Error::is_about_size(&it.2))
        {
            let file = self.sources.get(site.file).path.clone();
            return Err(Error::at(crate::Location { file, line: site.line }, limit));
        }
        let open_inputs = open_inputs(&objects, &grants, knowledge);
        let Run { failures, sources, record, .. } = self;
        let world = World {
            objects,
            grants,
            failures,
            open_inputs,
            undecided: Vec::new(),
            sources,
            record,
        };
        knowledge.obstacles.extend(obstacles(&world));
        Ok(Reading { world, read, unread })
    }
}

/// A world whose output is not checked for invalid YAML yet, which only the last run needs.
pub(super) struct Reading {
    world: World,
    read: Vec<Document>,
    unread: Vec<(Cond, Text)>,
}

impl Reading {
    /// Nothing may be read after this: a check that gives up halfway leaves lazy text spoilt.
    pub fn finish(self) -> World {
        let Reading { mut world, read, unread } = self;
        let in_read = read
            .iter()
            .filter_map(|document| within_budget(CHECKING_WORK, || document.syntax_errors()));
        let in_unread = unread.iter().filter_map(|(when, text)| {
            within_budget(CHECKING_WORK / 20, || {
                documents(text, *when).iter().flat_map(Document::syntax_errors).collect()
            })
        });
        let errors = in_read
            .flatten()
            .map(|error| (error, false))
            .chain(in_unread.flat_map(|errors: Vec<_>| errors).map(|error| (error, true)));
        for (error, may_have_escape) in errors {
            let message = format!("{BROKEN_YAML}: {}", error.message);
            let frames = vec![frame(&world.sources, error.site)];
            world.failures.push(Failure {
                may_have_escape,
                ..Failure::new(error.when, FailureKind::Crash, message, frames)
            });
        }
        world.undecided = undecided(&world.grants, &world.record, &world.failures);
        world
    }
}

/// The failures, not followed up so far, that leave no way to have some permission or to do without it.
fn obstacles(world: &World) -> Vec<Vec<Frame>> {
    let open = || world.failures.iter().filter(|failure| failure.may_have_escape);
    if open().next().is_none() {
        return Vec::new();
    }
    let scope = world.permissions_scope();
    let granted: BTreeSet<Cond> =
        world.grants.permissions.values().map(|grant| grant.when).collect();
    // One configuration that renders settles most conditions, at far less cost than the implication.
    let is_hidden = |when: &Cond| {
        when.cheapest(|_, _| 1).is_some_and(|simplest| scope.fails.holds(&simplest))
            && when.implies(scope.fails)
            && !when.implies(scope.hopeless)
    };
    let hidden = granted.into_iter().flat_map(|when| [when, !when]).filter(is_hidden);
    let examples: Vec<_> =
        hidden.filter_map(|when| (when - scope.hopeless).cheapest(|_, _| 1)).collect();
    let is_in_the_way =
        |failure: &&Failure| examples.iter().any(|example| failure.when.holds(example));
    open().filter(is_in_the_way).map(|failure| failure.frames.clone()).collect()
}

/// A name that is honoured in one place and forgotten in another only shows when it varies.
fn learn_names(objects: &Objects, knowledge: &mut Knowledge) {
    let mut fields: Vec<&Field> =
        objects.workloads.iter().map(|workload| &workload.service_account).collect();
    let metas = objects
        .roles
        .iter()
        .map(|role| &role.meta)
        .chain(objects.service_accounts.iter().map(|account| &account.meta));
    fields.extend(metas.flat_map(|meta| [&meta.name, &meta.namespace]));
    for binding in &objects.bindings {
        fields.extend([&binding.role_name, &binding.meta.namespace]);
        fields.extend(
            binding.subjects.iter().flat_map(|subject| [&subject.name, &subject.namespace]),
        );
    }
    fields
        .iter()
        .flat_map(|field| &field.words)
        .for_each(|word| knowledge.learn_all(word.origin, &Fact::Name));
}

/// Two revisions may take one name from different values with equal defaults. That only shows when
/// those values vary.
pub(super) fn learn_moved_names(old: &Reading, new: &Reading, knowledge: &mut Knowledge) {
    let [old, new] = [old, new].map(|reading| {
        let Objects { roles, bindings, .. } = &reading.world.objects;
        let mut fields: Vec<(&str, &Field)> = Vec::new();
        for role in roles {
            fields.extend([("role", &role.meta.name), ("role's namespace", &role.meta.namespace)]);
            fields.extend(role.policy.rules.iter().map(|rule| ("object", &rule.resource_names)));
        }
        for binding in bindings {
            let meta = &binding.meta;
            fields.extend([("roleRef", &binding.role_name), ("scope", &meta.namespace)]);
            for subject in &binding.subjects {
                fields.extend([("subject", &subject.name), ("its namespace", &subject.namespace)]);
            }
        }
        let mut uses = BTreeMap::<_, usize>::new();
        for (part, field) in fields {
            let inputs = field.words.iter().flat_map(|word| knowledge.public_inputs(word.origin));
            for input in inputs.collect::<BTreeSet<Origin>>() {
                *uses.entry((input, part)).or_default() += 1;
            }
        }
        uses
    });
    for key in old.keys().chain(new.keys()).filter(|key| old.get(key) != new.get(key)) {
        knowledge.learn(key.0, &Fact::Name);
    }
}

fn open_inputs(objects: &Objects, grants: &Grants, knowledge: &mut Knowledge) -> Vec<OpenInput> {
    let mut found: BTreeMap<ValuesPath, (Cond, Site)> = BTreeMap::new();
    let mut add = |knowledge: &Knowledge, input: Origin, when: Cond, site: Site| {
        let path = knowledge.origins.path(input);
        if !path.keys().is_empty() {
            found.entry(path).or_insert((Cond::FALSE, site)).0 |= when;
        }
    };
    for &(when, origin, site) in &grants.pass_throughs {
        for input in knowledge.public_inputs(origin) {
            let holder = knowledge.origins.holder(input);
            let is_whole = |origin| knowledge.facts(origin).has(Fact::Like(Shape::Serialized));
            if is_whole(input) || is_whole(holder) || !knowledge.origins.is_joined(origin) {
                knowledge.learn(holder, &Fact::Open);
                add(knowledge, input, when, site);
            }
        }
    }
    // A value that gives a rule its resources or verbs can give it any, and a selector can take in any role.
    for Policy { rules, selectors, .. } in objects.roles.iter().map(|role| &role.policy) {
        let fields =
            rules.iter().flat_map(|rule| [&rule.resources, &rule.verbs, &rule.non_resource_urls]);
        let selected =
            selectors.iter().flat_map(|selector| &selector.requirements).map(|it| &it.values);
        // Proxies that authorise requests put an object's name where the subresource goes.
        let is_name = |word: &&Word| word.text.contains('/') && !word.text.starts_with('/');
        for word in fields.chain(selected).flat_map(|field| &field.words) {
            for input in knowledge.public_inputs(word.origin) {
                let is_listed = knowledge.origins.holder(input) != input
                    || knowledge.facts(input).has(Fact::Like(Shape::Serialized));
                if is_listed || !is_name(&word) && !knowledge.booleans.contains(&input) {
                    add(knowledge, input, word.when, word.site);
                }
            }
        }
    }
    // So can a value that names a role from outside the chart.
    let own = objects.roles.iter().flat_map(|role| &role.meta.name.words);
    let own: BTreeSet<&str> = own.map(|name| &*name.text).collect();
    for name in objects.bindings.iter().flat_map(|binding| &binding.role_name.words) {
        if !own.contains(&*name.text)
            && let [input] = knowledge.public_inputs(name.origin)[..]
            && !knowledge.origins.path(input).last().ends_with("Override")
        {
            add(knowledge, input, name.when, name.site);
        }
    }
    found
        .into_iter()
        .map(|(path, (when, site))| OpenInput { path, when: when.possibly(), site })
        .collect()
}

fn undecided(grants: &Grants, record: &Record, failures: &[Failure]) -> Vec<Undecided> {
    let conds: BTreeSet<Cond> = grants.permissions.values().map(|grant| grant.when).collect();
    let mut unexplained: BTreeSet<_> = conds.into_iter().flat_map(Cond::doubts).collect();
    let mut all: Vec<(Cond, Site, String)> = grants.undecided.clone();
    for doubt in &record.doubts {
        let unknowns = doubt.outcome.map(Cond::dimensions);
        if unknowns
            .is_none_or(|unknowns| unknowns.iter().any(|unknown| unexplained.remove(unknown)))
        {
            all.push((doubt.when, doubt.site, doubt.reason.clone()));
        }
    }
    for unknown in unexplained {
        let reason = unknown.doubt().unwrap_or_default();
        let granted = grants
            .permissions
            .values()
            .flat_map(|grant| &grant.ways)
            .find(|way| way.when.dimensions().contains(&unknown));
        if let Some(way) =
            granted.filter(|_| !all.iter().any(|(_, _, known)| known.contains(&*reason)))
        {
            all.push((way.when, way.site, reason.to_string()));
        }
    }
    let mut distinct: BTreeMap<(FileId, u32, String), Undecided> = BTreeMap::new();
    for (when, site, reason) in all {
        // Nothing is granted where the chart does not render, so nothing there is undecided.
        let overlapping = failures
            .iter()
            .map(|failure| failure.when.surely())
            .filter(|fails| fails.intersects(when));
        let when = overlapping.fold(when.possibly(), |left, fails| left - fails);
        if !when.is_false() {
            distinct
                .entry((site.file, site.line, reason.clone()))
                .or_insert(Undecided { when, site, reason })
                .when |= when;
        }
    }
    distinct.into_values().collect()
}
