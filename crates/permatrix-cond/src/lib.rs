//! Conditions over finite dimensions, as decision diagrams.
//!
//! A [`Dimension`] is something that can vary, with a short list of choices. A [`Cond`] is a set of
//! configurations. Both are small handles into a store that belongs to the current thread, so only
//! [`Cond::TRUE`] and [`Cond::FALSE`] may cross threads.

mod cond;
mod diagram;
mod dimension;
mod formula;
mod memory;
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
    MAX_EFFORT, MAX_NODES, coarsen, effort, is_full, renew_effort, reset, thriftily, within_budget,
};
