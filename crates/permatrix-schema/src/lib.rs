//! Says whether the Kubernetes API server would reject an object or drop part of it.

mod built_in;
mod custom;
mod fault;
mod format;
mod keys;
mod place;
mod report;
mod rules;
mod schemas;
mod spelling;

pub use fault::{Fault, FaultKind, Step};
pub use schemas::Schemas;
