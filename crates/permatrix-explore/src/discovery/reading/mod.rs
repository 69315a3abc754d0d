//! From the text of a run to its objects, facts and failures.

mod doubts;
mod names;
mod open_inputs;
mod others;
mod switches;

use std::collections::BTreeSet;

use permatrix_chart::FileTable;
use permatrix_cond::{Cond, approximate_beyond, within_budget};
use permatrix_objects::{Collection, Facts, Interest, ReadOptions, UndecidedPart};
use permatrix_template::{Attention, CrashCause, Failure, FailureKind, Frame};
use permatrix_value::{Site, Text, UndecidedCause};
use permatrix_yaml::{Document, SyntaxError, documents};

use super::budget::READING_EFFORT;
use super::knowledge::Knowledge;
use super::prepared::Run;
use super::relevance::{WatchedFiles, shows_interest};
use super::setup::Setup;
use crate::error::{Error, Result};
use crate::location::Location;
use crate::model::ChartModel;
use crate::question::Question;
use crate::render::{no_objects, read_options};
use crate::space::{Input, Space};
use doubts::{
    cut_short, doubt_named_tests, doubt_stumbles, doubt_unseen, doubted_inputs, undecided,
};
use names::{learn_names, varying};
use open_inputs::{learn_yaml_texts, open_inputs, settle_supplied};
use others::add_others;
use switches::learn_switches;

pub(super) use names::learn_moved_names;
pub(super) use open_inputs::KnownOpenInputs;

/// The most diagram nodes spent on looking for invalid YAML in one document.
const CHECKING_WORK: usize = 100_000;
/// The most diagram nodes spent on a preview of the names in one file.
const PREVIEW_WORK: usize = 50_000;

impl Run {
    /// Learns names from a run that is of no other use. That spares reading all files under all values
    /// only to find that another run is needed.
    pub fn preview_names<Q: Question>(self, knowledge: &mut Knowledge, setup: &Setup<'_>) {
        let interest = Interest { reads_crds: false, ..*setup.interest };
        for (_, when, text) in &self.files {
            let mut objects: Q::Objects = no_objects(interest, setup.settings);
            if within_budget(PREVIEW_WORK, || objects.add_text(text, *when)).is_some() {
                learn_names(&Q::names(&objects), knowledge);
                learn_switches(objects.fields(), knowledge);
            }
        }
    }

    /// Where a template stops or prints broken YAML, whatever the undecided tests do.
    pub fn sure_failures(self) -> Vec<Cond> {
        let cut_short = cut_short(&self.record, &self.failures);
        let errors = self.files.iter().flat_map(|(_, when, text)| syntax_errors(text, *when));
        let stops = self.failures.iter().filter(|it| it.kind != FailureKind::Limit);
        let all = stops.map(|it| it.when).chain(errors.map(|it| it.when - cut_short));
        BTreeSet::from_iter(all.map(Cond::surely)).into_iter().collect()
    }

    /// Reads the objects. What they show about inputs and files is added to `knowledge` and `watched`.
    pub fn read<Q: Question>(
        self,
        space: &Space,
        knowledge: &mut Knowledge,
        (watched, opened): (&mut WatchedFiles, &mut KnownOpenInputs),
        setup: &Setup<'_>,
    ) -> Result<Reading<Q>> {
        if let Some(limit) = self.failures.iter().find(|failure| failure.kind == FailureKind::Limit)
        {
            return Err(Error::from(permatrix_chart::Error::Template(Box::new(
                self.sources.explain(limit),
            ))));
        }
        let mut objects = Q::Objects::new(ReadOptions {
            other_namespaces: space
                .other_names(&Input::ReleaseNamespace)
                .map(|(when, name)| (when, name.into()))
                .collect(),
            ..read_options(*setup.interest, setup.settings)
        });
        objects.add_parsed(&self.manifests);
        let (of_interest, others): (Vec<_>, Vec<_>) =
            self.files.iter().partition(|(name, _, text)| {
                watched.files[name] == Attention::All
                    || watched.too_costly.contains(name)
                    || shows_interest(text, setup.interest)
            });
        let mut read = Vec::new();
        for (name, when, text) in of_interest {
            let before = objects.metas().count();
            approximate_beyond(READING_EFFORT * setup.effort(), || {
                for document in documents(text, *when) {
                    objects.add_document(&document);
                    read.push(document);
                }
            });
            if objects.metas().count() > before {
                watched.confirm(name);
            }
        }
        let mut unread: Vec<_> =
            others.into_iter().map(|(_, when, text)| (*when, text.clone())).collect();
        let mut doubts = Vec::new();

        // They come last, since an attempt that is given up leaves lazy text spoilt.
        if setup.interest.is_wide {
            for (when, text) in unread.drain(..) {
                doubts.extend(add_others(&mut objects, &mut read, (&text, when), (space, setup)));
            }
            if !knowledge.learns_only_for_facts {
                learn_names(&Q::names(&objects), knowledge);
            }
        }
        learn_names(&Q::places(&objects), knowledge);
        let mut facts = Q::facts(&mut objects);
        let output_doubts = Q::undecided(&objects, &facts);
        if let Some(UndecidedPart { site, reason: limit, .. }) =
            output_doubts.iter().find(|it| it.cause == UndecidedCause::YamlTooLarge)
        {
            let file = self.sources.get(site.file).path.clone();
            return Err(Error::at(Location { file, line: site.line }, limit));
        }
        if !(setup.interest.is_wide && knowledge.learns_only_for_facts) {
            learn_switches(objects.fields(), knowledge);
        }
        learn_yaml_texts(&read, objects.fields(), knowledge);
        let open_inputs = open_inputs::<Q>(&objects, &facts, space, knowledge, opened);
        settle_supplied::<Q>((&objects, &mut facts), &self.record, &open_inputs, knowledge);
        let Run { failures, sources, mut record, unknown_choices, .. } = self;
        let doubted = doubted_inputs(&record, space, knowledge);
        record.doubts.append(&mut doubts);
        let model = ChartModel {
            varying: varying(&Q::traced(&objects), &record, knowledge),
            objects,
            facts,
            output_doubts,
            failures,
            open_inputs,
            undecided: Vec::new(),
            sources,
            record,
            doubted,
            unknown_choices,
        };
        if !knowledge.learns_only_for_facts {
            knowledge.obstacles.extend(obstacles(&model, space));
        }

        Ok(Reading { model, read, unread })
    }
}

/// A model whose output is not checked for invalid YAML yet, which only the last run needs.
pub(crate) struct Reading<Q: Question> {
    pub model: ChartModel<Q>,
    read: Vec<Document>,
    unread: Vec<(Cond, Text)>,
}

impl<Q: Question> Reading<Q> {
    /// Nothing may be read after this: a check that gives up halfway leaves lazy text spoilt.
    pub fn finish(self, space: &Space) -> ChartModel<Q> {
        let Reading { mut model, read, unread } = self;
        let in_read = read
            .iter()
            .filter_map(|document| within_budget(CHECKING_WORK, || document.syntax_errors()));
        let in_unread = unread.iter().flat_map(|(when, text)| syntax_errors(text, *when));
        let errors = in_read
            .flatten()
            .map(|error| (error, false))
            .chain(in_unread.map(|error| (error, true)));
        let cut_short = cut_short(&model.record, &model.failures);
        for (error, may_have_escape) in errors {
            let when = error.when - cut_short;
            if when.is_false() {
                continue;
            }
            let message = format!("the output is not valid YAML: {}", error.message);
            let frames = vec![frame(&model.sources, error.site)];
            model.failures.push(Failure {
                may_have_escape,
                cause: Some(CrashCause::BrokenYaml),
                ..Failure::new(when, FailureKind::Crash, message, frames)
            });
        }
        doubt_stumbles(&mut model);
        doubt_named_tests(&mut model, space);
        doubt_unseen(&mut model);

        model.undecided = undecided(&model);
        model
    }
}

/// Of a file that is not read. One that takes long to check is taken to have none.
fn syntax_errors(text: &Text, when: Cond) -> Vec<SyntaxError> {
    let check = || documents(text, when).iter().flat_map(Document::syntax_errors).collect();
    within_budget(CHECKING_WORK / 20, check).unwrap_or_default()
}

fn frame(sources: &FileTable, site: Site) -> Frame {
    let lines = sources.get(site.file).text.split_inclusive(|&byte| byte == b'\n');
    let offset: usize = lines.take((site.line as usize).saturating_sub(1)).map(<[u8]>::len).sum();
    Frame { file: site.file, line: site.line, offset: offset as u32 }
}

/// The failures, not followed up so far, that leave no way to have some fact or to do without it.
fn obstacles<Q: Question>(model: &ChartModel<Q>, space: &Space) -> Vec<Vec<Frame>> {
    let open = || model.failures.iter().filter(|failure| failure.may_have_escape);
    if open().next().is_none() {
        return Vec::new();
    }
    let scope = model.facts_scope();
    let holding: BTreeSet<Cond> = model.facts.all().values().map(|fact| fact.when).collect();
    // One configuration that renders settles most conditions, at far less cost than the implication.
    let is_hidden = |when: &Cond| {
        when.cheapest(|_, _| 1).is_some_and(|simplest| scope.fails.holds(&simplest))
            && space.is_ordinary(*when)
            && when.implies(scope.fails)
            && !when.implies(scope.hopeless)
    };
    let hidden = holding.into_iter().flat_map(|when| [when, !when]).filter(is_hidden);
    let examples: Vec<_> =
        hidden.filter_map(|when| (when - scope.hopeless).cheapest(|_, _| 1)).collect();
    let is_in_the_way =
        |failure: &&Failure| examples.iter().any(|example| failure.when.holds(example));
    open().filter(is_in_the_way).map(|failure| failure.frames.clone()).collect()
}
