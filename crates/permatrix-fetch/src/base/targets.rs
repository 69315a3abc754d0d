//! Finds the charts that changed, and the files beside them.

use std::collections::BTreeSet;

use permatrix_chart::{Metadata, Source, files};

use super::load::named_from;
use super::{Base, Target};
use crate::dependencies::local_folder;
use crate::error::{Error, Result};
use crate::revision::{join, within};
use crate::work_tree::CHART_FILE;

/// The parts of a chart that its own comparison covers, and its tests.
const CHART_PARTS: [&str; 9] =
    [CHART_FILE, "values.yaml", "templates", "charts", "crds", "files", "ci", "tests", "unittests"];

impl Base {
    /// The chart or manifests at the path; or else the charts below it that changed, in order.
    /// Where their values changed, all did.
    pub fn targets(&self, values_changed: bool) -> Result<Vec<Target>> {
        let [old, mut new] = self.charts();
        let exists = |path: &str| self.now.has(path);
        new.retain(|folder| exists(&join(folder, CHART_FILE)));
        let target = |path: &str, is_chart| {
            let mark = if is_chart { join(path, CHART_FILE) } else { path.to_owned() };
            let old = self.revision.has(&mark).then(|| path.to_owned());
            Target { old, new: exists(&mark).then(|| path.to_owned()), is_chart }
        };
        let is_chart = [&old, &new].iter().any(|charts| charts.contains(&*self.path))
            || exists(&join(&self.path, CHART_FILE));
        if is_chart || old.is_empty() && new.is_empty() {
            return match target(&self.path, is_chart) {
                Target { old: None, new: None, .. } => {
                    Err(Error::about(&self.path, "is neither in the work tree nor in the base"))
                }
                only => Ok(vec![only]),
            };
        }
        let changed = self.changed()?;
        let mut targets = Vec::new();
        for target in old.union(&new).map(|folder| target(folder, true)) {
            if (values_changed || self.is_touched(target.path(), &changed))
                && !self.is_library(&target)
            {
                targets.push(target);
            }
        }
        Ok(self.with_moves_joined(targets))
    }

    /// What lies beside the charts in a folder of charts, in the base and now, if any of it changed.
    pub fn beside_charts(&self) -> Result<Option<(Target, [Source; 2])>> {
        let charts: Vec<&str> = self.charts().into_iter().flatten().collect();
        if charts.is_empty() || charts.contains(&&*self.path) {
            return Ok(None);
        }
        let changed = self.changed()?;
        let is_changed = |file: &str| changed.iter().any(|it| within(file, it).is_some());
        let earlier =
            changed.iter().filter_map(|it| Source::earlier_archive(it, self.revision.paths()));
        let earlier = BTreeSet::from_iter(earlier);
        let is_beside = |file: &&str| {
            let mut in_charts = charts.iter().filter_map(|chart| within(file, chart));
            within(file, &self.path).is_some_and(|inner| self.is_wanted(file, inner))
                && !in_charts.any(|it| CHART_PARTS.iter().any(|part| within(it, part).is_some()))
                // A chart repository may hold hundreds.
                && (!Source::is_archive_path(file) || is_changed(file) || earlier.contains(file))
        };
        let (old, new) =
            (|| self.revision.paths().filter(is_beside), || self.now.paths().filter(is_beside));
        if !old().chain(new()).any(is_changed) {
            return Ok(None);
        }
        let sides = [self.revision.contents(old())?, self.now.contents(new())?];
        let place = Some(self.path.clone());
        let target = Target { old: place.clone(), new: place, is_chart: false };
        Ok(Some((target, sides.map(|files| Source::of_files(named_from(&self.path, files))))))
    }

    pub(crate) fn changed(&self) -> Result<Vec<String>> {
        let tracked = self.now.git.changed_since(self.commit())?;
        Ok(tracked.into_iter().chain(self.now.untracked.iter().cloned()).collect())
    }

    /// The folders of the charts in the base, and of those in the work tree.
    fn charts(&self) -> [BTreeSet<&str>; 2] {
        [self.charts_among(self.revision.paths()), self.charts_among(self.now.paths())]
    }

    /// The folders of charts at or below the path. A subchart counts as part of its parent.
    fn charts_among<'p>(&self, files: impl Iterator<Item = &'p str>) -> BTreeSet<&'p str> {
        let folders = files.filter_map(|file| match file.rsplit_once('/').unwrap_or(("", file)) {
            (folder, CHART_FILE) => within(folder, &self.path).map(|_| folder),
            _ => None,
        });
        let all: BTreeSet<&str> = folders.collect();
        let is_subchart = |folder: &str| {
            let mut parents = folder.match_indices("/charts/").map(|(end, _)| &folder[..end]);
            parents.any(|parent| all.contains(parent))
        };
        all.iter().copied().filter(|folder| !is_subchart(folder)).collect()
    }

    /// Whether anything changed that the chart is made of. In doubt it did: loading then says what is wrong.
    fn is_touched(&self, folder: &str, changed: &[String]) -> bool {
        let (mut waiting, mut seen) = (vec![folder.to_owned()], BTreeSet::new());
        while let Some(folder) = waiting.pop() {
            let Ok(places) = self.revision.places(&folder) else { return true };
            if changed.iter().any(|file| places.iter().any(|place| overlap(file, place))) {
                return true;
            }
            if seen.insert(self.revision.real(&folder)) {
                let declared = self.old_metadata(&folder).and_then(|chart| chart.dependencies);
                let local = |dependency| local_folder(dependency, &folder);
                waiting.extend(declared.iter().flatten().filter_map(local));
            }
        }
        false
    }

    fn old_metadata(&self, folder: &str) -> Option<Metadata> {
        let describes = |name: &str| name == CHART_FILE || name == "requirements.yaml";
        files::metadata(&self.revision.files(folder, describes).ok()?, folder).ok()
    }

    fn metadata(&self, target: &Target) -> Option<Metadata> {
        match &target.new {
            Some(folder) => {
                files::metadata(&self.now.chart_files(folder, &self.options).ok()?, folder).ok()
            }
            None => self.old_metadata(target.path()),
        }
    }

    fn is_library(&self, target: &Target) -> bool {
        self.metadata(target).is_some_and(|chart| chart.kind == "library")
    }

    /// A deleted and a new chart of one name are a chart that moved.
    fn with_moves_joined(&self, targets: Vec<Target>) -> Vec<Target> {
        let (mut deleted, mut kept): (Vec<_>, Vec<_>) =
            targets.into_iter().partition(|target| target.new.is_none());
        let name = |target: &Target| self.metadata(target).map(|chart| chart.name);
        for added in kept.iter_mut().filter(|target| target.old.is_none()) {
            let Some(own) = name(added) else { continue };
            if let Some(index) = deleted.iter().position(|gone| name(gone).as_ref() == Some(&own)) {
                added.old = deleted.remove(index).old;
            }
        }
        kept.extend(deleted);
        kept.sort_by(|one, other| one.path().cmp(other.path()));
        kept
    }
}

/// Whether one path is the other, or lies below it.
fn overlap(one: &str, other: &str) -> bool {
    within(one, other).or(within(other, one)).is_some()
}
