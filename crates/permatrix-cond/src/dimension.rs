//! The things that can vary, and a choice for each of them.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::handle::{Handle, StoreId};
use crate::node::Level;
use crate::store;

/// One thing that can vary. Choice 0 is the baseline. Dimensions are ordered by creation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Dimension(Handle);

/// A choice for each dimension that is not at its baseline.
pub type Configuration = BTreeMap<Dimension, usize>;

impl Dimension {
    /// Adds a dimension. `None` when the store has no room left.
    pub fn new(choices: usize) -> Option<Dimension> {
        store::with(|store| store.add_dimension(choices, None)).map(Dimension::at)
    }

    /// The handle of a level of this thread's store.
    #[inline]
    pub(crate) fn at(level: Level) -> Dimension {
        Dimension(Handle::new(StoreId::current(), level.0))
    }

    /// Panics on a dimension of another store.
    #[inline]
    pub(crate) fn level(self) -> Level {
        self.0.store().check("dimension");
        Level(self.0.number())
    }

    #[inline]
    pub fn index(self) -> usize {
        self.level().index()
    }

    pub fn choices(self) -> usize {
        store::choices(self.level())
    }

    /// Why this dimension stands for something undecided, if it does.
    pub fn unknown_reason(self) -> Option<Rc<str>> {
        store::with(|store| Some(store.as_unknown(self.level())?.reason.clone()))
    }
}

/// Panics if any dimension is of another store. Such a one would be the first or the last.
pub(crate) fn check_configuration(configuration: &Configuration) {
    let ends = [configuration.first_key_value(), configuration.last_key_value()];
    ends.into_iter().flatten().for_each(|(end, _)| end.0.store().check("dimension"));
}
