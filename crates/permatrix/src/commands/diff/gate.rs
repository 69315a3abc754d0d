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
        let changes = || diff.changes.iter().filter(|it| !it.is_echo);
        let unseen =
            |direction| diff.notes.iter().filter(move |it| it.direction == Some(direction));
        let moves = |direction| {
            changes().any(|it| it.direction == direction && it.kind != Kind::Renamed)
                || unseen(direction).next().is_some()
        };
        diff.notes.iter().any(|note| note.topic == Topic::Undecided)
            || match self {
                Gate::Gained => moves(Direction::Gained),
                Gate::Lost => moves(Direction::Lost),
                Gate::Risk => {
                    // Another way to what a default install had adds no risk.
                    changes().any(|it| !it.was_default && !new_risks(it).is_empty())
                        || unseen(Direction::Gained).any(|note| note.topic != Topic::OpenInput)
                }
                Gate::Any => {
                    !diff.changes.is_empty()
                        || diff.notes.iter().any(|note| note.topic != Topic::NoEffect)
                }
            }
    }
}
