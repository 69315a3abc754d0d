//! When Helm creates and deletes the objects of a release.
//!
//! It creates the hooks of a phase one after another, by weight, then by name, then by kind, and waits for each
//! Job and Pod. Those with the policy `hook-succeeded` go once the whole phase is through.

use std::fmt;

use permatrix_chart::FileTable;
use permatrix_cond::Cond;
use permatrix_objects::{Field, Meta, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    PreInstall,
    PostInstall,
    PreUpgrade,
    PostUpgrade,
    PreRollback,
    PostRollback,
    PreDelete,
    PostDelete,
    Test,
}

use Phase::*;

impl Phase {
    pub const ALL: [Phase; 9] = [
        PreInstall,
        PostInstall,
        PreUpgrade,
        PostUpgrade,
        PreRollback,
        PostRollback,
        PreDelete,
        PostDelete,
        Test,
    ];

    /// The phases that a release has been through by then.
    fn earlier(self) -> &'static [Phase] {
        match self {
            PreDelete | Test => PreUpgrade.earlier(),
            PostDelete => &[PreInstall, PostInstall, PreDelete],
            _ => &Phase::ALL[..self as usize],
        }
    }

    fn names(self) -> &'static [&'static str] {
        match self {
            PreInstall => &["pre-install"],
            PostInstall => &["post-install"],
            PreUpgrade => &["pre-upgrade"],
            PostUpgrade => &["post-upgrade"],
            PreRollback => &["pre-rollback"],
            PostRollback => &["post-rollback"],
            PreDelete => &["pre-delete"],
            PostDelete => &["post-delete"],
            Test => &["test", "test-success"],
        }
    }

    /// Where the object is a hook of this phase.
    pub fn of(self, object: &Meta) -> Cond {
        lists(&object.helm.hook, self.names())
    }
}

impl fmt::Display for Phase {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.names()[0])
    }
}

/// Where an annotation has one of these items. An undecided one may have any.
fn lists(annotation: &Field, items: &[&str]) -> Cond {
    let has = |word: &&Word| {
        word.is_undecided()
            || word.text.split(',').any(|it| items.contains(&&*it.trim().to_lowercase()))
    };
    Cond::any(annotation.words.iter().filter(has).map(|word| word.when & word.doubt))
}

/// Whether the object is in a folder `crds`, which Helm installs first and never touches again.
pub(crate) fn is_in_crds(object: &Meta, sources: &FileTable) -> bool {
    // A subchart may be called `crds` too.
    let mut folders = sources.get(object.site.file).path.split('/').step_by(2);
    folders.find(|folder| *folder != "charts") == Some("crds")
}

/// Where Helm never deletes an object that is no hook.
pub(crate) fn is_kept(object: &Meta) -> Cond {
    lists(&object.helm.resource_policy, &["keep"])
}

pub(crate) fn goes_on_success(hook: &Meta) -> Cond {
    lists(&hook.helm.delete_policy, &["hook-succeeded"])
}

pub(crate) fn has_logs_shown(hook: &Meta) -> Cond {
    lists(&hook.helm.log_policy, &["hook-succeeded", "hook-failed"])
}

/// Where the object is in the cluster when Helm creates a hook of this phase. Its kind must come before the hook's.
pub(crate) fn is_there_for(
    object: &Meta,
    (hook, phase): (&Meta, Phase),
    sources: &FileTable,
) -> Cond {
    let lasting = match phase {
        _ if is_in_crds(object, sources) => Cond::TRUE,
        PreInstall => Cond::FALSE,
        // An uninstall leaves an object with any resource policy, whatever it says.
        PostDelete => object.helm.resource_policy.present(),
        _ => Cond::TRUE,
    };
    let left_over =
        Cond::any(phase.earlier().iter().map(|it| it.of(object))) - goes_on_success(object);
    ((object.when - object.hook) & lasting)
        | left_over
        | (phase.of(object) & comes_before(object, hook))
}

/// Where the object is in the cluster once an install has created those that are no hooks.
pub(crate) fn is_there_at_install(object: &Meta) -> Cond {
    (object.when - object.hook) | (PreInstall.of(object) - goes_on_success(object))
}

fn comes_before(one: &Meta, other: &Meta) -> Cond {
    let mut by_name = Vec::new();
    for name in &one.name.words {
        let later = other
            .name
            .words
            .iter()
            .filter(|it| name.text <= it.text || name.is_undecided() || it.is_undecided());
        by_name.push(name.when & Cond::any(later.map(|it| it.when)));
    }
    let (by_name, mut before) = (Cond::any(by_name), Cond::FALSE);
    for (when, weight) in weights(one) {
        for (also, others) in weights(other) {
            match weight.zip(others) {
                Some((weight, others)) if weight > others => {}
                Some((weight, others)) if weight == others => before |= when & also & by_name,
                _ => before |= when & also,
            }
        }
    }
    before
}

/// `None` where it is undecided. Whatever is no number counts as 0.
fn weights(hook: &Meta) -> impl Iterator<Item = (Cond, Option<i64>)> {
    let weight = |word: &Word| (!word.is_undecided()).then(|| word.text.parse().unwrap_or(0));
    let written = hook.helm.weight.words.iter().map(move |word| (word.when, weight(word)));
    written.chain([(!hook.helm.weight.present(), Some(0))])
}
