//! Moves conditions from one space into another, which may belong to another thread.

use permatrix_chart::Settings;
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
    /// Where the new space makes a choice that the old one lacked, and an unknown for what follows.
    untried: Option<(Cond, Cond)>,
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
        Ok((self.unpack(&mut space)?, space))
    }

    /// The content, with conditions of this space. The space gains the inputs that it lacks.
    pub fn unpack(mut self, space: &mut Space) -> Result<T> {
        let (mut images, mut tests) = (BTreeMap::new(), Vec::new());
        for (old, meaning) in self.meanings {
            let image = match meaning {
                Meaning::Axis(axis) => space.image_of(axis)?,
                Meaning::Test(expression, passing) => {
                    let known =
                        space.tests.iter().find(|it| it.1.expression == expression).map(|it| *it.0);
                    let new = known.map_or_else(|| new_dimension(2), Ok)?;
                    space.tests.entry(new).or_insert_with(|| NamedTest::new(expression));
                    tests.push((new, passing));
                    Image::of(new.is(1))
                }
                Meaning::Unknown(reason) => Image::of(Cond::unknown(&reason)),
            };
            images.insert(old, image);
        }
        let mut conds = Vec::<Cond>::with_capacity(self.nodes.len());
        for node in &self.nodes {
            conds.push(match node {
                DiagramNode::Leaf(truth) => (*truth).into(),
                DiagramNode::Test { dimension, next } => {
                    images[dimension].choose(&Vec::from_iter(next.iter().map(|it| conds[*it])))
                }
            });
        }
        tests.into_iter().for_each(|(test, passing)| space.note_passing(test, conds[passing]));
        self.content.each_condition(&mut |cond| *cond = conds[self.roots[cond]]);
        self.lists.into_iter().for_each(|(path, list)| _ = space.lists.entry(path).or_insert(list));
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
    fn image_of(&mut self, axis: Axis) -> Result<Image> {
        let Some((dimension, own)) = self.axes().find(|(_, own)| own.input == axis.input) else {
            let dimension = new_dimension(axis.choices.len())?;
            self.axes.insert(dimension, axis);
            self.guests.insert(dimension);
            return Ok(Image {
                choices: (0..dimension.choices()).map(|it| dimension.is(it)).collect(),
                untried: None,
            });
        };
        let position = |(at, choice): (usize, &super::Choice)| match at {
            0 => dimension.is(0),
            _ => Cond::any(
                (1..own.choices.len())
                    .filter(|it| own.choices[*it].value == choice.value)
                    .map(|it| dimension.is(it)),
            ),
        };
        let choices = Vec::from_iter(axis.choices.iter().enumerate().map(position));
        let untried = !Cond::any(choices.iter().copied());
        let is_whole = untried.is_false() && !choices.contains(&Cond::FALSE);
        Ok(Image { choices, untried: (!is_whole).then(|| (untried, Cond::unknown(UNTRIED))) })
    }
}

impl Image {
    fn of(test: Cond) -> Image {
        Image { choices: vec![!test, test], untried: None }
    }

    /// The condition that is each of `next` where its choice is made.
    fn choose(&self, next: &[Cond]) -> Cond {
        let cases = || self.choices.iter().copied().zip(next.iter().copied());
        let known = Cond::any(cases().map(|(choice, then)| choice & then));
        let Some((untried, unknown)) = self.untried else { return known };
        let (some, all) = (Cond::any(next.iter().copied()), Cond::all(next.iter().copied()));
        // What only a lost choice shows must not vanish.
        let shown = Cond::any(cases().filter(|it| !it.0.is_false()).map(|it| it.1));
        known | (untried & all) | (unknown & ((untried & some) | (some - shown)))
    }
}
