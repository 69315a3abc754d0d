//! From the text of a run to its objects, permissions and failures.

use std::collections::BTreeSet;

use permatrix_chart::Sources;
use permatrix_chart::manifests::is_dropped_hook;
use permatrix_cond::{Cond, thriftily, within_budget};
use permatrix_rbac::{Objects, ReadOptions, resolve};
use permatrix_template::{Attention, Failure, FailureKind, Frame};
use permatrix_value::{Site, Text};
use permatrix_yaml::{Document, documents};

use super::budget::READING_EFFORT;
use super::names::learn_names;
use super::open_inputs::{Opened, open_inputs};
use super::relevance::{Watched, shows_rbac};
use super::run::Run;
use super::survey::Knowledge;
use super::undecided::{
    cut_short, doubt_named_tests, doubt_stumbles, doubt_unseen, doubted_inputs, undecided,
};
use super::workloads::add_workloads;
use super::{Breadth, Options, supplied};
use crate::error::{Error, Result};
use crate::snapshot::no_objects;
use crate::space::{Input, Space};
use crate::world::World;

/// How the message of a failure starts if the templates ran to their end.
pub(crate) const BROKEN_YAML: &str = "the output is not valid YAML";
/// The most diagram nodes spent on looking for invalid YAML in one document.
const CHECKING_WORK: usize = 100_000;
/// The most diagram nodes spent on a preview of the names in one file.
const PREVIEW_WORK: usize = 50_000;

impl Run {
    /// Learns names from a run that is of no other use. That spares reading all files under all values
    /// only to find that another run is needed.
    pub fn preview_names(self, knowledge: &mut Knowledge, options: &Options) {
        for (_, when, text) in &self.files {
            let mut objects = no_objects(&options.settings, true);
            if within_budget(PREVIEW_WORK, || objects.add_text(text, *when)).is_some() {
                learn_names(&objects, knowledge);
            }
        }
    }

    /// Reads the objects. What they show about inputs and files is added to `knowledge` and `watched`.
    pub fn read(
        self,
        space: &Space,
        knowledge: &mut Knowledge,
        (watched, opened): (&mut Watched, &mut Opened),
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
            other_namespaces: space
                .other_names(&Input::ReleaseNamespace)
                .map(|(when, name)| (when, name.into()))
                .collect(),
            ..ReadOptions::new(&options.settings.namespace)
        });
        self.manifests.iter().for_each(|document| objects.add_node(document, Cond::TRUE));
        let (with_rbac, others): (Vec<_>, Vec<_>) =
            self.files.iter().partition(|(name, _, text)| {
                watched.files[name] == Attention::All
                    || watched.too_costly.contains(name)
                    || shows_rbac(text)
            });
        let mut read = Vec::new();
        for (name, when, text) in with_rbac {
            let before = objects.roles.len() + objects.bindings.len();
            thriftily(READING_EFFORT * options.effort(), || {
                for document in documents(text, *when) {
                    objects.add_document(&document);
                    read.push(document);
                }
            });
            if objects.roles.len() + objects.bindings.len() > before {
                watched.confirm(name);
            }
        }
        let mut unread: Vec<_> =
            others.into_iter().map(|(_, when, text)| (*when, text.clone())).collect();
        let mut doubts = Vec::new();

        // They come last, since an attempt that is given up leaves lazy text spoilt.
        if options.breadth == Breadth::Workloads {
            for (when, text) in unread.drain(..) {
                doubts.extend(add_workloads(
                    &mut objects,
                    &mut read,
                    (&text, when),
                    (space, options.effort()),
                ));
            }
            if !knowledge.is_thrifty {
                learn_names(&objects, knowledge);
            }
        }
        let mut grants = resolve(&objects);

        let mut limits = grants.undecided.iter();
        if let Some((_, site, limit)) =
            limits.find(|it| permatrix_yaml::Error::is_about_size(&it.2))
        {
            let file = self.sources.get(site.file).path.clone();
            return Err(Error::at(crate::Location { file, line: site.line }, limit));
        }
        let open_inputs = open_inputs(&objects, &grants, space, knowledge, opened);
        supplied::settle_tests(&mut grants, (&objects, &self.record), &open_inputs, knowledge);
        let Run { failures, sources, mut record, unknown_choices, .. } = self;
        let doubted = doubted_inputs(&record, space, knowledge);
        record.doubts.append(&mut doubts);
        let world = World {
            objects,
            grants,
            failures,
            open_inputs,
            undecided: Vec::new(),
            sources,
            record,
            doubted,
            unknown_choices,
        };
        if !knowledge.is_thrifty {
            knowledge.obstacles.extend(obstacles(&world, space));
        }

        Ok(Reading { world, read, unread })
    }
}

/// A world whose output is not checked for invalid YAML yet, which only the last run needs.
pub(super) struct Reading {
    pub world: World,
    read: Vec<Document>,
    unread: Vec<(Cond, Text)>,
}

impl Reading {
    /// Nothing may be read after this: a check that gives up halfway leaves lazy text spoilt.
    pub fn finish(self, space: &Space) -> World {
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
        let cut_short = cut_short(&world);
        for (error, may_have_escape) in errors {
            let when = error.when - cut_short;
            if when.is_false() {
                continue;
            }
            let message = format!("{BROKEN_YAML}: {}", error.message);
            let frames = vec![frame(&world.sources, error.site)];
            world.failures.push(Failure {
                may_have_escape,
                ..Failure::new(when, FailureKind::Crash, message, frames)
            });
        }
        doubt_stumbles(&mut world);
        doubt_named_tests(&mut world, space);
        doubt_unseen(&mut world);

        world.undecided = undecided(&world.grants, &world.record, &world.failures);
        world
    }
}

fn frame(sources: &Sources, site: Site) -> Frame {
    let lines = sources.get(site.file).text.split_inclusive(|&byte| byte == b'\n');
    let offset: usize = lines.take((site.line as usize).saturating_sub(1)).map(<[u8]>::len).sum();
    Frame { file: site.file, line: site.line, offset: offset as u32 }
}

/// The failures, not followed up so far, that leave no way to have some permission or to do without it.
fn obstacles(world: &World, space: &Space) -> Vec<Vec<Frame>> {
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
            && space.is_ordinary(*when)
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
