//! What `--fail-on` objects to.

use clap::ValueEnum;
use permatrix_analysis::diff::{Diff, Direction};

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Gate {
    /// A permission is gained
    Gained,
    /// A permission is lost
    Lost,
    /// A risky permission is gained
    Risk,
    /// Anything about permissions changes, an account's name or an open input too
    Any,
    /// A pod gains a privilege
    Privilege,
    /// A path to cluster-admin, a node or all secrets opens
    Path,
}

impl Gate {
    pub fn trips(self, diff: &Diff) -> bool {
        match self {
            Gate::Gained => diff.may_move(Direction::Gained),
            Gate::Lost => diff.may_move(Direction::Lost),
            Gate::Risk => diff.may_gain_risk(),
            Gate::Any => diff.may_change_anything(),
            Gate::Privilege => diff.may_gain_privilege(),
            Gate::Path => diff.may_open_path(),
        }
    }
}
