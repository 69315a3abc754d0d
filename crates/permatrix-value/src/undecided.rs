//! What is said of a value that could not be worked out.

use std::rc::Rc;

/// Why a value could not be worked out within the budget.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Undecided(pub Rc<str>, UndecidedCause);

/// The causes that a caller treats differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UndecidedCause {
    /// YAML passes the limit on its depth or on its nodes.
    YamlTooLarge,
    InvalidYaml,
    Other,
}

impl Undecided {
    pub fn new(reason: impl AsRef<str>) -> Undecided {
        Undecided::because(UndecidedCause::Other, reason)
    }

    pub fn because(cause: UndecidedCause, reason: impl AsRef<str>) -> Undecided {
        Undecided(reason.as_ref().into(), cause)
    }

    pub fn cause(&self) -> UndecidedCause {
        self.1
    }
}
