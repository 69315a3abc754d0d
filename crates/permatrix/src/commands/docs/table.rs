//! Each rule with its condition and its author's reason. No line numbers: they would make it stale.

use std::collections::BTreeMap;

use permatrix_analysis::analyze::{ChartAnalysis, RuleShare};
use permatrix_cond::{Cond, Configuration};
use permatrix_explore::{Condition, Phrase, Space};
use permatrix_rbac::fold;
use serde::Serialize;
use serde_json::json;

use crate::error::Result;
use crate::output;
use crate::output::{Brief, Relative};

#[derive(Serialize)]
struct ReadmeTable {
    heading: String,
    /// What all its rows need.
    when: Option<When>,
    rows: Vec<ReadmeRow>,
}

#[derive(Serialize)]
struct ReadmeRow {
    resources: Vec<ReadmeResource>,
    verbs: String,
    when: Option<When>,
    reason: String,
    /// If it stands for a family: which one, and its variable.
    family: Option<(usize, String)>,
}

#[derive(Serialize)]
struct ReadmeResource {
    name: String,
    /// What the family's variable is, unless it is the resource itself.
    assignment: Option<String>,
}

#[derive(PartialEq, Serialize)]
struct When {
    text: String,
    by_default: bool,
    is_exact: bool,
    is_abridged: bool,
}

pub fn markdown(analysis: &ChartAnalysis) -> Result<String> {
    let (ChartAnalysis { space, model, .. }, usual_names) =
        (analysis, analysis.usual_names_without_collisions());
    let entries = fold(analysis.shares(&usual_names))
        .into_iter()
        .map(|(row, share)| ReadmeEntry { row, share });
    let mut entries: Vec<ReadmeEntry> = entries.collect();
    let holders =
        entries.chunk_by_mut(|one, other| output::heading(&one.row) == output::heading(&other.row));
    let tables: Vec<ReadmeTable> =
        holders.filter_map(|it| table(it, space, usual_names.care)).collect();
    let conditions =
        tables.iter().flat_map(|it| it.rows.iter().map(|row| &row.when).chain([&it.when]));
    let is_abridged = conditions.flatten().any(|when| when.is_abridged);
    let colliding = usual_names.colliding_values(space, &|_| true);
    let open: Vec<String> = model.open_inputs.iter().map(|input| input.path.to_string()).collect();
    let undecided = model.undecided.iter().map(|one| (model.locate(one.site).file, &one.reason));
    let context = json!({
        "tables": tables,
        "open": open,
        "undecided": undecided.collect::<Vec<_>>(),
        "is_abridged": is_abridged,
        "colliding": colliding,
    });
    output::markdown(include_str!("../../../templates/docs.md.jinja"), context)
}

/// A row of the table, before those that are alike are joined.
struct ReadmeEntry {
    row: permatrix_rbac::Row,
    share: RuleShare,
}

fn table(entries: &mut [ReadmeEntry], space: &Space, care: Cond) -> Option<ReadmeTable> {
    entries.sort_by(|one, other| one.share.location.cmp(&other.share.location));
    let conds = || entries.iter().map(|entry| entry.share.when);
    let any = Cond::any(conds()).possibly();
    let shared = if conds().any(|cond| (any & care).implies(cond)) { any } else { Cond::TRUE };
    let phrases: Vec<Phrase> = conds().map(|cond| space.phrase(cond, care & shared)).collect();
    let relatives =
        entries.iter().zip(&phrases).map(|(ReadmeEntry { row, share }, phrase)| Relative {
            kin: (&row.verbs, &share.reason, When::marks(share.when, phrase)),
            condition: phrase.condition(),
            resource: row.resource.as_deref(),
        });
    let families = output::families(&relatives.collect::<Vec<_>>());
    let mut members = BTreeMap::new();
    for (number, family) in families.iter().enumerate() {
        members.extend(family.members.iter().map(|(index, name)| (*index, (number, family, name))));
    }

    let mut rows: Vec<ReadmeRow> = Vec::new();
    for (index, (ReadmeEntry { row, share }, phrase)) in entries.iter().zip(&phrases).enumerate() {
        let member = members.get(&index);
        let condition = member.map_or(phrase.condition(), |(_, family, _)| &family.condition);
        let (verbs, when) = (row.verbs.join(" "), When::new(share.when, phrase, condition));
        let is_own = |name: &str| row.resource.as_deref() == Some(name);
        let assignment =
            member.filter(|it| !is_own(it.2)).map(|it| output::assignment(&it.1.variable, it.2));
        let resource = ReadmeResource { name: output::resource(row), assignment };
        let family = member.map(|(number, family, _)| (*number, family.variable.clone()));
        let earlier = match family {
            Some(_) => rows.iter_mut().find(|it| it.family == family),
            None => rows.last_mut().filter(|it| {
                it.family.is_none()
                    && it.verbs == verbs
                    && it.when == when
                    && it.reason == share.reason
            }),
        };
        match earlier {
            Some(earlier) => earlier.resources.push(resource),
            None => {
                let reason = share.reason.clone();
                rows.push(ReadmeRow { resources: vec![resource], verbs, when, reason, family });
            }
        }
    }
    let phrase = space.phrase(shared, care);
    let when = When::new(shared, &phrase, phrase.condition());
    Some(ReadmeTable { heading: output::heading(&entries.first()?.row), when, rows })
}

impl When {
    /// Whether it holds by default, and whether it is exact.
    fn marks(cond: Cond, phrase: &Phrase) -> (bool, bool) {
        (
            cond.possibly().holds(&Configuration::new()),
            cond.unknowns().is_empty() && phrase.is_exact(),
        )
    }

    /// `None` if it always holds.
    fn new(cond: Cond, phrase: &Phrase, shown: &Condition) -> Option<When> {
        let (by_default, is_exact) = When::marks(cond, phrase);
        let Brief { condition, is_abridged } = Brief::new(shown);
        let text = condition.to_string();
        (!phrase.is_always() || !is_exact).then_some(When {
            text,
            by_default,
            is_exact,
            is_abridged,
        })
    }
}
