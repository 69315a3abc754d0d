//! Which releases a change touches.

use std::collections::{BTreeMap, BTreeSet};

use super::found::Unread;
use super::plain::LOOSE;
use super::release::{ChartSource, DeclaredRelease, Tool};
use super::repository::Repository;

pub struct Changes {
    /// The old and the new side of each release whose inputs changed, in the order of their ids.
    pub releases: Vec<[Option<DeclaredRelease>; 2]>,
    pub unchanged: Vec<DeclaredRelease>,
    /// The same for what is unread, and then what is unread and has not changed.
    pub unread: Vec<[Option<Unread>; 2]>,
    pub still_unread: Vec<Unread>,
}

type Side<'r> = &'r DeclaredRelease;
type Likeness<'l> = &'l dyn Fn(Side, Side) -> bool;

impl Changes {
    pub fn between(old: &Repository, new: &Repository) -> Changes {
        let mut changes = Changes {
            releases: Vec::new(),
            unchanged: Vec::new(),
            unread: Vec::new(),
            still_unread: Vec::new(),
        };
        let dropped = new.dropped_since(old);
        for [was, now] in paired(old, new, &dropped) {
            let now = now.map(|it| without_switched_off(it, was, old));
            match was.zip(now.as_ref()).filter(|(was, now)| was.digest() == now.digest()) {
                Some(_) => changes.unchanged.extend(now),
                None => changes.releases.push([was.cloned(), now]),
            }
        }
        changes
            .releases
            .sort_by_cached_key(|[was, now]| now.as_ref().or(was.as_ref()).map(|it| it.id.clone()));
        let (mut gone, mut fresh) = (old.unread.clone(), new.unread.clone());
        let is_same =
            |was: &Unread, now: &Unread| (&was.what, &was.cluster) == (&now.what, &now.cluster);
        changes.still_unread.extend(fresh.extract_if(.., |now| {
            take_first(&mut gone, |was| is_same(was, now) && was.digest == now.digest).is_some()
        }));
        for now in fresh.into_iter().filter(|it| !dropped.contains(&*it.entry)) {
            let was = take_first(&mut gone, |was| is_same(was, &now) && was.file == now.file);
            changes.unread.push([was, Some(now)]);
        }
        changes.unread.extend(gone.into_iter().map(|was| [Some(was), None]));
        changes
    }
}

fn take_first<T>(all: &mut Vec<T>, is_wanted: impl Fn(&T) -> bool) -> Option<T> {
    all.iter().position(is_wanted).map(|at| all.remove(at))
}

fn paired<'r>(
    old: &'r Repository,
    new: &'r Repository,
    dropped: &BTreeSet<&str>,
) -> Vec<[Option<Side<'r>>; 2]> {
    let [old_clusters, new_clusters] =
        [old, new].map(|it| BTreeSet::from_iter(it.releases.iter().map(DeclaredRelease::cluster)));
    // A file that lay unused, and that a cluster now applies, installs all that it has.
    let is_switched_on = |was: Side, now: Side| {
        new.applies(&now.placement.entry, &was.placement.entry)
            && (!now.placement.owner.is_empty() || old.tree.is_file(&now.placement.entry))
    };
    let is_switched_off = |was: Side, now: Side| {
        was.file == now.file && old.applies(&was.placement.entry, &now.placement.entry)
    };
    // The folder of a cluster can move. A destination with another name is another cluster.
    let is_renamed = |was: Side, now: Side| {
        !new_clusters.contains(was.cluster())
            && !old_clusters.contains(now.cluster())
            && old.tree.has(was.cluster())
            && new.tree.has(now.cluster())
            && (was.cluster().is_empty()
                || now.cluster().is_empty()
                || !new.tree.has(was.cluster()))
    };
    let likenesses: [Likeness; 5] = [
        &|was, now| was.id == now.id,
        &|was, now| was.cluster() == now.cluster() && was.file == now.file,
        &|was, now| was.cluster() == now.cluster(),
        &is_renamed,
        &is_switched_off,
    ];
    let mut namesakes = BTreeMap::<_, [Vec<Side>; 2]>::new();
    for (side, release) in [old, new]
        .iter()
        .enumerate()
        .flat_map(|(side, it)| it.releases.iter().map(move |it| (side, it)))
    {
        let kind = (release.tool == Tool::Manifests).then_some(&release.chart().name);
        namesakes
            .entry((&release.settings.namespace, &release.settings.release, kind))
            .or_default()[side]
            .push(release);
    }
    let mut pairs = Vec::new();
    for [mut gone, mut fresh] in namesakes.into_values() {
        // What a cluster no longer applies is removed, though its files stay.
        fresh.retain(|now| {
            !dropped.contains(&*now.placement.entry) || gone.iter().any(|was| was.id == now.id)
        });
        for is_alike in likenesses {
            fresh.retain(|now| {
                let was =
                    take_first(&mut gone, |was| is_alike(was, now) && !is_switched_on(was, now));
                was.inspect(|was| pairs.push([Some(*was), Some(*now)])).is_none()
            });
        }
        gone.retain(|was| {
            !fresh.iter().any(|now| was.file == now.file && is_switched_on(was, now))
        });
        pairs.extend(
            gone.into_iter()
                .map(|it| [Some(it), None])
                .chain(fresh.into_iter().map(|it| [None, Some(it)])),
        );
    }
    pairs
}

/// A file that nothing applies any more grants nothing new.
fn without_switched_off(now: Side, was: Option<Side>, old: &Repository) -> DeclaredRelease {
    let mut now = now.clone();
    let is_loose = now.id == LOOSE;
    if let (ChartSource::Files(files), true) = (&mut now.chart.source, is_loose) {
        let before = was.and_then(|it| {
            if let ChartSource::Files(files) = &it.chart.source { Some(&files[..]) } else { None }
        });
        let before = BTreeSet::from_iter(before.unwrap_or_default().iter().map(|it| &it.0));
        files.retain(|(name, content)| {
            before.contains(name) || old.tree.content(name).as_ref() != Some(content)
        });
    }
    now
}
