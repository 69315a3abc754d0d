//! The tests that a chart makes of its inputs, as expressions, and the values that tell them apart.
//!
//! An [`Expression`] says how a tested value derives from values, the cluster and the release. The
//! [`samples`] of an input are values of every type, and those near what its tests look for. [`Classes`]
//! groups them by how the tests come out, so that one value can stand for each group.

mod classes;
mod expression;
mod path;
pub mod samples;

pub use classes::{Classes, Outcomes, Predicate, Purpose};
pub use expression::{Expression, ITEM, KEY, SOME_ITEM, Scene, Variable};
pub use path::{ValuesPath, escaped};
