//! `analyze` for each release of a repository.

use permatrix_analysis::analyze::{ChartAnalysis, PodDetail};
use permatrix_fetch::gitops::{DeclaredRelease, Repository};
use serde_json::json;

use super::{Args, Overview};
use crate::commands::Outcome;
use crate::error::{Error, Result};
use crate::output::Format;
use crate::repository::{Part, ReleaseEntry, RepositoryReport, Selection, Worker, for_each};

pub fn run(
    args: &Args,
    format: Format,
    repository: &Repository,
    selection: &Selection,
) -> Result<Outcome> {
    // A short name may mean another resource in each chart, and a wildcard must match it in all.
    args.filter.among([].into_iter()).map_err(|error| {
        Error::new(format!("{error}; in a repository, give a custom resource with its group"))
    })?;
    let releases = selection.share(repository.releases.iter().filter(|it| selection.admits(it)));
    let parts = for_each(
        &releases,
        selection,
        |it| Some(it),
        |release, worker| {
            let entry = ReleaseEntry::new(release, repository);
            (part(args, format, release, &entry, worker), entry)
        },
    )?;
    // Each release has an entry in `failing`, so `fails` never holds.
    let empty = json!({"dimensions": [], "conditions": [false], "fails": 0, "permissions": [], "openInputs": [], "undecided": [], "failing": []});
    let mut report = RepositoryReport::new(repository, selection, empty);
    for (part, entry) in parts {
        match part {
            Ok((part, unvaried)) => {
                report.parts.extend(part);
                report.missed.extend(unvaried.map(|it| entry.missed(it)));
                report.survey.releases.push(entry);
            }
            Err(error) => report.missed.push(entry.missed(error)),
        }
    }
    format.print(&report)?;
    Ok(Outcome::Passed)
}

/// A release with nothing to show has no part in a report for people.
fn part(
    args: &Args,
    format: Format,
    declared: &DeclaredRelease,
    entry: &ReleaseEntry,
    worker: &mut Worker,
) -> Result<(Option<Part>, Option<&'static str>)> {
    let loaded = worker.loader.load(declared)?;
    let (unvaried, release) = (worker.unvaried(&loaded, false), loaded.release());
    let options = worker.options(&[&loaded]);
    let pods = if args.filter.names_actions() { PodDetail::Nothing } else { PodDetail::Privileges };
    let analysis = ChartAnalysis::with_pods(&release, &options, &[], pods)?;
    let filter = args.filter.among([].into_iter())?;
    let ChartAnalysis { model, pods, unread, .. } = &analysis;
    let has_news = model.facts.permissions.keys().any(|it| filter.admits(it))
        || pods
            .iter()
            .flat_map(|it| &it.workloads)
            .any(|(name, it)| filter.admits_workload(name, it))
        || !(model.undecided.is_empty() && model.open_inputs.is_empty() && unread.is_empty())
        || model.facts.outside_roles().next().is_some();
    let overview =
        Overview { analysis, filter, by: args.by, shows_all: args.all, folded: Default::default() };
    let mut part = has_news
        .then(|| Part::new(format, Some(&entry.id), entry.heading(), &overview))
        .transpose()?;
    if let Some(part) = &mut part {
        part.notes = entry.legend(|path| part.mentions(path));
        if let Some(data) = part.data.as_object_mut() {
            let [when, defaults] = ["fails", "defaultsFail"].map(|key| data.remove(key));
            data.insert(
                "failing".into(),
                json!([{"release": entry.id, "when": when, "defaultsFail": defaults}]),
            );
        }
    }
    Ok((part, unvaried))
}
