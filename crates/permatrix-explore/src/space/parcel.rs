//! Moves conditions from one space into another, which may belong to another thread.

use super::{Choice, Input};
use crate::placeholder::unnumbered;
use permatrix_chart::Settings;
use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use permatrix_cond::{Cond, Diagram, DiagramNode, Dimension};
use serde_json::Value as Json;

use super::named::NamedTest;
use super::{Axis, Space};
use crate::classes::Predicate;
use crate::error::{Error, Result};
use crate::expression::{Expression, Variable};
use crate::path::ValuesPath;

const UNTRIED: &str = "this was not tried with each of the values that other conditions tell apart";

/// Data with conditions in it.
pub trait Conditional {
    fn each_condition(&mut self, visit: &mut dyn FnMut(&mut Cond));

    fn dimensions(&mut self) -> BTreeSet<Dimension> {
        let mut conds = BTreeSet::new();
        self.each_condition(&mut |cond| _ = conds.insert(*cond));
        conds.into_iter().flat_map(Cond::dimensions).collect()
    }
}

impl<T: Conditional> Conditional for Vec<T> {
    fn each_condition(&mut self, visit: &mut dyn FnMut(&mut Cond)) {
        self.iter_mut().for_each(|it| it.each_condition(visit));
    }
}

/// Such data, with all that its conditions mean. It needs no store.
pub struct Parcel<T> {
    content: T,
    nodes: Vec<DiagramNode>,
    roots: BTreeMap<Cond, usize>,
    meanings: BTreeMap<Dimension, Meaning>,
    settings: Settings,
    lists: BTreeMap<ValuesPath, Vec<Json>>,
    maps: BTreeMap<ValuesPath, Json>,
    taken: BTreeMap<ValuesPath, Vec<Json>>,
    one_or_many: Vec<ValuesPath>,
    predicates: BTreeMap<Variable, Vec<Predicate>>,
    item_predicates: BTreeMap<ValuesPath, Vec<Predicate>>,
}

enum Meaning {
    Axis(Axis),
    /// With the node of the choices for which it passes.
    Test(Expression, usize),
    Unknown(String),
}

/// Where each choice of a dimension is made in the new space.
struct Image {
    choices: Vec<Cond>,
    /// Where the new space makes a choice that the old one lacked.
    untried: Cond,
    /// The choices are intervals, so that one which the new space lacks moves the bounds of the others.
    is_ordered: bool,
}

fn join<K: Ord, V: PartialEq>(own: &mut BTreeMap<K, Vec<V>>, more: BTreeMap<K, Vec<V>>) {
    for (key, items) in more {
        let known = own.entry(key).or_default();
        let new = Vec::from_iter(items.into_iter().filter(|it| !known.contains(it)));
        known.extend(new);
    }
}

impl<T: Conditional> Parcel<T> {
    pub fn new(mut content: T, space: &Space) -> Parcel<T> {
        let (mut diagram, mut roots) = (Diagram::default(), BTreeMap::new());
        content.each_condition(&mut |cond| _ = roots.insert(*cond, diagram.add(*cond)));
        let (mut meanings, mut pending) = (BTreeMap::new(), Vec::from_iter(content.dimensions()));
        while let Some(dimension) = pending.pop() {
            meanings.entry(dimension).or_insert_with(|| {
                match (space.axis(dimension), space.tests.get(&dimension)) {
                    (Some(axis), _) => {
                        // The members of a collection are worded together.
                        pending.extend(
                            axis.path()
                                .into_iter()
                                .flat_map(|path| space.axes_at(path))
                                .map(|it| it.0),
                        );
                        Meaning::Axis(axis.clone())
                    }
                    (None, Some(test)) => {
                        pending.extend(test.passing().dimensions());
                        Meaning::Test(test.expression.clone(), diagram.add(test.passing()))
                    }
                    (None, None) => {
                        Meaning::Unknown(dimension.unknown_reason().unwrap_or_default().to_string())
                    }
                }
            });
        }
        let variables =
            BTreeSet::from_iter(meanings.keys().filter_map(|it| space.axis(*it)?.variable()));
        let Space {
            mut lists,
            mut maps,
            mut taken,
            mut one_or_many,
            mut predicates,
            mut item_predicates,
            settings,
            ..
        } = space.clone();
        let is_used = |path: &ValuesPath| variables.contains(&Variable::Value(path.clone()));
        lists.retain(|path, _| is_used(path));
        maps.retain(|path, _| is_used(path));
        taken.retain(|path, _| is_used(path));
        one_or_many.retain(is_used);
        item_predicates.retain(|path, _| is_used(path));
        predicates.retain(|variable, _| variables.contains(variable));
        Parcel {
            content,
            nodes: diagram.nodes().into(),
            roots,
            meanings,
            settings,
            lists,
            maps,
            taken,
            one_or_many,
            predicates,
            item_predicates,
        }
    }

    /// The content, in a space of its own within this thread's store. Several such spaces can share conditions.
    pub fn into_space(self) -> Result<(T, Space)> {
        let mut space = Space { settings: self.settings.clone(), ..Space::default() };
        Ok((self.unpack(&mut space, &BTreeSet::new())?, space))
    }

    /// The content, with conditions of this space. The space gains the inputs that it lacks, and keeps the dimensions
    /// in use as they are.
    pub(crate) fn unpack(mut self, space: &mut Space, in_use: &BTreeSet<Dimension>) -> Result<T> {
        let (mut images, mut tests) = (BTreeMap::new(), Vec::new());
        let used_paths =
            BTreeSet::from_iter(in_use.iter().filter_map(|it| space.axis(*it)?.path().cloned()));
        for (old, meaning) in self.meanings {
            let image = match meaning {
                Meaning::Axis(axis) => space.image_of(axis, in_use)?,
                Meaning::Test(expression, passing) => {
                    let known = space
                        .tests
                        .iter()
                        .find(|it| it.1.expression == expression && in_use.contains(it.0))
                        .map(|it| *it.0);
                    let new = known.map_or_else(|| new_dimension(2), Ok)?;
                    space.tests.entry(new).or_insert_with(|| NamedTest::new(expression));
                    tests.push((new, passing));
                    Image::of(new.is(1))
                }
                Meaning::Unknown(reason) => Image::of(Cond::unknown(&reason)),
            };
            images.insert(old, image);
        }
        let untried = LazyCell::new(|| Cond::unknown(UNTRIED));
        let mut conds = Vec::<Cond>::with_capacity(self.nodes.len());
        for node in &self.nodes {
            conds.push(match node {
                DiagramNode::Leaf(truth) => (*truth).into(),
                DiagramNode::Test { dimension, next } => images[dimension]
                    .choose(&Vec::from_iter(next.iter().map(|it| conds[*it])), || *untried),
            });
        }
        tests.into_iter().for_each(|(test, passing)| space.note_passing(test, conds[passing]));
        self.content.each_condition(&mut |cond| *cond = conds[self.roots[cond]]);
        space.lists.extend(self.lists.into_iter().filter(|it| !used_paths.contains(&it.0)));
        space.maps.extend(self.maps);
        space.one_or_many.extend(self.one_or_many);
        join(&mut space.taken, self.taken);
        join(&mut space.predicates, self.predicates);
        join(&mut space.item_predicates, self.item_predicates);
        (space.by_path, space.phrases, space.examples) = Default::default();
        Ok(self.content)
    }
}

fn new_dimension(choices: usize) -> Result<Dimension> {
    Dimension::new(choices).ok_or_else(Error::too_many_dimensions)
}

impl Space {
    /// With the axes that the named tests among them rest on.
    pub(crate) fn with_tested(&self, mut dimensions: BTreeSet<Dimension>) -> BTreeSet<Dimension> {
        let tested = Vec::from_iter(
            dimensions
                .iter()
                .filter_map(|it| self.tests.get(it))
                .flat_map(|it| it.passing().dimensions()),
        );
        dimensions.extend(tested);
        dimensions
    }

    /// Whether an edit of this axis would change what one in use sees.
    fn disturbs(&self, axis: &Axis, in_use: &BTreeSet<Dimension>) -> bool {
        let Some(path) = axis.path() else { return false };
        in_use.iter().filter_map(|it| self.axis(*it)).any(|used| {
            let is_filled_map = matches!(used.input, Input::Value(_))
                && used.choices[0].value.as_object().is_some_and(|it| !it.is_empty());
            used.path().is_some_and(|other| {
                other.starts_with(path) || path.starts_with(other) && !is_filled_map
            })
        })
    }

    fn image_of(&mut self, axis: Axis, in_use: &BTreeSet<Dimension>) -> Result<Image> {
        let is_same = |own: &Axis| match (&own.input, &axis.input) {
            (Input::Member(path, item), Input::Member(other_path, other)) => {
                path == other_path && unnumbered(item) == unnumbered(other)
            }
            (own, other) => own == other,
        };
        let (count, is_ordered) = (axis.choices.len(), axis.is_ordered);
        let namesake =
            self.axes().find(|(dimension, own)| !self.is_guest(*dimension) && is_same(own));
        if let Some((dimension, own)) = namesake.filter(|it| in_use.contains(&it.0)) {
            let position = |(at, choice): (usize, &Choice)| {
                let alike = (1..own.choices.len())
                    .filter(|it| unnumbered(&own.choices[*it].value) == unnumbered(&choice.value));
                if at == 0 { dimension.is(0) } else { Cond::any(alike.map(|it| dimension.is(it))) }
            };
            let choices = Vec::from_iter(axis.choices.iter().enumerate().map(position));
            return Ok(Image { untried: !Cond::any(choices.iter().copied()), choices, is_ordered });
        } else if self.disturbs(&axis, in_use) {
            return Ok(Image {
                choices: (0..count).map(|it| (it == 0).into()).collect(),
                untried: Cond::FALSE,
                is_ordered,
            });
        }
        self.displaced.extend(namesake.map(|it| it.0).and_then(|it| self.axes.remove_entry(&it)));
        let dimension = new_dimension(count)?;
        self.axes.insert(dimension, axis);
        self.guests.insert(dimension);
        Ok(Image {
            choices: (0..count).map(|it| dimension.is(it)).collect(),
            untried: Cond::FALSE,
            is_ordered,
        })
    }
}

impl Image {
    fn of(test: Cond) -> Image {
        Image { choices: vec![!test, test], untried: Cond::FALSE, is_ordered: false }
    }

    /// The condition that is each of `next` where its choice is made.
    fn choose(&self, next: &[Cond], untried: impl FnOnce() -> Cond) -> Cond {
        let cases = || self.choices.iter().copied().zip(next.iter().copied());
        let known = Cond::any(cases().map(|(choice, then)| choice & then));
        let has_twin =
            |then: Cond| !self.is_ordered && cases().any(|it| !it.0.is_false() && it.1 == then);
        let is_whole = cases().all(|(choice, then)| !choice.is_false() || has_twin(then));
        if is_whole && self.untried.is_false() {
            return known;
        }
        // What only a lost choice shows must not vanish.
        let (some, all) = (Cond::any(next.iter().copied()), Cond::all(next.iter().copied()));
        let lost =
            Cond::any(cases().filter(|it| it.0.is_false() && !has_twin(it.1)).map(|it| it.1));
        known | (self.untried & all) | (untried() & ((self.untried & some) | lost))
    }
}
