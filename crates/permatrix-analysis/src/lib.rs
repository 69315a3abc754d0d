//! Finds the values under which a Helm chart grants each permission.

pub mod check;
mod condition;
pub mod diff;
mod error;
mod explore;
mod matrix;
mod misspelt;
mod reason;
mod renames;
mod scenario;
mod snapshot;
mod source;
mod space;
mod world;

pub use condition::{Condition, Fixed, Phrase, SyntaxError};
pub use error::{Error, Result};
pub use explore::{Breadth, Exploration, MAX_RUNS, Options, Side, explore};
pub use matrix::{Column, Difference, Matrix, ScenarioResult};
pub use reason::reason_above;
pub use renames::Renames;
pub use scenario::{Scenario, ScenarioFlags, Variation};
pub use snapshot::{Location, Renderer, Snapshot, definitions};
pub use source::Source;
pub use space::{Axis, Choice, Edit, Input, Space, StandIns, ValuesPath, Witness};
pub use world::{OpenInput, Scope, Undecided, World};
