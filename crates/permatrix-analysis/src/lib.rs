//! The questions that permatrix answers about a [`Release`](permatrix_chart::Release), one folder for each.
//!
//! They print nothing. What they share about RBAC is in [`permissions`].

pub mod analyze;
pub mod caveats;
pub mod check;
pub mod diff;
mod habits;
mod hooks;
pub mod installer;
mod inventory;
pub mod leeway;
pub mod lint;
pub mod list;
pub mod matrix;
pub mod minimize;
pub mod paths;
pub mod permissions;
pub mod pods;
mod released;
mod rule_text;
mod texts;
mod unknown_values;
pub mod unread;
pub mod why;

#[doc(hidden)]
pub use released::*;
