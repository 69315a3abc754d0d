//! The values through which users can make the facts whatever they like.

use std::collections::{BTreeMap, BTreeSet};

use permatrix_cond::Cond;
use permatrix_objects::{Collection, Field, FieldReader, Word};
use permatrix_template::{RunRecord, TypeHint};
use permatrix_value::{Origin, Site, UndecidedCause};
use permatrix_yaml::Document;

use crate::discovery::knowledge::{Knowledge, Observation};
use crate::discovery::origins::gives_text;
use crate::model::OpenInput;
use crate::path::ValuesPath;
use crate::placeholder::ANY_KEY;
use crate::question::{Openings, Question, Supplied};
use crate::space::{Input, Space};

/// The open inputs that earlier runs of one chart found. An open input keeps few choices, with which a later
/// run may not see it again.
pub(crate) type KnownOpenInputs = BTreeMap<ValuesPath, Site>;

pub(crate) fn open_inputs<Q: Question>(
    objects: &Q::Objects,
    facts: &Q::Facts,
    space: &Space,
    knowledge: &mut Knowledge,
    opened: &mut KnownOpenInputs,
) -> Vec<OpenInput> {
    let mut found: BTreeMap<ValuesPath, (Cond, Site)> = BTreeMap::new();
    let mut add = |knowledge: &Knowledge, input: Origin, when: Cond, site: Site| {
        let path = knowledge.origins.path(input);
        if !path.keys().is_empty() {
            found.entry(path).or_insert((Cond::FALSE, site)).0 |= when;
        }
    };
    let mut passed = BTreeMap::<ValuesPath, BTreeSet<Origin>>::new();
    for &(when, origin, site) in &objects.fields().pass_throughs {
        for input in knowledge.public_inputs(origin) {
            passed.entry(knowledge.origins.path(input)).or_default().insert(origin);
            let holder = knowledge.origins.holder(input);
            let is_whole = |origin| {
                knowledge.observations(origin).has(Observation::Like(TypeHint::Serialized))
            };
            if is_whole(input) || is_whole(holder) || knowledge.origins.inputs(origin).len() == 1 {
                // A value that only gives the kind keeps the choices that its tests ask for.
                let is_object = input == holder || knowledge.origins.item(holder) == Some(input);
                if is_object && !is_kind(objects, site) {
                    knowledge.learn(holder, &Observation::Open);
                }
                add(knowledge, input, when, site);
            }
        }
    }
    let openings = Q::openings(objects, facts);
    for &word in &openings.free {
        for path in maps_that_spell(word, space) {
            let input = knowledge.origins.at(path);
            add(knowledge, input, word.when, word.site);
        }
        for (origin, input) in inputs_of(word, knowledge) {
            let is_listed = knowledge.origins.holder(input) != input
                || knowledge.observations(input).has(Observation::Like(TypeHint::Serialized));
            let is_switch =
                knowledge.booleans.contains(&input) && knowledge.origins.resolved(origin) != input;
            if is_listed || !is_switch && !renames_release(knowledge, input) {
                add(knowledge, input, word.when, word.site);
            }
        }
    }
    for (input, word) in naming_inputs(&openings, knowledge) {
        add(knowledge, input, word.when, word.site);
    }
    for (path, site) in opened.iter() {
        found.entry(path.clone()).or_insert((Cond::TRUE, *site));
    }
    opened.extend(
        found.iter().map(|(path, (_, site))| (path.clone(), Site::new(site.file, site.line))),
    );
    let inputs = found.into_iter().map(|(path, (when, site))| {
        let passed = passed.remove(&path).unwrap_or_default();
        OpenInput { path, when: when.possibly(), site, passed }
    });
    inputs.collect()
}

/// The inputs in each part of the word, with the origin of that part.
fn inputs_of(word: &Word, knowledge: &mut Knowledge) -> Vec<(Origin, Origin)> {
    let of_part =
        |origin| knowledge.public_inputs(origin).into_iter().map(move |input| (origin, input));
    word.origins().flat_map(of_part).collect()
}

/// Notes the inputs that break the YAML where they start a line. They need placeholders that fit there, or
/// else they would seem to do nothing but make the chart fail.
pub(super) fn learn_yaml_texts(
    documents: &[Document],
    fields: &FieldReader,
    knowledge: &mut Knowledge,
) {
    let broken = fields.undecided.iter().filter(|it| it.cause == UndecidedCause::InvalidYaml);
    for part in broken {
        for (when, site, origin) in documents.iter().flat_map(Document::printed_lines) {
            if site.file == part.site.file && when.intersects(part.when) {
                knowledge.learn_all(origin, &Observation::Yaml);
            }
        }
    }
}

/// All maps have the same made-up key, and a word that several of them give may remember only one.
fn maps_that_spell<'s>(word: &Word, space: &'s Space) -> Vec<&'s ValuesPath> {
    if !word.text.contains(ANY_KEY) {
        return Vec::new();
    }
    let entries = word.when.dimensions().into_iter().filter_map(|dimension| {
        match &space.axis(dimension)?.input {
            Input::Entry(path, key) if key == ANY_KEY => Some((dimension, path)),
            _ => None,
        }
    });
    let entries = Vec::from_iter(entries);
    let holds_with = |only| {
        let absent = entries.iter().filter(|it| Some(it.0) != only).map(|it| (it.0, 0));
        !word.when.given(absent).is_false()
    };
    if holds_with(None) {
        return Vec::new();
    }
    entries.iter().filter(|it| holds_with(Some(it.0))).map(|it| it.1).collect()
}

fn is_kind(objects: &impl Collection, site: Site) -> bool {
    objects.metas().any(|meta| meta.kind.site == site && meta.site != site)
}

/// The values that can connect an object to another than the chart has in mind.
fn naming_inputs<'o>(
    openings: &Openings<'o>,
    knowledge: &mut Knowledge,
) -> Vec<(Origin, &'o Word)> {
    let mut traced = |fields: &[&'o Field]| -> Vec<(Origin, &'o Word)> {
        let words = fields.iter().flat_map(|field| &field.words);
        let mut traced = Vec::new();
        for word in words {
            let inputs = inputs_of(word, knowledge).into_iter().map(|(_, input)| input);
            let free = inputs
                .filter(|it| !knowledge.booleans.contains(it) && !renames_release(knowledge, *it));
            traced.extend(free.map(|input| (input, word)));
        }
        traced
    };
    let (defined, referred) = (traced(&openings.names), traced(&openings.references));
    let (mut open, names) = (traced(&openings.referred_kinds), traced(&openings.outside_names));
    // An object and a reference that take the name from the same value follow it together.
    let is_tied = |(input, word): &(Origin, &Word)| {
        defined.iter().any(|(other, name)| other == input && name.text == word.text)
    };
    open.extend(referred.iter().filter(|it| !is_tied(it)));
    let is_loose = |(input, _): &&(Origin, &Word)| referred.iter().all(|(other, _)| other != input);
    open.extend(defined.iter().filter(is_loose).filter(|_| !openings.references.is_empty()));
    // A name that is cut out of a value does not show the value's placeholder.
    open.extend(names.into_iter().filter(|(_, word)| {
        knowledge
            .origins
            .expression(word.origin)
            .is_some_and(|(it, _)| it.calls(&|name| !gives_text(name)))
    }));
    open
}

/// Such a value names the chart's own objects, and so reaches none from outside.
fn renames_release(knowledge: &Knowledge, input: Origin) -> bool {
    knowledge.habits.release_names.contains(&knowledge.origins.path(input).last())
}

/// Offers the question the undecided tests that only bear on what users pass in.
pub(super) fn settle_supplied<Q: Question>(
    (objects, facts): (&Q::Objects, &mut Q::Facts),
    record: &RunRecord,
    open: &[OpenInput],
    knowledge: &mut Knowledge,
) {
    let mut tests = BTreeSet::new();
    for doubt in record.doubts.iter().filter(|it| is_open(it.origin, open, knowledge)) {
        tests.extend(doubt.outcome.into_iter().flat_map(Cond::dimensions));
    }
    if !tests.is_empty() {
        let is_made_up = &mut |word: &Word| {
            knowledge.words.appear_in(&word.text) && is_open(word.origin, open, knowledge)
        };
        Q::settle(objects, facts, Supplied { tests: Vec::from_iter(tests), is_made_up });
    }
}

/// Whether it comes from open inputs, and from no other.
fn is_open(origin: Origin, open: &[OpenInput], knowledge: &mut Knowledge) -> bool {
    let inputs = if open.is_empty() { Default::default() } else { knowledge.public_inputs(origin) };
    let is_listed = |input: &Origin| {
        let path = knowledge.origins.path(*input);
        open.iter().any(|it| it.path == path)
    };
    !inputs.is_empty() && inputs.iter().all(is_listed)
}
