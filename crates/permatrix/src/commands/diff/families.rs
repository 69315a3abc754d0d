//! Changes that differ only in a list's member, as one row.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use permatrix_analysis::diff::Change;
use permatrix_explore::Condition;
use permatrix_rbac::{Exposure, Row, fold};

use super::spans::{Spans, code, named, plain, risk_words};
use crate::output::{Relative, assignment, families};

/// One row of a table, in the making.
pub struct ChangeFamily<'a> {
    variable: String,
    pub condition: Condition,
    pub members: Vec<Member<'a>>,
}

pub struct Member<'a> {
    name: String,
    pub row: Row,
    pub changes: Vec<&'a Change>,
}

/// The families, and the changes that are in none.
pub fn split<'a>(changes: &[&'a Change]) -> (Vec<ChangeFamily<'a>>, Vec<&'a Change>) {
    let mut alike = BTreeMap::<_, Vec<&Change>>::new();
    let mut single = Vec::new();
    for &change in changes {
        // These have more to say of each permission than a family has room for.
        match change.narrower.is_empty() && change.changed_defaults().is_none() {
            true => {
                let how = (change.direction, change.evidence, change.exact, &change.reason);
                alike.entry((&change.wording.when, how)).or_default().push(change);
            }
            false => single.push(change),
        }
    }
    let mut rows = Vec::new();
    for ((when, how), changes) in alike {
        let Ok(condition) = Condition::parse(when) else {
            single.extend(changes);
            continue;
        };
        for (row, ()) in fold(changes.iter().map(|change| (&change.shown, ()))) {
            let own: BTreeSet<_> = row.permissions().collect();
            let own: Vec<_> =
                changes.iter().copied().filter(|it| own.contains(&it.shown)).collect();
            let by_default = own.iter().any(|change| change.by_default);
            rows.push((row, own, condition.clone(), (how, by_default)));
        }
    }
    let relatives = rows.iter().map(|(row, _, condition, how)| Relative {
        kin: (how, &row.verbs),
        condition,
        resource: row.resource.as_deref(),
    });
    let found = families(&relatives.collect::<Vec<_>>());
    let mut rows: BTreeMap<usize, _> = rows.into_iter().enumerate().collect();
    let found = found.into_iter().map(|family| {
        let members = family.members.into_iter().filter_map(|(index, name)| {
            rows.remove(&index).map(|(row, changes, ..)| Member { name, row, changes })
        });
        let mut members: Vec<Member> = members.collect();
        members.sort_by_cached_key(|member| member.row.target());
        ChangeFamily { variable: family.variable, condition: family.condition, members }
    });
    let found = found.collect();
    single.extend(rows.into_values().flat_map(|(_, changes, ..)| changes));
    (found, single)
}

impl Member<'_> {
    fn is_own_resource(&self) -> bool {
        self.row.resource.as_deref() == Some(&self.name)
    }

    fn risk(&self) -> Option<Exposure> {
        let risks = self.changes.iter().flat_map(|change| change.new_risks());
        risks.min_by_key(|risk| Reverse(risk.rank()))
    }
}

impl<'a> ChangeFamily<'a> {
    /// A list that `earlier` has is not spelled out again.
    pub fn resources(&self, earlier: &mut Option<Spans>) -> Spans {
        let mut list = Spans::new();
        for member in &self.members {
            list.push(code(member.row.target()));
            list.extend(named(&member.row.resource_names));
            if !member.is_own_resource() {
                list.extend([plain("for"), code(assignment(&self.variable, &member.name))]);
            }
        }
        let each =
            if self.members.iter().all(Member::is_own_resource) { "each resource" } else { "each" };
        let of = match earlier.replace(list.clone()) {
            Some(earlier) if earlier == list => {
                vec![plain(format!("of the same {} as above", self.members.len()))]
            }
            _ => [vec![plain("of")], list].concat(),
        };
        [vec![plain(each), code(&self.variable)], of].concat()
    }

    /// The change with the shortest witness, and what the variable is for it.
    pub fn example(&self) -> Option<(&'a Change, String)> {
        let all =
            self.members.iter().flat_map(|it| it.changes.iter().map(move |change| (*change, it)));
        let (change, member) =
            all.min_by_key(|(change, _)| change.witness.args().concat().len())?;
        Some((change, assignment(&self.variable, &member.name)))
    }

    pub fn worst_risk(&self) -> Option<Exposure> {
        self.members.iter().filter_map(Member::risk).min_by_key(|risk| Reverse(risk.rank()))
    }

    /// Every risk, the worst first, with the resources that carry it.
    pub fn risks(&self) -> Spans {
        let mut risks = BTreeMap::<_, Spans>::new();
        for (member, risk) in self.members.iter().filter_map(|it| Some((it, it.risk()?))) {
            let key = (Reverse(risk.rank()), risk_words(risk));
            risks.entry(key).or_default().push(code(member.row.target()));
        }
        let each = |((_, words), targets): ((_, String), Spans)| {
            [vec![plain(format!("{words}, on"))], targets].concat()
        };
        risks.into_iter().map(each).collect::<Vec<_>>().join(&plain("and"))
    }
}
