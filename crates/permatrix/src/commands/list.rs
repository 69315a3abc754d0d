use std::collections::BTreeSet;

use permatrix_analysis::analyze::WordedCondition;
use permatrix_analysis::list::{ConditionalList, list, list_with_conditions};
use permatrix_analysis::permissions::Snapshot;
use permatrix_explore::{Condition, Location};
use permatrix_fetch::gitops::Repository;
use permatrix_rbac::{Permission, fold};
use serde::Serialize;
use serde_json::json;

use super::Outcome;
use super::filter::FilterArgs;
use crate::args::SourceArgs;
use crate::error::Result;
use crate::output;
use crate::output::{Format, Report, Section, Terminal, Tone, counted};
use crate::repository::{
    Part, ReleaseEntry, RepositoryArgs, RepositoryReport, Selection, for_each,
};

/// List the permissions of one configuration, and the lines that grant them
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  permatrix list ./chart -f production.yaml
  permatrix list ./gitops-repository --verb get,list --resource secrets
  kubectl get clusterroles,clusterrolebindings -o yaml | permatrix list - --format json")]
pub struct Args {
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    repository: RepositoryArgs,
}

pub fn run(mut args: Args) -> Result<Outcome> {
    if let Some((repository, selection)) =
        args.repository.open(&args.source, &Default::default())?
    {
        return of_repository(&args, &repository, &selection);
    }
    args.source.preset(&mut Default::default())?;
    let source = args.source.load()?;
    let Snapshot { permissions, warnings } = list(&args.source.release_of(&source)?)?;
    warnings.iter().for_each(output::warning);
    let filter = args.filter.among(permissions.keys())?;
    let admitted = permissions.into_iter().filter(|it| filter.admits(&it.0));
    let permissions = admitted
        .map(|(permission, sources)| ListEntry { permission, sources, condition: None })
        .collect();
    args.format.print(&Listing { permissions, warnings })?;
    Ok(Outcome::Passed)
}

fn of_repository(args: &Args, repository: &Repository, selection: &Selection) -> Result<Outcome> {
    let releases = selection.share(repository.releases.iter().filter(|it| selection.admits(it)));
    let lists = for_each(
        &releases,
        selection,
        |it| Some(it),
        |release, worker| -> Result<_> {
            let loaded = worker.loader.load(release)?;
            let mut list = list_with_conditions(&loaded.release(), &worker.options(&[&loaded]))?;
            if let Some(options) = worker.options_before_patches(&[&loaded]) {
                list.add_conditional(list_with_conditions(&loaded.unrendered(), &options)?);
            }
            Ok((worker.unvaried(&loaded, true), list))
        },
    )?;
    let filter = args
        .filter
        .among(lists.iter().flatten().flat_map(|it| &it.1.permissions).map(|it| &it.0))?;
    let mut report =
        RepositoryReport::new(repository, selection, json!({"permissions": [], "warnings": []}));
    let mut count = 0;
    for (release, list) in releases.iter().zip(lists) {
        let entry = ReleaseEntry::new(release, repository);
        let listed = list.inspect_err(|error| report.missed.push(entry.missed(error)));
        let Ok((unvaried, ConditionalList { permissions, warnings })) = listed else { continue };
        let admitted = permissions.into_iter().filter(|it| filter.admits(&it.0));
        let permissions = Vec::from_iter(admitted.map(|(permission, sources, it)| ListEntry {
            permission,
            sources,
            condition: Some(it),
        }));
        count += permissions.len();
        if !permissions.is_empty() || !warnings.is_empty() {
            let listing = Listing { permissions, warnings };
            let mut part = Part::new(args.format, Some(&entry.id), entry.heading(), &listing)?;
            part.notes = entry.legend(|path| {
                listing.permissions.iter().any(|it| it.when().is_some_and(|it| it.contains(path)))
            });
            part.notes.extend(
                listing
                    .warnings
                    .iter()
                    .filter(|_| args.format == Format::Table)
                    .map(|it| format!("Warning: {it}")),
            );
            report.parts.push(part);
        }
        report.missed.extend(unvaried.map(|it| entry.missed(it)));
        report.survey.releases.push(entry);
    }
    report.summary = format!("{} in all.", counted(count, "permission"));
    args.format.print(&report)?;
    Ok(Outcome::Passed)
}

#[derive(Serialize)]
struct Listing {
    permissions: Vec<ListEntry>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct ListEntry {
    #[serde(flatten)]
    permission: Permission,
    sources: Vec<Location>,
    /// Only for a release of a repository, which does not settle everything.
    #[serde(flatten)]
    condition: Option<WordedCondition>,
}

impl ListEntry {
    fn when(&self) -> Option<&str> {
        self.condition.as_ref().map(|it| &*it.when_text).filter(|it| *it != Condition::ALWAYS)
    }
}

impl Listing {
    /// Each row with the lines that grant it. What always holds comes first.
    fn sections(&self) -> Vec<Section<Vec<String>>> {
        let with = |when: Option<&str>| {
            let entries = self.permissions.iter().filter(|it| it.when() == when);
            let rows = fold(entries.map(|it| (&it.permission, &it.sources))).into_iter();
            let mut sections = output::sections(
                rows.map(|(row, at)| (row, at.iter().map(Location::to_string).collect())),
            );
            sections
                .iter_mut()
                .for_each(|it| it.heading.extend(when.map(|it| format!(", when {it}"))));
            sections
        };
        BTreeSet::from_iter(self.permissions.iter().map(ListEntry::when))
            .into_iter()
            .flat_map(with)
            .collect()
    }

    fn summary(&self) -> String {
        format!("{}.", counted(self.permissions.len(), "permission"))
    }
}

impl Report for Listing {
    fn data(&self) -> impl Serialize {
        self
    }

    fn terminal(&self, terminal: &mut Terminal) {
        for section in self.sections() {
            terminal.line(Tone::Strong.on(&section.heading));
            let rows = section.lines.iter().map(|line| {
                let sources = Tone::Faint.on(line.detail.join(" "));
                vec![Tone::Plain.on(&line.resource), Tone::Plain.on(&line.verbs), sources]
            });
            terminal.table(&["resource", "verbs", "source"], rows);
            terminal.gap();
        }
        terminal.line(Tone::Plain.on(self.summary()));
    }

    fn markdown(&self) -> Result<String> {
        let (sections, summary) = (self.sections(), self.summary());
        let context = json!({"sections": sections, "summary": summary, "warnings": self.warnings});
        output::markdown(include_str!("../../templates/list.md.jinja"), context)
    }
}
