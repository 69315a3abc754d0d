//! What a question concludes from objects, such as "this account may list pods", and under which conditions.

use std::collections::BTreeMap;

use permatrix_value::{Cond, Site};

use crate::field::Word;
use crate::meta::Meta;

/// Where something is true of a chart, and why.
#[derive(Clone, Debug)]
pub struct Fact<W> {
    /// The union of the ways' conditions.
    pub when: Cond,
    pub ways: Vec<W>,
}

/// One way in which the objects make a fact true.
pub trait Grounds {
    fn when(&self) -> Cond;

    fn when_mut(&mut self) -> &mut Cond;

    /// The line that a report points to.
    fn site(&self) -> Site;

    /// The first lines of the objects that it rests on.
    fn object_sites(&self) -> impl Iterator<Item = Site>;
}

/// Facts by what each says. The exploration makes their conditions inexact where it was unsure.
pub trait Facts {
    type Key: Ord;
    type Way: Grounds;

    fn all(&self) -> &BTreeMap<Self::Key, Fact<Self::Way>>;

    fn all_mut(&mut self) -> &mut BTreeMap<Self::Key, Fact<Self::Way>>;
}

/// Facts that each follow from one word of one object.
pub type WordFacts<K> = BTreeMap<K, Fact<Occurrence>>;

#[derive(Clone, Debug)]
pub struct Occurrence {
    pub word: Word,
    /// The object's first line.
    pub object: Site,
}

impl<W: Grounds> Fact<W> {
    pub fn new(ways: Vec<W>) -> Fact<W> {
        Fact { when: Cond::any(ways.iter().map(W::when)), ways }
    }

    pub fn add(&mut self, way: W) {
        self.when |= way.when();
        self.ways.push(way);
    }

    /// Changes its condition, and that of each way.
    pub fn revise(&mut self, change: impl Fn(Cond) -> Cond) {
        self.when = change(self.when);
        self.ways.iter_mut().for_each(|way| *way.when_mut() = change(way.when()));
    }
}

impl<W> Default for Fact<W> {
    fn default() -> Fact<W> {
        Fact { when: Cond::FALSE, ways: Vec::new() }
    }
}

impl Occurrence {
    /// What rests on an undecided word is inexact.
    pub fn new(word: Word, object: &Meta) -> Occurrence {
        Occurrence { word: Word { when: word.when & word.doubt, ..word }, object: object.site }
    }
}

impl Grounds for Occurrence {
    fn when(&self) -> Cond {
        self.word.when
    }

    fn when_mut(&mut self) -> &mut Cond {
        &mut self.word.when
    }

    fn site(&self) -> Site {
        self.word.site
    }

    fn object_sites(&self) -> impl Iterator<Item = Site> {
        [self.object].into_iter()
    }
}

impl<K: Ord, W: Grounds> Facts for BTreeMap<K, Fact<W>> {
    type Key = K;
    type Way = W;

    fn all(&self) -> &Self {
        self
    }

    fn all_mut(&mut self) -> &mut Self {
        self
    }
}
