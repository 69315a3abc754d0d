//! What a comparison amounts to, for a gate. What cannot be ruled out counts.

use permatrix_rbac::{Exposure, risks};

use super::{Change, ChangeKind, Diff, Direction, Note, Topic};

impl Change {
    /// The risks of what is gained, worst first. Those of a lost or renamed permission are no news.
    pub fn new_risks(&self) -> Vec<Exposure> {
        match self.direction == Direction::Gained && self.kind != ChangeKind::Renamed {
            true => risks(&self.permission),
            false => Vec::new(),
        }
    }
}

impl Diff {
    pub fn may_move(&self, direction: Direction) -> bool {
        self.has_undecided()
            || self
                .own_changes()
                .any(|it| it.direction == direction && it.kind != ChangeKind::Renamed)
            || self.unseen(direction).next().is_some()
    }

    pub fn may_gain_risk(&self) -> bool {
        // Another way to what a default install had adds no risk.
        self.has_undecided()
            || self.own_changes().any(|it| !it.was_default && !it.new_risks().is_empty())
            || self.unseen(Direction::Gained).any(|note| note.topic != Topic::OpenInput)
    }

    /// An account's name and an open input count too.
    pub fn may_change_anything(&self) -> bool {
        !self.changes.is_empty()
            || self
                .notes
                .iter()
                .any(|note| !matches!(note.topic, Topic::NoEffect | Topic::InstallerNeeds))
    }

    pub fn may_gain_privilege(&self) -> bool {
        self.pods.privileges.iter().any(|it| it.direction == Direction::Gained)
            || self.pods.is_undecided()
    }

    pub fn may_open_path(&self) -> bool {
        !self.paths.is_empty() || self.has_undecided() || self.pods.is_undecided()
    }

    fn has_undecided(&self) -> bool {
        self.notes.iter().any(|note| note.topic == Topic::Undecided)
    }

    fn own_changes(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(|it| !it.is_echo)
    }

    /// The access that no permission shows.
    fn unseen(&self, direction: Direction) -> impl Iterator<Item = &Note> {
        self.notes.iter().filter(move |it| it.direction == Some(direction))
    }
}
