//! Some statements of a library: changes to maps, and the blocks around them.

use std::collections::BTreeSet;

use crate::syntax::ast::{Pipeline, address};

/// Each statement is known by the address of its pipeline.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StatementSet {
    pub(crate) all: BTreeSet<usize>,
    /// Those that make a shared change, themselves or in a template that they run.
    pub(crate) changes: BTreeSet<usize>,
}

impl StatementSet {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn add(&mut self, more: &StatementSet) {
        self.all.extend(&more.all);
        self.changes.extend(&more.changes);
    }

    pub(crate) fn has(&self, statement: &Pipeline) -> bool {
        self.all.contains(&address(statement))
    }

    pub(crate) fn makes_change(&self, statement: &Pipeline) -> bool {
        self.changes.contains(&address(statement))
    }
}
