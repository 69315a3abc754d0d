//! The things that can vary, and a choice for each of them.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use crate::node::Level;
use crate::store;
use crate::store_id::StoreId;

/// One thing that can vary. Choice 0 is the baseline. Dimensions are ordered by creation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Dimension {
    /// It comes first in the order, which [`check_configuration`] relies on.
    store: StoreId,
    level: Level,
}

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
        Dimension { store: StoreId::current(), level }
    }

    /// Panics on a dimension of another store.
    #[inline]
    pub(crate) fn level(self) -> Level {
        self.store.check("dimension");
        self.level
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

/// Leaves out the store, so that the order of a hash map does not depend on what else the process did.
impl Hash for Dimension {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.level.hash(state);
    }
}

/// Panics if any dimension is of another store. Such a one would be the first or the last.
pub(crate) fn check_configuration(configuration: &Configuration) {
    let ends = [configuration.first_key_value(), configuration.last_key_value()];
    ends.into_iter().flatten().for_each(|(end, _)| end.store.check("dimension"));
}
