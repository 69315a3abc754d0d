//! Finds the values under which a Helm chart grants each permission.

mod audit;
pub mod check;
mod condition;
mod crd_files;
pub mod diff;
mod error;
mod explore;
mod holders;
mod matrix;
mod minimize;
mod misspelt;
mod outputs;
mod rbac_outline;
mod reason;
mod renames;
mod rule_text;
mod scenario;
mod snapshot;
mod source;
mod space;
mod world;

pub use audit::Usage;
pub use condition::{Condition, Fixed, Phrase, SyntaxError};
pub use error::{Error, Result};
pub use explore::{Breadth, Exploration, MAX_RUNS, Options, Side, explore};
pub use matrix::{Column, Difference, Matrix, ScenarioResult};
pub use minimize::{Minimized, Obstacle, Wishes, minimize};
pub use reason::reason_above;
pub use renames::Renames;
pub use scenario::{Scenario, ScenarioFlags, Variation};
pub use snapshot::{Location, Renderer, Snapshot, definitions};
pub use source::Source;
pub use space::{Axis, Choice, Edit, Input, Space, StandIns, ValuesPath, Witness};
pub use world::{OpenInput, Scope, Undecided, World};
