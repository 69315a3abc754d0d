//! Go templates, run for one set of values or for all at once.
//!
//! There is one interpreter. It always runs under a condition, takes every branch that is possible
//! there, and guards each assignment and each piece of output. With plain values the condition stays
//! true, and that is ordinary rendering.

mod changes;
mod failure;
pub mod flow;
mod guarded;
mod library;
mod machine;
mod outline;
mod probe;
mod readers;
mod released;
mod sieve;
mod slice;
mod statement_set;
mod syntax;
#[cfg(test)]
mod tests;
mod tpl_texts;

pub use changes::{ChangeFinder, SharedChange, SharedChanges};
pub use failure::{CrashCause, Doubt, Failure, FailureKind, Frame, Stumble};
pub use library::Library;
pub use machine::{
    Abandoned, Attention, CostlyCalls, Guard, GuardKind, IncludeEffort, IncludePolicy, Lookup,
    MAX_NESTING, MAX_STEPS, MAX_WORK, Machine, ROOT_FIELDS, RunOptions, RunRecord,
};
pub use outline::{DocumentOutline, Outliner};
pub use probe::{
    Decision, InputUse, ItemTest, PathStep, Probe, Prospect, TestVerdict, Tracer, TypeHint,
};
pub use readers::Readers;
#[doc(hidden)]
pub use released::*;
pub use sieve::{Leads, ReadKeys, Sieve};
pub use slice::{Slice, SliceCache, SliceSeed};
pub use statement_set::StatementSet;
pub use syntax::callee::is_unrepeatable;
pub use syntax::{ParseError, ParsedFile};
pub use tpl_texts::TplTexts;
