//! What each dimension has to do with the permissions.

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
    /// It only changes what things are called.
    Names,
    Other,
}

pub struct Influences {
    deciding: BTreeSet<Dimension>,
    naming: BTreeSet<Dimension>,
}

impl Influences {
    pub fn new(
        ChartAnalysis { model, .. }: &ChartAnalysis,
        usual_names: &UsualNames,
    ) -> Influences {
        // Whether a line binds an outside role, whatever that and its subject are called.
        let mut outside = BTreeMap::<_, Cond>::new();
        for (_, held) in model.facts.outside_roles() {
            *outside.entry(model.locate(held.site)).or_insert(Cond::FALSE) |= held.when;
        }
        let usual = usual_names.permissions.values().map(|grant| grant.when);
        Influences {
            deciding: tested(usual.chain(outside.into_values())),
            naming: tested(model.facts.permissions.values().map(|grant| grant.when)),
        }
    }

    pub fn of(&self, dimension: Dimension) -> Influence {
        match (self.deciding.contains(&dimension), self.naming.contains(&dimension)) {
            (true, _) => Influence::Grants,
            (false, true) => Influence::Names,
            (false, false) => Influence::Other,
        }
    }
}

fn tested(conds: impl Iterator<Item = Cond>) -> BTreeSet<Dimension> {
    conds.collect::<BTreeSet<Cond>>().into_iter().flat_map(Cond::dimensions).collect()
}
