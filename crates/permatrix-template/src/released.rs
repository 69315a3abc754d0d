//! The names that items had in earlier releases.

pub use crate::machine::{RunOptions as Options, RunRecord as Record};
pub use crate::probe::{InputUse as Usage, PathStep as Step, TypeHint as Shape};
pub use crate::statement_set::StatementSet as Spots;
pub use crate::syntax::ParseError as SyntaxError;
