//! Go templates, run for one set of values or for all at once.
//!
//! There is one interpreter. It always runs under a condition, takes every branch that is possible
//! there, and guards each assignment and each piece of output. With plain values the condition stays
//! true, and that is ordinary rendering.

mod changes;
mod failure;
mod guarded;
mod library;
mod machine;
mod outline;
mod probe;
mod readers;
mod slice;
mod statement_set;
mod syntax;
mod tpl_texts;

pub use changes::{ChangeFinder, Changes, SharedChange};
pub use failure::{Doubt, Failure, FailureKind, Frame, Stumble};
pub use library::Library;
pub use machine::{
    Abandoned, Attention, CostlyCalls, Economy, Guard, GuardKind, MAX_NESTING, MAX_STEPS, MAX_WORK,
    Machine, Options, Patience, ROOT_FIELDS, Record,
};
pub use outline::{Outline, Outliner};
pub use probe::{Decision, ItemTest, Probe, Prospect, Shape, Step, Tracer, Usage, Verdict};
pub use readers::Readers;
pub use slice::{Seed, Slice, SliceMemory};
pub use statement_set::Spots;
pub use syntax::callee::is_chance;
pub use syntax::{ParsedFile, SyntaxError};
pub use tpl_texts::TplTexts;
