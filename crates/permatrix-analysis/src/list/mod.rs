//! The permissions that a release has with just the values given.

use permatrix_chart::Release;
use permatrix_explore::{Location, Options, Renderer, Result};
use permatrix_rbac::Permission;

use crate::analyze::{AnalysisError, ChartAnalysis, WordedCondition};
use crate::permissions::{Snapshot, explained};
use crate::unread::unread;

/// What is not read is among the warnings.
pub fn list(release: &Release<'_>) -> Result<Snapshot> {
    let mut snapshot = Snapshot::of(&Renderer::new(release))?;
    snapshot.warnings.extend(unread(release).iter().map(|it| format!("{}: {it}", it.location)));
    Ok(snapshot)
}

/// The permissions of a release whose cluster, or some of whose values, are not known.
pub struct ConditionalList {
    /// Each with the rules that grant it, in order.
    pub permissions: Vec<(Permission, Vec<Location>, WordedCondition)>,
    /// Where there may be more.
    pub warnings: Vec<String>,
}

pub fn list_with_conditions(
    release: &Release<'_>,
    options: &Options,
) -> Result<ConditionalList, AnalysisError> {
    let analysis = ChartAnalysis::new(release, options, &[])?;
    let (names, mut worded) =
        (analysis.usual_names_without_collisions(), std::collections::BTreeMap::new());
    let mut permissions = Vec::new();
    for (held, grant) in &names.permissions {
        let word = || {
            (!analysis.space.is_never(grant.when, names.care))
                .then(|| analysis.verdict(grant.when, names.care))
        };
        let Some(condition) = worded.entry(grant.when).or_insert_with(word).clone() else {
            continue;
        };
        let mut lines =
            Vec::from_iter(grant.ways.iter().map(|way| analysis.model.locate(way.site)));
        lines.sort();
        lines.dedup();
        permissions.push((explained(&analysis.space.labels(grant.when), held), lines, condition));
    }
    let caveats = analysis.caveats();
    let open = caveats
        .open_inputs
        .iter()
        .map(|it| format!("{}: {} can grant whatever is put in it", it.location, it.path));
    let undecided =
        caveats.undecided.iter().map(|it| format!("{}: undecided: {}", it.location, it.reason));
    let unread = caveats.unread.iter().map(|it| format!("{}: {it}", it.location));
    let outside = analysis.outside_roles().into_iter();
    let outside = outside.map(|it| {
        format!("{}: {} is not defined here, so its rules are not shown", it.location, it.role)
    });
    Ok(ConditionalList {
        permissions,
        warnings: open.chain(undecided).chain(unread).chain(outside).collect(),
    })
}

impl ConditionalList {
    /// Adds what another list of the same release has only under other values, or in other clusters.
    pub fn add_conditional(&mut self, other: ConditionalList) {
        self.permissions.extend(other.permissions.into_iter().filter(|it| !it.2.by_default));
        self.warnings.extend(Vec::from_iter(
            other.warnings.into_iter().filter(|it| !self.warnings.contains(it)),
        ));
    }
}
