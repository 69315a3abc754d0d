//! What is wrong with an object, and where.

use permatrix_value::Site;

/// One step on the way down from an object.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    Key(String),
    Item(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fault {
    pub kind: FaultKind,
    /// Leads to the offending key or value, or to the field that is missing.
    pub path: Vec<Step>,
    /// The line to change.
    pub site: Site,
    /// One clause. It never quotes the value of a Secret or of an environment variable.
    pub message: String,
    /// The other half of a duplicate or a mismatch.
    pub related: Option<Site>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FaultKind {
    UnknownField,
    WrongType,
    MissingField,
    DuplicateKey,
    BadValue,
    SelectorMismatch,
    MissingVolume,
    DuplicateItem,
    UnservedApi,
}

/// Such as `spec.containers[].name`.
pub(crate) fn dotted(path: &[Step]) -> String {
    let mut text = String::new();
    for step in path {
        match step {
            Step::Item(_) => text.push_str("[]"),
            Step::Key(key) => {
                text.push_str(if text.is_empty() { "" } else { "." });
                text.push_str(if key.is_empty() { "\"\"" } else { key });
            }
        }
    }
    text
}
