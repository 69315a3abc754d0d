//! What `--fail-on` objects to.

use clap::ValueEnum;
use permatrix_analysis::diff::{Change, Diff, Direction, Kind, Topic};
use permatrix_rbac::{Exposure, risks};

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Gate {
    /// A permission is gained
    Gained,
    /// A permission is lost
    Lost,
    /// A risky permission is gained
    Risk,
    /// Anything changes, an account's name or an open input too
    Any,
}

/// The risks of what is gained, worst first. Those of a lost or renamed permission are no news.
pub fn new_risks(change: &Change) -> Vec<Exposure> {
    match change.direction == Direction::Gained && change.kind != Kind::Renamed {
        true => risks(&change.permission),
        false => Vec::new(),
    }
}

impl Gate {
    pub fn trips(self, diff: &Diff) -> bool {
        let has = |topic| diff.notes.iter().any(|note| note.topic == topic);
        let moves = |direction| {
            diff.changes.iter().any(|it| it.direction == direction && it.kind != Kind::Renamed)
        };
        has(Topic::Undecided)
            || match self {
                Gate::Gained => moves(Direction::Gained) || has(Topic::Aggregated),
                Gate::Lost => moves(Direction::Lost),
                Gate::Risk => {
                    diff.changes.iter().any(|it| !new_risks(it).is_empty())
                        || has(Topic::Aggregated)
                }
                Gate::Any => {
                    !diff.changes.is_empty()
                        || diff.notes.iter().any(|note| note.topic != Topic::NoEffect)
                }
            }
    }
}
