//! Runs a chart for all values at once, on behalf of a [`Question`] about its objects.
//!
//! [`explore`] finds out which inputs matter, and gives a [`Space`] of them and a [`ChartModel`] whose facts
//! hold under conditions in that space. The space words a condition for people, as a [`Condition`]. A
//! [`WitnessSearch`] finds values that show it, and a [`Renderer`] renders the chart with those.

mod classes;
mod condition;
mod crd_files;
mod discovery;
mod error;
mod expression;
mod habits;
mod json;
mod location;
mod model;
mod options;
mod outlines;
mod path;
mod placeholder;
mod question;
mod released;
mod render;
pub mod samples;
mod search;
mod space;

pub use classes::{Classes, Outcomes, Predicate, Purpose};
pub use condition::{Condition, ConditionError, MemberPattern};
pub use crd_files::{CrdFiles, without_schemas};
pub use discovery::{
    Exploration, MAX_RUNS, Pins, differ_in_bystanders_only, explore, explore_beside, explore_with,
    failures_in, tpl_texts,
};
pub use error::{Error, Result};
pub use expression::{Expression, Variable};
pub use habits::{Habits, ItemExample};
pub use location::Location;
pub use model::{ChartModel, ConditionScope, OpenInput, UndecidedPlace};
pub use options::{Options, Variation};
pub use path::ValuesPath;
pub use placeholder::{ANY_KEY, ANY_VALUE, MADE_UP};
pub use question::{Openings, Question, Supplied, Terminology};
pub use render::{
    Fingerprint, Memo, Renderer, Rendition, fingerprint, no_objects, omissions, read_manifests,
    render,
};
pub use search::{Attempt, FlagCosts, Reproduction, SearchLimits, SearchOutcome, WitnessSearch};
pub use space::{
    Axis, Choice, Conditional, Edit, FixedInputs, Input, Parcel, Phrase, PlaceholderLabels, Space,
    Witness,
};
