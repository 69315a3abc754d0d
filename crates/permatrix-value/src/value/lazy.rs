use std::fmt::Debug;
use std::rc::Rc;

use crate::text::Text;
use crate::value::Value;

/// Why a value could not be worked out within the budget.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Undecided(pub Rc<str>);

impl Undecided {
    pub fn new(reason: impl AsRef<str>) -> Undecided {
        Undecided(reason.as_ref().into())
    }
}

/// A computation that runs only if something needs its result.
pub trait Deferred: Debug {
    /// Works the value out, once. The result is not itself lazy, but may hold lazy parts.
    fn force(&self) -> Result<Value, Undecided>;

    /// The value of which this is the YAML or JSON text, if it is one.
    fn serialized(&self) -> Option<&Value> {
        None
    }

    /// The YAML text that this was to be parsed from, if that may stand in for its own.
    fn unparsed(&self) -> Option<&Text> {
        None
    }

    /// Whether the result is known to be text without a line break.
    fn is_one_line(&self) -> bool {
        false
    }

    /// Whether the result is the hash of a text.
    fn is_hash(&self) -> bool {
        false
    }

    /// Whether the result is known to be text that holds more than white space.
    fn is_never_blank(&self) -> bool {
        false
    }
}

pub type Lazy = Rc<dyn Deferred>;

impl Deferred for Undecided {
    fn force(&self) -> Result<Value, Undecided> {
        Err(self.clone())
    }
}
