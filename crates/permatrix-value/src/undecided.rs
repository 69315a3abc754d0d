//! What is said of a value that could not be worked out.

use std::rc::Rc;

/// Why a value could not be worked out within the budget.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Undecided(pub Rc<str>);

impl Undecided {
    pub fn new(reason: impl AsRef<str>) -> Undecided {
        Undecided(reason.as_ref().into())
    }
}
