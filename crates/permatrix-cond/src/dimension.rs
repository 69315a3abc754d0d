use std::collections::BTreeMap;
use std::rc::Rc;

use crate::cond::Cond;
use crate::store;

/// One thing that can vary. Choice 0 is the baseline. Dimensions are ordered by creation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Dimension(pub(crate) u32);

/// A choice for each dimension that is not at its baseline.
pub type Configuration = BTreeMap<Dimension, usize>;

impl Dimension {
    /// Adds a dimension. `None` when the store has no room left.
    pub fn new(choices: usize) -> Option<Dimension> {
        store::with(|store| store.add_dimension(choices, None))
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn choices(self) -> usize {
        store::with(|store| store.layouts[self.index()].choices)
    }

    /// The configurations that make this choice.
    pub fn is(self, choice: usize) -> Cond {
        Cond(store::with(|store| store.choice(self, choice)))
    }

    /// Why this dimension stands for something undecided, if [`Cond::unknown`] made it.
    pub fn doubt(self) -> Option<Rc<str>> {
        store::with(|store| store.layouts[self.index()].doubt.clone())
    }
}
