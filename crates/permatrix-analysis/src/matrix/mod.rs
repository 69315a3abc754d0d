//! The permissions that are not the same in all of some scenarios.

mod scenario;
mod snapshots;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indexmap::IndexMap;
use permatrix_chart::{Chart, Engine, Release, UserValues};
use permatrix_explore::{Location, Result};
use permatrix_rbac::{Coverage, Permission};
use rayon::prelude::*;
use serde::Serialize;

use crate::permissions::Snapshot;
use crate::unread;
use crate::unread::Unread;
use snapshots::Snapshots;

pub use scenario::{Scenario, ScenarioFlags};

#[derive(Debug, Serialize)]
pub struct Matrix {
    pub scenarios: Vec<ScenarioResult>,
    pub columns: Vec<Column>,
    /// Those that some scenario grants and another does not allow.
    pub permissions: Vec<Difference>,
    /// How many more are allowed in every scenario that renders.
    pub same: usize,
    /// The releases that the chart prints and that are not alike in all scenarios.
    pub unread: Vec<Unread>,
}

/// Has a column if it renders, and an error if not.
#[derive(Debug, Serialize)]
pub struct ScenarioResult {
    pub name: String,
    pub args: Vec<String>,
    pub column: Option<usize>,
    pub error: Option<String>,
    pub warnings: Vec<String>,
}

/// Scenarios that allow the same.
#[derive(Debug, Serialize)]
pub struct Column {
    pub scenarios: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Difference {
    #[serde(flatten)]
    pub permission: Permission,
    /// The lines that grant it in any scenario.
    pub sources: BTreeSet<Location>,
    /// For each column, whether anything there covers it.
    pub allowed: Vec<bool>,
}

impl Matrix {
    /// Renders the scenarios on the current rayon pool, and compares them. Their values take the place of
    /// the release's.
    pub fn new(release: &Release<'_>, scenarios: Vec<Scenario>) -> Result<Matrix> {
        let chart = scenario::chart_of(release)?;
        let engine = Engine::new(chart, release.settings.helm);
        let snapshots = Snapshots::new(&engine);
        let render =
            |scenario: &Scenario| snapshots.of(&release.with_values(scenario.values.clone()?));
        let outcomes: Vec<Result<_>> = scenarios.par_iter().map(render).collect();
        let rendering = scenarios.iter().zip(&outcomes).filter(|(_, outcome)| outcome.is_ok());
        let values = Vec::from_iter(rendering.flat_map(|(scenario, _)| &scenario.values));
        let unread = differing_releases(chart, &values, release);
        let address = |snapshot: &Arc<Snapshot>| Arc::as_ptr(snapshot).addr();
        let distinct: BTreeMap<usize, &Snapshot> =
            outcomes.iter().flatten().map(|(it, _)| (address(it), &**it)).collect();

        let mut granted = BTreeMap::<&Permission, BTreeSet<&Location>>::new();
        for (permission, sources) in distinct.values().flat_map(|one| &one.permissions) {
            granted.entry(permission).or_default().extend(sources);
        }
        let allowed_by = |snapshot: &Snapshot| -> Vec<bool> {
            let coverage: Coverage = snapshot.permissions.keys().collect();
            granted.keys().map(|wanted| coverage.covering(wanted).next().is_some()).collect()
        };
        let patterns: BTreeMap<usize, Vec<bool>> = distinct
            .par_iter()
            .map(|(address, snapshot)| (*address, allowed_by(snapshot)))
            .collect();

        let mut columns = IndexMap::<&[bool], Column>::new();
        let mut results = Vec::new();
        for (Scenario { name, args, .. }, outcome) in scenarios.into_iter().zip(&outcomes) {
            let column = outcome.as_ref().ok().map(|(snapshot, _)| {
                let entry = columns.entry(&patterns[&address(snapshot)]);
                let index = entry.index();
                entry.or_insert(Column { scenarios: Vec::new() }).scenarios.push(name.clone());
                index
            });
            let error = outcome.as_ref().err().map(ToString::to_string);
            let warnings = outcome.iter().flat_map(|(it, own)| own.iter().chain(&it.warnings));
            let warnings = warnings.cloned().collect();
            results.push(ScenarioResult { name, args, column, error, warnings });
        }

        let differing = granted.iter().enumerate().filter_map(|(row, (&permission, sources))| {
            let allowed: Vec<bool> = columns.keys().map(|pattern| pattern[row]).collect();
            allowed.contains(&false).then(|| Difference {
                permission: permission.clone(),
                sources: sources.iter().map(|&source| source.clone()).collect(),
                allowed,
            })
        });
        let permissions: Vec<Difference> = differing.collect();
        let same = granted.len() - permissions.len();
        let columns = columns.into_values().collect();
        Ok(Matrix { scenarios: results, columns, permissions, same, unread })
    }

    /// The scenarios that do not render, with the reasons.
    pub fn failures(&self) -> impl Iterator<Item = (&ScenarioResult, &str)> {
        self.scenarios.iter().filter_map(|scenario| Some((scenario, scenario.error.as_deref()?)))
    }
}

fn differing_releases(chart: &Chart, values: &[&UserValues], release: &Release<'_>) -> Vec<Unread> {
    if !unread::may_print_releases(chart, values.iter().copied()) {
        return Vec::new();
    }
    let each: Vec<_> = values
        .par_iter()
        .map(|it| unread::of_chart(chart, &release.with_values((*it).clone())))
        .collect();
    let differing = each.iter().flatten().filter(|it| !each.iter().all(|own| own.contains(it)));
    BTreeMap::from_iter(differing.map(|it| (&it.location, it.clone()))).into_values().collect()
}
