//! The names that items had in earlier releases.

pub use crate::machine::{RunOptions as Options, RunRecord as Record};
pub use crate::probe::{InputUse as Usage, PathStep as Step, TypeHint as Shape};
pub use crate::statement_set::StatementSet as Spots;
pub use crate::syntax::ParseError as SyntaxError;

// What follows was never released. It goes when the other crates use the new names.

pub use crate::changes::SharedChanges as Changes;
pub use crate::machine::{IncludeEffort as Patience, IncludePolicy as Economy};
pub use crate::outline::DocumentOutline as Outline;
pub use crate::probe::TestVerdict as Verdict;
pub use crate::slice::{SliceCache as SliceMemory, SliceSeed as Seed};
pub use crate::syntax::callee::is_unrepeatable as is_chance;

impl<'a> crate::machine::Machine<'a> {
    #[doc(hidden)]
    pub fn with_economy(self, policy: Economy<'a>) -> Self {
        self.with_include_policy(policy)
    }
}

impl<'a> Seed<'a> {
    #[doc(hidden)]
    #[allow(non_snake_case)]
    pub fn Spots(statements: &'a Spots) -> Self {
        Seed::Statements(statements)
    }
}
