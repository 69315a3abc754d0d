//! What each dimension has to do with the permissions, the pods and the paths.

use std::collections::{BTreeMap, BTreeSet};

use permatrix_cond::{Cond, Dimension};
use serde::Serialize;

use super::ChartAnalysis;
use crate::permissions::UsualNames;

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Influence {
    /// It decides whether something is granted.
    Grants,
    /// It decides which workloads run, or what their pods may do.
    Pods,
    /// It only opens or closes an escalation path.
    Paths,
    /// It only changes what things are called.
    Names,
    Other,
}

pub struct Influences {
    /// The first that has a dimension counts.
    ranked: Vec<(Influence, BTreeSet<Dimension>)>,
}

impl Influences {
    pub fn new(
        ChartAnalysis { model, pods, .. }: &ChartAnalysis,
        usual_names: &UsualNames,
        paths: &[Cond],
    ) -> Influences {
        // Whether a line binds an outside role, whatever that and its subject are called.
        let mut outside = BTreeMap::<_, Cond>::new();
        for (_, held) in model.facts.outside_roles() {
            *outside.entry(model.locate(held.site)).or_insert(Cond::FALSE) |= held.when;
        }
        let usual = usual_names.permissions.values().map(|grant| grant.when);
        let workloads = || pods.iter().flat_map(|it| it.workloads.values());
        let controls = || workloads().flat_map(|it| it.breaches.values());
        let broken = controls().map(|details| Cond::any(details.values().map(|it| it.when)));
        let details = controls().flat_map(|details| details.values());
        let borrowed = workloads().flat_map(|it| &it.borrowed).map(|it| &it.grounds);
        let accounts = workloads().flat_map(|it| it.accounts.values());
        // A name has a part in the conditions of details and paths too, so it comes before those.
        let ranked = vec![
            (Influence::Grants, tested(usual.chain(outside.into_values()))),
            (Influence::Pods, tested(broken.chain(workloads().map(|it| it.runs.when)))),
            (Influence::Names, tested(model.facts.permissions.values().map(|grant| grant.when))),
            (Influence::Pods, tested(details.chain(borrowed).map(|it| it.when))),
            (Influence::Paths, tested(paths.iter().copied())),
            (Influence::Names, tested(accounts.map(|it| it.when))),
        ];
        Influences { ranked }
    }

    pub fn of(&self, dimension: Dimension) -> Influence {
        let first = self.ranked.iter().find(|(_, dimensions)| dimensions.contains(&dimension));
        first.map_or(Influence::Other, |(influence, _)| *influence)
    }
}

fn tested(conds: impl Iterator<Item = Cond>) -> BTreeSet<Dimension> {
    conds.collect::<BTreeSet<Cond>>().into_iter().flat_map(Cond::dimensions).collect()
}
