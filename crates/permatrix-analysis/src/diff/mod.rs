//! What one revision gains and loses against another, over all values.

mod archives;
mod candidates;
mod classify;
mod identical;
mod manifests;
mod notes;
mod pair;
mod paths;
mod privileges;
mod reach;
mod renamed;
mod replay;
mod sliced_chart;
mod text;
mod twins;
mod verdicts;
mod wording;

use crate::paths::Path;
use permatrix_chart::{Release, Source, alongside};
use permatrix_explore::Renderer;
use permatrix_explore::{Location, Options, Result, Witness};
use permatrix_objects::Name;
use permatrix_rbac::{Permission, Subject};
use serde::Serialize;

use crate::unread::Unread;
use pair::Pair;
use reach::ChangeReach;

pub use archives::{PairedArchive, split_archives};
pub use manifests::compare_loose_files;
pub use privileges::{PodChanges, PrivilegeChange};
pub use text::{TextDiff, text_diffs};
pub use wording::ChangeWording;

#[doc(hidden)]
pub use crate::released::in_diff::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Direction {
    Gained,
    Lost,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChangeKind {
    Added,
    Widened,
    /// Both sides can grant it, but under different values.
    ConditionChanged,
    /// It changes only for those who leave a value alone.
    DefaultChanged,
    Narrowed,
    Removed,
    /// The same permission is there under the account's other name.
    Renamed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Evidence {
    /// Rendering both sides with the witness shows it.
    Replayed,
    /// It also takes an object that `lookup` finds, so no flags can show it.
    NeedsLookup,
    /// Only the new side renders with the witness.
    OldSideFails,
    /// It could be neither shown nor ruled out.
    Unconfirmed,
}

/// One permission, for all the names that values can give to its holder.
#[derive(Clone, Debug)]
pub struct Change {
    /// As the witness shows it.
    pub permission: Permission,
    /// With the values that made-up names stand for.
    pub shown: Permission,
    pub direction: Direction,
    pub kind: ChangeKind,
    pub evidence: Evidence,
    pub when: String,
    /// What its holder needs to have any permission at all, on either side.
    pub holder_when: Option<String>,
    /// `when`, taking `holder_when` for granted.
    pub further_when: String,
    pub wording: ChangeWording,
    /// It changes for an unbound role only because it changes for an account.
    pub is_echo: bool,
    /// If not, `when` may be too wide.
    pub exact: bool,
    pub by_default: bool,
    pub witness: Witness,
    /// The witness less what only the new side's schema allows, if there is such a value.
    pub old_witness: Option<Witness>,
    /// The old side's default install has the permission already.
    pub was_default: bool,
    /// The rules that grant it, on the side that has it.
    pub sources: Vec<Location>,
    /// The comment above the rule, for what is gained.
    pub reason: Option<String>,
    /// Where each side allows it, given `holder_when`; or the two defaults, if those changed.
    pub before_and_after: Option<[String; 2]>,
    /// The narrower permissions of the other side.
    pub narrower: Vec<Permission>,
    /// For the verb `*`: the verbs defined on the resource that the other side lacks, if they are known.
    pub wildcard_verbs: Option<Vec<Name>>,
    /// The verbs on the same thing that both sides allow alike.
    pub unchanged_verbs: Vec<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Topic {
    RoleRefChanged,
    FinalizersLost,
    NowFails,
    NowInvalid,
    Aggregated,
    OutsideRole,
    OpenInput,
    NoEffect,
    Undecided,
    InstallerNeeds,
    UnreadRemoved,
}

/// What a reviewer should know besides the permissions.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Note {
    pub topic: Topic,
    pub message: String,
    /// Set where someone gains or loses access that no permission shows.
    pub direction: Option<Direction>,
    #[serde(flatten)]
    pub location: Option<Location>,
    /// The location is on the old side.
    #[serde(rename = "inOld")]
    pub in_old: bool,
    /// For a rule without effect, the broader one.
    pub related: Option<Location>,
    pub witness: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Renamed {
    pub from: Subject,
    pub to: Subject,
    /// How many permissions went along.
    pub permissions: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Diff {
    pub changes: Vec<Change>,
    pub renamed: Vec<Renamed>,
    pub notes: Vec<Note>,
    /// The places that are undecided on both sides, and that the change cannot reach.
    pub unreached: Vec<Note>,
    /// What is not read, and is the same on both sides.
    pub unread: Vec<Unread>,
    /// A chart was compared with manifests, and so only at the values given.
    pub is_drift: bool,
    /// The configuration that counts as the default: the nearest in which both sides render.
    pub usual: Witness,
    pub pods: PodChanges,
    /// The paths that the change opens. Their conditions say where the old side had none.
    pub paths: Vec<Path>,
}

impl Change {
    /// The two defaults, if it is those that changed.
    pub fn changed_defaults(&self) -> Option<&[String; 2]> {
        self.before_and_after.as_ref().filter(|_| self.kind == ChangeKind::DefaultChanged)
    }

    /// Whether two comparisons found the same change.
    fn is_same_as(&self, other: &Change) -> bool {
        (self.direction, &self.shown) == (other.direction, &other.shown)
    }
}

impl Diff {
    /// Keeps the changes that were shown, and takes the rest from a comparison with more pinned.
    pub fn settle_by(&mut self, pinned: Diff) {
        let is_undecided = |note: &Note| note.topic == Topic::Undecided;
        let is_unconfirmed = |change: &Change| change.evidence == Evidence::Unconfirmed;
        self.notes.retain(|it| !is_undecided(it));
        self.notes.extend(pinned.notes.into_iter().filter(is_undecided));
        self.changes.retain(|it| !is_unconfirmed(it));
        for change in pinned.changes {
            if !self.changes.iter().any(|it| it.is_same_as(&change)) {
                self.changes.push(change);
            }
        }
    }

    /// Adds what another comparison of the same release shows only under other values, or in other clusters.
    pub fn add_conditional(&mut self, other: Diff) {
        let is_new =
            |it: &Change| !it.by_default && !self.changes.iter().any(|known| known.is_same_as(it));
        let changes = Vec::from_iter(other.changes.into_iter().filter(is_new));
        self.changes.extend(changes);
        let is_open = |it: &Note| {
            matches!(it.topic, Topic::Undecided | Topic::OpenInput) || !it.witness.is_empty()
        };
        self.notes.extend(other.notes.into_iter().filter(is_open));
        self.pods.privileges.extend(other.pods.privileges.into_iter().filter(|it| !it.by_default));
        self.pods.notes.extend(other.pods.notes);
        self.paths.extend(other.paths.into_iter().filter(|it| !it.by_default));
    }

    /// Whether `changes` is known to be complete.
    pub fn is_decided(&self) -> bool {
        self.notes.iter().all(|note| note.topic != Topic::Undecided)
            && self.changes.iter().all(|change| change.evidence != Evidence::Unconfirmed)
    }
}

/// A side that does not exist is manifests without any file.
pub fn compare(old: &Release<'_>, new: &Release<'_>, options: &Options) -> Result<Diff> {
    if identical::sides(old, new) {
        return Ok(Diff::default());
    }
    if let (Source::Manifests(was), Source::Manifests(now)) = (old.source, new.source) {
        return manifests::compare([old, new], [was, now], options);
    }
    let renderers = [old, new].map(Renderer::new);
    let (pods, pair) = alongside(
        || privileges::compare(&renderers, options),
        || Pair::explore([old, new], options),
    )?;
    let pair = pair?;
    let reach = ChangeReach::new(&pair);
    let mut diff = of_what_is_read(&pair, &reach);
    diff.add_unread([old, new], |side, at| reach.is_template_touched(side, at));
    diff.pods = pods.within_reach(|side, at| reach.is_template_touched(side, at));
    diff.add_paths(&renderers, options);
    Ok(diff)
}

fn of_what_is_read<'p>(pair: &'p Pair<'p>, reach: &ChangeReach<'p>) -> Diff {
    let views = pair.views();
    let mut found = candidates::find(pair, &views, reach);
    replay::confirm(pair, &mut found);
    let renamed = renamed::find(pair, &views, &mut found);
    let changes: Vec<Change> = classify::changes(pair, &views, &found);
    let notes = notes::find(pair, &views, &changes, &renamed, &reach.places);
    let unreached = notes::of_places(pair, &reach.places, false);
    let usual = pair.space.witness(&pair.usual);
    Diff { changes, renamed, notes, unreached, is_drift: pair.is_drift, usual, ..Diff::default() }
}

/// As [`compare`], but an old side that cannot be analysed counts as empty, which leaves the result
/// undecided. A change that repairs a chart still gets its report.
pub fn compare_with_base(old: &Release<'_>, new: &Release<'_>, options: &Options) -> Result<Diff> {
    compare(old, new, options).or_else(|error| {
        let nothing = Source::Manifests(Vec::new());
        let mut diff = compare(&old.with_source(&nothing), new, options)?;
        let cause = error.to_string();
        let cause = cause.lines().next().unwrap_or_default();
        let message =
            format!("All permissions count as added, since the comparison failed: {cause}");
        diff.notes.push(Note::new(Topic::Undecided, message, None));
        Ok(diff)
    })
}
