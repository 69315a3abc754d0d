//! Operations on values that differ between configurations. None of them needs the interpreter.

mod call;
mod expand;
mod join;
mod postponed;
mod printed_map;
pub(crate) mod text_search;

pub(crate) use call::Call;
pub(crate) use expand::{ArgumentDepth, ValueSize, VariantLimit, combinations};
pub(crate) use join::{join, private_copy};
pub(crate) use postponed::{Postponed, undecided};
pub(crate) use printed_map::PrintedMap;
