//! Moves conditions from one space into another, which may belong to another thread.

use super::image::{Image, new_dimension};
use super::trappings::Trappings;
use permatrix_chart::Settings;
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use permatrix_cond::{Cond, Diagram, DiagramNode, Dimension};

use super::named::NamedTest;
use super::{Axis, Space};
use crate::error::Result;
use crate::expression::Expression;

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
    trappings: Trappings,
}

enum Meaning {
    Axis(Axis),
    /// With the node of the choices for which it passes.
    Test(Expression, usize),
    Unknown(String),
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
        let mut trappings = Trappings::of(space);
        trappings.retain(|variable| variables.contains(variable));
        Parcel {
            content,
            nodes: diagram.nodes().into(),
            roots,
            meanings,
            settings: space.settings.clone(),
            trappings,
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
        // What is in use is worded as it would be without the parcel.
        let used = BTreeSet::from_iter(in_use.iter().filter_map(|it| space.axis(*it)?.variable()));
        self.trappings.retain(|variable| !used.contains(variable));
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
                    tests.extend(known.is_none().then_some((new, passing)));
                    Image::of(new.is(1))
                }
                Meaning::Unknown(reason) => Image::of(Cond::unknown(&reason)),
            };
            images.insert(old, image);
        }
        let untried = OnceCell::new();
        let mut conds = Vec::<Cond>::with_capacity(self.nodes.len());
        for node in &self.nodes {
            conds.push(match node {
                DiagramNode::Leaf(truth) => (*truth).into(),
                DiagramNode::Test { dimension, next } => images[dimension]
                    .choose(&Vec::from_iter(next.iter().map(|it| conds[*it])), || {
                        *untried.get_or_init(|| Cond::unknown(UNTRIED))
                    }),
            });
        }
        tests.into_iter().for_each(|(test, passing)| space.note_passing(test, conds[passing]));
        self.content.each_condition(&mut |cond| *cond = conds[self.roots[cond]]);
        space.untried = untried.get().and_then(|it| it.unknowns().pop());
        self.trappings.join(space);
        (space.by_path, space.phrases, space.examples) = Default::default();
        Ok(self.content)
    }
}
