//! Compares plain manifests, among which one object may stand in several files.

use super::privileges;
use permatrix_explore::{Renderer, read_manifests};
use permatrix_rbac::pods::PODS;
use std::collections::{BTreeMap, BTreeSet};

use permatrix_chart::{Release, Source};
use permatrix_explore::{Options, Result};
use permatrix_value::Str;

use super::pair::Pair;
use super::reach::ChangeReach;
use super::{Diff, of_what_is_read};
use crate::unread::rbac_objects;

type ManifestFiles<'f> = &'f [(String, Str)];

/// For files that need not belong together, such as those beside the charts of a repository.
/// One that does not parse is unread, and no error.
pub fn compare_loose_files(
    old: &Release<'_>,
    new: &Release<'_>,
    options: &Options,
) -> Result<Diff> {
    let read = [old, new].map(|side| {
        let has_objects = |(name, content): &&(String, Str)| {
            Source::is_manifest_path(name) && !rbac_objects(content).is_empty()
        };
        side.source.files().iter().filter(has_objects).cloned().collect::<Vec<_>>()
    });
    compare([old, new], [&read[0], &read[1]], options)
}

/// `read` are those files of the sides that are taken for manifests.
pub(super) fn compare(
    sides: [&Release<'_>; 2],
    read: [ManifestFiles<'_>; 2],
    options: &Options,
) -> Result<Diff> {
    let mut diff = Diff::default();
    for left_out in copies_to_leave_out(read) {
        let [old, new] = read.map(|files| {
            let kept = files.iter().filter(|(name, _)| !left_out.contains(name.as_str()));
            Source::Manifests(kept.cloned().collect())
        });
        let sides = [sides[0].with_source(&old), sides[1].with_source(&new)];
        let pair = Pair::explore(sides.each_ref(), options)?;
        diff.absorb(of_what_is_read(&pair, &ChangeReach::new(&pair)));
    }
    diff.add_unread(sides, |_, _| false);
    let sources = [0, 1].map(|side| with_changed_workloads(sides, side, read[side]));
    let releases = [0, 1].map(|side| sides[side].with_source(&sources[side]));
    let renderers = releases.each_ref().map(Renderer::new);
    diff.pods = privileges::compare(&renderers, options).within_reach(|_, _| true);
    diff.add_paths(&renderers, options);
    Ok(diff)
}

/// One side's files with RBAC, and those with workloads that changed. An unchanged copy of a workload would hide
/// what the changed one gains.
fn with_changed_workloads(
    sides: [&Release<'_>; 2],
    side: usize,
    read: ManifestFiles<'_>,
) -> Source {
    let (has_workload, others) = (PODS.sign_finder(), sides[1 - side].source.files());
    let is_wanted = |file: &&(String, Str)| match read.contains(file) {
        true => !others.contains(file) || !rbac_objects(&file.1).is_empty(),
        false => {
            Source::is_manifest_path(&file.0)
                && !others.contains(file)
                && has_workload(&file.1)
                && read_manifests(std::slice::from_ref(*file), &PODS).is_ok()
        }
    };
    Source::Manifests(sides[side].source.files().iter().filter(is_wanted).cloned().collect())
}

/// Two files with the same role or binding are not applied together: they are for two environments, or one is
/// an example. Read together, one would hide what the other gains. So the changed files form groups without
/// such a pair, and each group is compared without the copies of its files and without the other groups.
fn copies_to_leave_out(sides: [ManifestFiles<'_>; 2]) -> Vec<BTreeSet<&str>> {
    let mut holders = BTreeMap::<_, BTreeSet<&str>>::new();
    let mut contents = BTreeMap::<&str, [Option<&Str>; 2]>::new();
    for (side, files) in sides.into_iter().enumerate() {
        for (name, content) in files {
            for object in rbac_objects(content) {
                holders.entry((side, object)).or_default().insert(name);
                contents.entry(name).or_default()[side] = Some(content);
            }
        }
    }
    // Each has its files, and their copies.
    let mut groups = Vec::<[BTreeSet<&str>; 2]>::new();
    for (&name, _) in contents.iter().filter(|(_, [was, now])| was != now) {
        let shared = holders.values().filter(|files| files.contains(name));
        let copies = shared.flatten().copied().filter(|other| *other != name);
        match groups.iter_mut().find(|[_, copies]| !copies.contains(name)) {
            Some([own, others]) => {
                own.insert(name);
                others.extend(copies);
            }
            None => groups.push([[name].into(), copies.collect()]),
        }
    }
    let left_out = groups.iter().map(|[own, copies]| {
        let changed = groups.iter().flat_map(|[files, _]| files);
        changed.chain(copies).copied().filter(|name| !own.contains(name)).collect()
    });
    if groups.is_empty() { vec![BTreeSet::new()] } else { left_out.collect() }
}

impl Diff {
    fn absorb(&mut self, other: Diff) {
        let known = self.changes.len();
        for change in other.changes {
            match self.changes[..known].iter_mut().find(|it| it.is_same_as(&change)) {
                Some(same) => same.sources.extend(change.sources),
                None => self.changes.push(change),
            }
        }
        self.renamed.extend(other.renamed);
        self.renamed.dedup();
        for (own, more) in [(&mut self.notes, other.notes), (&mut self.unreached, other.unreached)]
        {
            own.extend(more);
            own.sort();
            own.dedup();
        }
    }
}
