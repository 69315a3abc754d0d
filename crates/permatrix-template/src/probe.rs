//! How the interpreter tells an analysis what the templates do with their inputs.

use permatrix_cond::Dimension;
use permatrix_value::{Cond, Origin, Str, Undecided, Value};

use crate::failure::Failure;

/// The type that a use implies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum TypeHint {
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
pub enum InputUse {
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
    /// Its truth decides something. Only [`Probe::adopt`] hears this; see [`Probe::decide`].
    Decides,
    /// Something changes if the inputs behind it become empty or filled.
    Shows,
    /// It is indented, as lines of YAML are.
    Indented,
    /// It is the result of a call that failed.
    Fails,
    /// Only a hint at its type.
    Like(TypeHint),
}

#[derive(Clone, Copy, Debug)]
pub enum PathStep<'a> {
    Key(&'a Str),
    /// Any item of a list, or any entry of a map.
    Item,
}

/// What a loop asks of each item.
#[derive(Clone, Debug, PartialEq)]
pub enum ItemTest {
    Item,
    Key,
    Text(Str),
    Bool(bool),
    Call(&'static str, Vec<ItemTest>),
}

/// One test, in one place.
#[derive(Clone, Copy, Debug)]
pub struct Decision {
    /// The origin of the value whose truth is asked for.
    pub test: Origin,
    /// The test is made where both of these hold.
    pub context: Cond,
    pub here: Cond,
    /// Where it passes with the values of this run.
    pub computed: Cond,
    pub is_watched: bool,
}

#[derive(Clone, Debug)]
pub enum TestVerdict {
    /// The choices of the inputs show every way in which it can go.
    AsComputed,
    ReversedWhere(Cond),
    Unknown(Undecided),
}

/// What a failed call says about the values that this run's stand for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Prospect {
    /// It fails for them too.
    Fails,
    /// It might not, but only made-up values get here. With the dimensions of the call's inputs.
    Unclear(Vec<Dimension>),
    /// The same, of a call that has no expression, so that no better values are looked for.
    Unnamed(Vec<Dimension>),
    /// It might not, so what follows it has not been seen.
    Open,
}

/// Keeps track of how values derive from inputs.
pub trait Tracer {
    /// The origin of a part of `whole`.
    fn part(&self, whole: Origin, step: PathStep<'_>, part: &Value) -> Origin;

    /// The origin of the key under which `whole` has an entry with this origin.
    fn key(&self, whole: Origin, entry: Origin) -> Origin;

    /// The origin of a function's result.
    fn derive(&self, function: &'static str, args: &[Value]) -> Origin;

    /// The origin and the outcome of the test for such an item, if a call with an expression made the collection.
    fn some_item(&self, collection: &Value, test: &ItemTest) -> Option<(Origin, bool)>;

    /// The origin of a value, with that of the maps which were merged into it.
    fn whole(&self, value: &Value) -> Origin;

    /// The origin of something made from both.
    fn either(&self, first: Origin, second: Origin) -> Origin;

    /// The origin of a map after `over` was merged onto it.
    fn merged(&self, under: Origin, over: Origin) -> Origin;

    /// The origin of a value that is used where `input` is not set.
    fn in_place_of(&self, own: Origin, input: Origin) -> Origin;

    /// The origin of a value that could be anything.
    fn obscured(&self, origin: Origin) -> Origin;

    /// The origin of a value that grows with the turns of a loop.
    fn accumulated(&self, origin: Origin) -> Origin;

    /// The origin of a map from which an entry was taken.
    fn thinned(&self, origin: Origin) -> Origin;

    /// Whether it is an input itself, or an item of one.
    fn is_input(&self, origin: Origin) -> bool;

    /// Whether it comes from an item of an input, and not only from whole values.
    fn is_of_items(&self, origin: Origin) -> bool;

    /// Whether the value is a text that its input is compared with, and so stands for itself alone.
    fn is_literal(&self, value: &Value) -> bool;

    /// Whether it is the key of an input's entry, which for a list is a position.
    fn is_key(&self, origin: Origin) -> bool;

    /// Whether the chart has put this entry into a map of users' own, where it hides theirs.
    fn hides(&self, whole: Origin, key: &Str, entry: Origin) -> bool;

    /// Whether some input went into both.
    fn share_inputs(&self, one: Origin, other: Origin) -> bool;

    /// Whether it comes from values or from the cluster, even pinned ones.
    fn has_inputs(&self, origin: Origin) -> bool;

    /// Whether it can change with values or with the cluster.
    fn varies(&self, origin: Origin) -> bool;

    /// Whether it can change with those, or with the release.
    fn is_dependent(&self, origin: Origin) -> bool;

    /// Whether it is a collection whose items are each accounted for.
    fn has_own_items(&self, origin: Origin) -> bool;

    /// Whether the collection was put together from several inputs, among them all that `part` comes from.
    fn gathers(&self, collection: Origin, part: Origin) -> bool;

    /// Keeps the names that a computed one could be. Returns whether one input chooses among them.
    fn narrow_names(&self, name: Origin, names: &mut Vec<Str>) -> bool;
}

pub trait Probe: Tracer {
    /// Accounts for a test.
    fn decide(&self, decision: Decision) -> TestVerdict;

    /// Whether a call that failed in `context` might succeed with other values of the same classes.
    fn prospect(&self, call: Origin, context: Cond) -> Prospect;

    /// Notes a use. If the values of this run do not cover it yet, the result is a guess at where the
    /// test comes out the other way, so that the run explores both sides. Otherwise it is false.
    fn observe(&self, origin: Origin, usage: &InputUse) -> Cond;

    /// The dimensions of the guesses so far.
    fn guesses(&self) -> Vec<Dimension>;

    /// Whether the output of unwatched files is read too. What is found there gets confirmed by a render.
    fn reads_unwatched_files(&self) -> bool;

    /// The template makes a list of one from a text in this value. Whether the lists can then stand for the texts.
    fn takes_text_as_item(&self, value: &Value) -> bool;

    /// Whether it still looks for choices that no answer depends on.
    fn takes_suggestions(&self) -> bool;

    /// Whether to be told of this use at once, though it is in an unwatched file.
    fn wants(&self, origin: Origin, usage: &InputUse) -> bool;

    /// Whether to be told all that a failure in an unwatched file depends on.
    fn needs_escape(&self, _: &Failure) -> bool {
        false
    }

    /// Whether to be told that, unless it takes in much through assignments that did not run, or changes to maps.
    fn seeks_escape(&self, failure: &Failure) -> bool;

    /// Notes a use, made earlier in an unwatched file, that turned out to matter.
    fn adopt(&self, origin: Origin, usage: &InputUse);

    /// What `lookup` gives for an API version, kind, namespace and name.
    fn lookup(&self, query: &[Str]) -> Value;
}

/// `truth`, reversed where the probe guesses that it could be.
pub(crate) fn with_guess(truth: Cond, guess: Cond) -> Cond {
    (truth - guess) | (guess - truth)
}
