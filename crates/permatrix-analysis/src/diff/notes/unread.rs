//! Changes to what is not read, which may do anything.

use permatrix_chart::{Release, Source};
use permatrix_explore::Location;

use crate::diff::pair::{NEW, OLD};
use crate::diff::{Diff, Direction, Note, Topic};
use crate::leeway::Bearing;
use crate::unread;
use crate::unread::{Unread, Weight, folder_of};

impl Diff {
    /// The result for something of which nothing could be read.
    pub fn of_unread(reason: &str) -> Diff {
        let note = Note::new(Topic::Undecided, format!("Unread: {reason}"), None);
        Diff { notes: vec![note], ..Diff::default() }
    }

    /// The result for something that is gone, and could not be read before. It can only take access away.
    pub fn of_removed(message: String) -> Diff {
        let note = Note {
            direction: Some(Direction::Lost),
            ..Note::new(Topic::UnreadRemoved, message, None)
        };
        Diff { notes: vec![note], ..Diff::default() }
    }

    /// Says that something changed which cannot be seen, such as an encrypted value.
    pub fn add_doubt(&mut self, cause: &str, bearing: Bearing) {
        let note = |what| {
            Note::new(Topic::Undecided, format!("{cause}, and that can change {what}"), None)
        };
        self.notes.extend(bearing.on_permissions.then(|| note("permissions")));
        self.pods.notes.extend(bearing.on_pods.then(|| note("what pods may do")));
    }

    /// `is_touched` says whether the change can reach a line of a chart on one side.
    pub(in crate::diff) fn add_unread(
        &mut self,
        sides: [&Release<'_>; 2],
        is_touched: impl Fn(usize, &Location) -> bool,
    ) {
        // Two files that are compared with each other need not share a name.
        let is_one_file =
            |side: &&Release<'_>| matches!(side.source, Source::Manifests(it) if it.len() == 1);
        let is_renamed = |was: &str, now: &str| {
            let Source::Manifests(files) = sides[NEW].source else { return false };
            folder_of(was) == folder_of(now) && files.iter().all(|(name, _)| name != was)
        };
        let is_same = |was: &Unread, now: &Unread| {
            let (before, after) = (&was.location.file, &now.location.file);
            was.what == now.what
                && (before == after || sides.iter().all(is_one_file) || is_renamed(before, after))
        };
        let [mut old, new] = sides.map(unread::of_release);
        let mut changed = Vec::new();
        for now in new {
            let is_kept = |was: &Unread| {
                is_same(was, &now)
                    && was.whole_digest() == now.whole_digest()
                    && !is_touched(OLD, &was.location)
                    && !is_touched(NEW, &now.location)
            };
            match old.iter().position(is_kept).map(|at| old.swap_remove(at)) {
                Some(kept) if kept.weight == Weight::Selects => {}
                Some(_) => self.unread.push(now),
                None => changed.push(now),
            }
        }
        for now in changed {
            let was = old.iter().position(|was| is_same(was, &now)).map(|at| old.swap_remove(at));
            let change = was.map_or("is new".into(), |was| {
                let mut inputs = was.inputs.symmetric_difference(&now.inputs);
                let input = inputs.next().filter(|_| was.digest == now.digest);
                input.map_or("changed".into(), |(file, _)| {
                    format!("changed with its input in {file}")
                })
            });
            self.notes.push(note(&now, &change));
        }
        self.notes.extend(old.iter().map(|was| Note { in_old: true, ..note(was, "is gone") }));
        self.notes.sort();
    }
}

fn note(unread: &Unread, change: &str) -> Note {
    let message = format!("Unread: {} {change}, and {}", unread.what, unread.reason);
    Note::new(Topic::Undecided, message, Some(unread.location.clone()))
}
