//! The earlier names of what was renamed.

use permatrix_cond::Cond;

use crate::space::{PlaceholderLabels, Space};

#[doc(hidden)]
impl Space {
    pub fn stand_ins(&self, cond: Cond) -> PlaceholderLabels {
        self.labels(cond)
    }
}
