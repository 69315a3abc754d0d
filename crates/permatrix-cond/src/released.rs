//! The earlier names of what was renamed.

use std::rc::Rc;

use crate::cond::Cond;
use crate::dimension::Dimension;

#[doc(hidden)]
impl Cond {
    pub fn doubts(self) -> Vec<Dimension> {
        self.unknowns()
    }
}

#[doc(hidden)]
impl Dimension {
    pub fn doubt(self) -> Option<Rc<str>> {
        self.unknown_reason()
    }
}
