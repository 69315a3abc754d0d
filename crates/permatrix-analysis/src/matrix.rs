//! The permissions that are not the same in all of some scenarios.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use permatrix_chart::Settings;
use permatrix_rbac::{Coverage, Permission};
use rayon::prelude::*;
use serde::Serialize;

use crate::{Location, Renderer, Result, Scenario, Snapshot};

#[derive(Debug, Serialize)]
pub struct Matrix {
    pub scenarios: Vec<ScenarioResult>,
    pub columns: Vec<Column>,
    /// Those that some scenario grants and another does not allow.
    pub permissions: Vec<Difference>,
    /// How many more are allowed in every scenario that renders.
    pub same: usize,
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
    /// Renders the scenarios on the current rayon pool, and compares them.
    pub fn new(renderer: &Renderer, scenarios: Vec<Scenario>, settings: &Settings) -> Matrix {
        let render = |scenario: &Scenario| match &scenario.values {
            Ok(values) => renderer.snapshot(values, settings),
            Err(error) => Err(error.clone()),
        };
        let snapshots: Vec<Result<Snapshot>> = scenarios.par_iter().map(render).collect();
        let mut granted = BTreeMap::<&Permission, BTreeSet<&Location>>::new();
        for (permission, sources) in snapshots.iter().flatten().flat_map(|one| &one.permissions) {
            granted.entry(permission).or_default().extend(sources);
        }
        let allowed_by = |snapshot: &Snapshot| -> Vec<bool> {
            let coverage: Coverage = snapshot.permissions.keys().collect();
            granted.keys().map(|wanted| coverage.covering(wanted).next().is_some()).collect()
        };
        let patterns: Vec<_> =
            snapshots.par_iter().map(|snapshot| snapshot.as_ref().ok().map(allowed_by)).collect();

        let mut columns = IndexMap::<Vec<bool>, Column>::new();
        let mut results = Vec::new();
        for ((scenario, snapshot), pattern) in scenarios.into_iter().zip(&snapshots).zip(patterns) {
            let column = pattern.map(|pattern| {
                let entry = columns.entry(pattern);
                let index = entry.index();
                entry
                    .or_insert(Column { scenarios: Vec::new() })
                    .scenarios
                    .push(scenario.name.clone());
                index
            });
            results.push(ScenarioResult {
                name: scenario.name,
                args: scenario.args,
                column,
                error: snapshot.as_ref().err().map(ToString::to_string),
                warnings: snapshot.iter().flat_map(|one| one.warnings.clone()).collect(),
            });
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
        Matrix { scenarios: results, columns: columns.into_values().collect(), permissions, same }
    }

    /// The scenarios that do not render, with the reasons.
    pub fn failures(&self) -> impl Iterator<Item = (&ScenarioResult, &str)> {
        self.scenarios.iter().filter_map(|scenario| Some((scenario, scenario.error.as_deref()?)))
    }
}
