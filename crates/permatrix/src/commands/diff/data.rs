//! The report as JSON or YAML.

use permatrix_analysis::diff::PrivilegeChange;
use permatrix_analysis::diff::{Change, ChangeKind, Direction, Evidence, Note, Renamed};
use permatrix_analysis::paths::Path;
use permatrix_analysis::unread::Unread;
use permatrix_explore::Location;
use permatrix_objects::Name;
use permatrix_rbac::{Permission, RiskLevel, risks};
use serde::Serialize;

use super::item::ItemKind;
use super::repository::ReleaseChange;
use super::{Compared, Comparison, ManifestDiff, release_line};
use crate::repository::{Missed, Survey};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DiffData<'a> {
    /// Whether `changes` is known to be complete.
    decided: bool,
    /// With `--base`, those that were compared.
    charts: Vec<ListedChart<'a>>,
    changes: Vec<OfChart<'a, ChangeEntry<'a>>>,
    /// Granted under values with which the old side does not render.
    newly_reachable: Vec<OfChart<'a, ChangeEntry<'a>>>,
    unconfirmed: Vec<OfChart<'a, ChangeEntry<'a>>>,
    renamed: Vec<OfChart<'a, &'a Renamed>>,
    notes: Vec<OfChart<'a, &'a Note>>,
    /// Undecided on both sides, where the change cannot reach.
    unreached: Vec<OfChart<'a, &'a Note>>,
    /// Not read, and the same on both sides.
    unread: Vec<UnreadEntry<'a>>,
    manifests: Vec<OfChart<'a, &'a ManifestDiff>>,
    privileges: Vec<OfChart<'a, &'a PrivilegeChange>>,
    pod_notes: Vec<OfChart<'a, &'a Note>>,
    /// Those that the change opens.
    paths: Vec<OfChart<'a, &'a Path>>,
    warnings: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    policy_changes: &'a [String],
    #[serde(flatten)]
    survey: Option<Survey<ListedRelease<'a>>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum UnreadEntry<'a> {
    InChart(OfChart<'a, &'a Unread>),
    InRepository(&'a Missed),
}

#[derive(Serialize)]
struct ListedRelease<'a> {
    #[serde(flatten)]
    release: &'a ReleaseChange,
    status: &'static str,
    summary: String,
}

#[derive(Serialize)]
struct ListedChart<'a> {
    path: &'a str,
    status: &'static str,
}

#[derive(Serialize)]
struct OfChart<'a, T> {
    #[serde(skip_serializing_if = "Option::is_none")]
    chart: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    release: Option<&'a str>,
    #[serde(flatten)]
    item: T,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ChangeEntry<'a> {
    #[serde(flatten)]
    permission: &'a Permission,
    sources: &'a [Location],
    direction: Direction,
    kind: ChangeKind,
    when_text: &'a str,
    exact: bool,
    by_default: bool,
    witness: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    old_witness: Option<Vec<String>>,
    lookups: &'a [String],
    holder_when_text: &'a Option<String>,
    before: Option<&'a str>,
    after: Option<&'a str>,
    wildcard_verbs: &'a Option<Vec<Name>>,
    reason: &'a Option<String>,
    risks: Vec<ChangeRisk>,
}

#[derive(Serialize)]
struct ChangeRisk {
    id: &'static str,
    severity: RiskLevel,
}

impl<'a> DiffData<'a> {
    pub fn new(comparison: &'a Comparison) -> DiffData<'a> {
        let charts = &comparison.charts;
        let changes = |wanted: &[Evidence]| {
            gather(charts, |chart| {
                let changes = chart.diff.changes.iter();
                changes.filter(|change| wanted.contains(&change.evidence)).map(ChangeEntry::new)
            })
        };
        let targets =
            charts.iter().filter(|it| matches!(it.part, ItemKind::Target | ItemKind::Rest));
        let listed = targets.filter_map(|it| {
            Some(ListedChart { path: it.chart.as_deref()?, status: it.status.unwrap_or("kept") })
        });
        let survey = comparison.review.as_ref().map(|review| {
            let listed = charts.iter().filter_map(|it| {
                let release = it.release.as_ref()?;
                let words = Vec::from_iter(
                    release_line::line(it, release, review.all_values)
                        .into_iter()
                        .map(|it| it.text),
                );
                Some(ListedRelease {
                    release,
                    status: it.status.unwrap_or("kept"),
                    summary: words.join(" "),
                })
            });
            review.survey.with_releases(listed.collect())
        });
        let in_charts =
            gather(charts, |chart| chart.diff.unread.iter()).into_iter().map(UnreadEntry::InChart);
        let in_repository =
            comparison.review.iter().flat_map(|it| &it.still_unread).map(UnreadEntry::InRepository);
        DiffData {
            survey,
            policy_changes: &comparison.policy_changes,
            decided: charts.iter().all(|chart| chart.diff.is_decided()),
            charts: listed.collect(),
            changes: changes(&[Evidence::Replayed, Evidence::NeedsLookup]),
            newly_reachable: changes(&[Evidence::OldSideFails]),
            unconfirmed: changes(&[Evidence::Unconfirmed]),
            renamed: gather(charts, |chart| chart.diff.renamed.iter()),
            notes: gather(charts, |chart| chart.diff.notes.iter()),
            unreached: gather(charts, |chart| chart.diff.unreached.iter()),
            unread: in_charts.chain(in_repository).collect(),
            manifests: gather(charts, |chart| chart.manifests.iter()),
            privileges: gather(charts, |chart| chart.diff.pods.privileges.iter()),
            pod_notes: gather(charts, |chart| chart.diff.pods.notes.iter()),
            paths: gather(charts, |chart| chart.diff.paths.iter()),
            warnings: &comparison.warnings,
        }
    }
}

fn gather<'a, I: Iterator>(
    charts: &'a [Compared],
    items: impl Fn(&'a Compared) -> I,
) -> Vec<OfChart<'a, I::Item>> {
    let of_chart = |it: &'a Compared| {
        let (chart, release) = (it.chart.as_deref(), it.release.as_ref().map(|it| &*it.entry.id));
        items(it).map(move |item| OfChart { chart, release, item })
    };
    charts.iter().flat_map(of_chart).collect()
}

impl<'a> ChangeEntry<'a> {
    fn new(change: &'a Change) -> ChangeEntry<'a> {
        let side = |index: usize| change.before_and_after.as_ref().map(|both| both[index].as_str());
        let risks = risks(&change.permission).into_iter();
        ChangeEntry {
            permission: &change.permission,
            sources: &change.sources,
            direction: change.direction,
            kind: change.kind,
            when_text: &change.when,
            exact: change.exact,
            by_default: change.by_default,
            witness: change.witness.args(),
            old_witness: change.old_witness.as_ref().map(|it| it.args()),
            lookups: &change.witness.lookups,
            holder_when_text: &change.holder_when,
            before: side(0),
            after: side(1),
            wildcard_verbs: &change.wildcard_verbs,
            reason: &change.reason,
            risks: risks.map(|it| ChangeRisk { id: it.risk.id, severity: it.severity() }).collect(),
        }
    }
}
