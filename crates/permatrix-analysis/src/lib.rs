//! Finds the values under which a Helm chart grants each permission.

mod error;
mod matrix;
mod scenario;
mod snapshot;
mod source;

pub use error::{Error, Result};
pub use matrix::{Column, Difference, Matrix, ScenarioResult};
pub use scenario::{Scenario, ScenarioFlags};
pub use snapshot::{Location, Renderer, Snapshot};
pub use source::Source;
