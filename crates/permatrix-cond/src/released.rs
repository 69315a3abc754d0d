//! The earlier names of what was renamed.

use std::rc::Rc;

use crate::cond::Cond;
use crate::dimension::Dimension;

// Never released: it goes once nothing uses it.
pub use crate::store::approximate_beyond as thriftily;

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
