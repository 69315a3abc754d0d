//! Functions on values that differ between configurations.
//!
//! Any pure function can be run on each combination of its arguments' alternatives. The modules here
//! add shortcuts for the functions that only test or rearrange, so that `n` independent items cost `n`
//! and not `2^n`.

pub(crate) mod comparison;
mod computed_keys;
mod expand;
mod join;
pub(crate) mod lists;
pub(crate) mod maps;
pub(crate) mod mutation;
mod postponed;
mod printed_map;
mod scan;
pub(crate) mod serial;
pub(crate) mod strings;
pub(crate) mod truth;

pub(crate) use computed_keys::ComputedKeys;
pub(crate) use expand::{Budget, Reach, Survey, combinations};
pub(crate) use join::join;
pub(crate) use lists::count_one_more;
pub(crate) use postponed::{Postponed, undecided};
pub(crate) use printed_map::PrintedMap;
pub(crate) use truth::with_guess;
