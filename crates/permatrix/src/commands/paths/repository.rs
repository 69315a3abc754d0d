//! `paths` for each cluster of a repository.

use std::collections::BTreeSet;

use permatrix_analysis::paths::{PathFilter, Prepared, paths_among};
use permatrix_fetch::gitops::Repository;
use serde_json::{Value as Json, json};

use crate::commands::Outcome;
use crate::error::Result;
use crate::output::Format;
use crate::repository::{Part, ReleaseEntry, RepositoryReport, Selection, for_each, join};

/// A path may lead through several releases, so a shard has whole clusters.
pub fn run(
    format: Format,
    filter: &PathFilter,
    repository: &Repository,
    selection: &Selection,
) -> Result<Outcome> {
    let admitted = || repository.releases.iter().filter(|it| selection.admits(it));
    let mut report =
        RepositoryReport::new(repository, selection, json!({"paths": [], "releases": []}));
    for cluster in selection.share(BTreeSet::from_iter(admitted().map(|it| it.cluster()))) {
        let releases = Vec::from_iter(admitted().filter(|it| it.cluster() == cluster));
        let prepared = for_each(
            &releases,
            selection,
            |it| Some(it),
            |release, worker| -> Result<_> {
                let loaded = worker.loader.load(release)?;
                let options = worker.options(&[&loaded]);
                Ok((
                    worker.unvaried(&loaded, false),
                    Prepared::new(&loaded.release(), &options)?,
                    loaded,
                ))
            },
        )?;
        let (mut parts, mut loaded, mut entries) = (Vec::new(), Vec::new(), Vec::new());
        for (release, prepared) in releases.iter().zip(prepared) {
            let entry = ReleaseEntry::new(release, repository);
            let Ok((unvaried, part, own)) =
                prepared.inspect_err(|error| report.missed.push(entry.missed(error)))
            else {
                continue;
            };
            parts.push(part);
            loaded.push(own);
            entries.push(entry.clone());
            report.missed.extend(unvaried.map(|it| entry.missed(it)));
            report.survey.releases.push(entry);
        }
        let loaded = Vec::from_iter(loaded.iter().map(|it| it.release()));
        let found = paths_among(loaded.iter().zip(parts).collect(), filter)?;
        let heading = if cluster.is_empty() {
            "The cluster".into()
        } else {
            format!("The cluster {cluster}")
        };
        let mut part = Part::new(format, None, heading, &found)?;
        let is_named = |path: &str| {
            found.paths.iter().any(|it| !it.releases.is_empty() && it.when_text.contains(path))
        };
        part.notes.extend(entries.iter().flat_map(|entry| {
            entry.legend(is_named).into_iter().map(|it| format!("{}: {it}", entry.id))
        }));
        if let Some(data) = part.data.as_object_mut() {
            let listed =
                data.get_mut("releases").and_then(Json::as_array_mut).into_iter().flatten();
            for (caveats, entry) in listed.filter_map(Json::as_object_mut).zip(&entries) {
                join(caveats, json!(entry));
            }
            let paths = data.get_mut("paths").and_then(Json::as_array_mut).into_iter().flatten();
            paths.filter(|_| !cluster.is_empty()).for_each(|it| it["cluster"] = cluster.into());
        }
        report.parts.push(part);
    }
    format.print(&report)?;
    Ok(Outcome::Passed)
}
