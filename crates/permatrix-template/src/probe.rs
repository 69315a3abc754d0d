//! How the interpreter tells an analysis what the templates do with their inputs.

use permatrix_value::{Cond, Map, Origin, Str, Value};

use crate::Failure;

/// The type that a use implies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Shape {
    Bool,
    Number,
    Text,
    List,
    Map,
    /// Printed or turned into a string: some scalar.
    Printed,
    /// Given to `toYaml` or `toJson`: probably a collection.
    Serialized,
}

#[derive(Clone, Debug)]
pub enum Usage {
    /// Tested by `if`, `with`, `not` and the like.
    Truth,
    /// Replaced if empty, by `default` or `coalesce`.
    Fallback,
    /// Tested for being there at all.
    Presence,
    /// Rendering fails without it.
    Required,
    Equals(Value),
    /// A list that is asked for this item.
    Contains(Value),
    /// A string that is asked for this part.
    Substring(Str),
    /// Ordered against this number.
    Compared(f64),
    /// Tested against this version constraint.
    Version(Str),
    Iterated,
    /// Parsed as YAML or JSON.
    Parsed,
    /// Part of `path`, which was looked up among `files`.
    FileName {
        path: Str,
        files: Map,
    },
    /// Only a hint at its type.
    Like(Shape),
}

#[derive(Clone, Copy, Debug)]
pub enum Step<'a> {
    Key(&'a Str),
    /// Any item of a list, or any entry of a map.
    Item,
}

pub trait Probe {
    /// The origin of a part of `whole`, given the origin that the part carries itself.
    fn part(&self, whole: Origin, step: Step<'_>, own: Origin) -> Origin;

    /// The origin of something made from both.
    fn either(&self, first: Origin, second: Origin) -> Origin;

    /// The origin of a map after `over` was merged onto it.
    fn merged(&self, under: Origin, over: Origin) -> Origin;

    /// Notes a use. If the values of this run do not cover it yet, the result is a guess at where the
    /// test comes out the other way, so that the run explores both sides. Otherwise it is false.
    fn observe(&self, origin: Origin, usage: &Usage) -> Cond;

    /// Whether the input can have values beyond its choices, which this use might tell apart.
    fn is_open_ended(&self, origin: Origin, usage: &Usage) -> bool;

    /// Whether the output of unwatched files is read too. What is found there gets confirmed by a render.
    fn reads_workloads(&self) -> bool;

    /// Whether to be told of this use at once, though it is in an unwatched file.
    fn wants(&self, origin: Origin, usage: &Usage) -> bool;

    /// Whether to be told what a failure in an unwatched file depends on.
    fn seeks_escape(&self, failure: &Failure) -> bool;

    /// Notes a use, made earlier in an unwatched file, that turned out to matter.
    fn adopt(&self, origin: Origin, usage: &Usage);

    /// What `lookup` gives for an API version, kind, namespace and name.
    fn lookup(&self, query: &[Str]) -> Value;
}
