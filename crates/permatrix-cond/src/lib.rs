//! Conditions over finite dimensions, as decision diagrams.
//!
//! A [`Dimension`] is something that can vary, with a short list of choices. A [`Cond`] is a set of
//! configurations. Both are small handles into a store that belongs to the current thread and lasts
//! until [`reset`]. Each handle knows its store: using it on another thread or after a reset panics,
//! and it equals no handle of another store. Only [`Cond::TRUE`] and [`Cond::FALSE`] are valid everywhere.

mod cache;
mod cond;
mod diagram;
mod dimension;
mod formula;
mod handle;
mod node;
mod released;
mod samples;
mod simplify;
mod store;
mod table;

pub use cond::Cond;
pub use diagram::{Diagram, DiagramNode};
pub use dimension::{Configuration, Dimension};
pub use formula::Formula;
pub use simplify::{Simplifier, Wording};
pub use store::{
    MAX_EFFORT, MAX_NODES, approximate_beyond, coarsen, effort, is_full, renew_effort, reset,
    within_budget,
};
