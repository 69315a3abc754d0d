//! Words an unknown field, with what may have been meant.

use super::model::{Field, Leaf, Type};
use super::types::{MODEL, NEWEST_MINOR};
use crate::fault::{FaultKind, dotted};
use crate::place::Place;
use crate::report::Report;
use crate::spelling::closest;

/// How many levels up and down a misplaced field is looked for.
const REACH: usize = 3;

/// The structs around a place, from the inside.
pub struct Owner<'a> {
    pub of: &'a Type,
    pub at: &'a Place<'a, 'a>,
    pub outer: Option<&'a Owner<'a>>,
}

#[cold]
pub fn report_unknown(key: &[u8], at: &Place, owner: &Owner, report: &mut Report) {
    let name = owner.of.short_name();
    let hint = match owner.of.field(key).map(|field| &field.minors) {
        Some(minors) if report.minor < *minors.start() => {
            Some(format!(" before Kubernetes 1.{}", minors.start()))
        }
        Some(minors) => Some(format!(" after Kubernetes 1.{}", minors.end())),
        None => respelt(key, owner).or_else(|| home(key, at, owner)),
    };
    // A version after the known ones may have any field.
    if hint.is_some() || report.minor <= NEWEST_MINOR {
        let clause = format_args!("is no field of {name}{}", hint.unwrap_or_default());
        report.add(FaultKind::UnknownField, at, None, &clause);
    }
}

fn respelt(key: &[u8], owner: &Owner) -> Option<String> {
    let name = closest(key, owner.of.fields.iter().map(|field| field.name.as_bytes()))?;
    Some(format!("; did you mean {}?", String::from_utf8_lossy(name)))
}

/// The nearest struct that has such a field. Of equally near ones, one that the object has.
fn home(key: &[u8], value: &Place, owner: &Owner) -> Option<String> {
    let mut homes = Vec::new();
    let owners = std::iter::successors(Some(owner), |owner| owner.outer);
    for (up, owner) in owners.take(REACH).enumerate() {
        let mut search = Search { key, value, homes: &mut homes };
        search.descend(owner.of, owner.at, &dotted(&owner.at.path()), up, REACH - up);
    }
    let (_, path) = homes.into_iter().min_by_key(|(cost, _)| *cost)?;
    Some(if path.is_empty() {
        "; it belongs at the top".into()
    } else {
        format!("; it belongs in {path}")
    })
}

struct Search<'a> {
    key: &'a [u8],
    value: &'a Place<'a, 'a>,
    homes: &'a mut Vec<(usize, String)>,
}

impl Search<'_> {
    fn descend(&mut self, of: &Type, at: &Place, path: &str, cost: usize, levels: usize) {
        if of.field(self.key).is_some_and(|field| fits(field, self.value)) {
            return self.homes.push((cost, path.to_owned()));
        }
        for field in of.fields.iter().filter(|field| levels > 0 && field.name != "status") {
            let (Leaf::Struct(id), "" | "[]") = (field.shape.leaf, field.shape.layers) else {
                continue;
            };
            let inner = at.field(field.name);
            // Far from what is written, some struct has nearly any field.
            if inner.is_nil() && (cost > 0 || !field.shape.layers.is_empty()) {
                continue;
            }
            let dot = if path.is_empty() { "" } else { "." };
            let path = format!("{path}{dot}{}{}", field.name, field.shape.layers);
            let cost = cost + if inner.is_nil() { 2 } else { 1 };
            let inner = inner.items().next().unwrap_or(inner);
            self.descend(&MODEL.types[id], &inner, &path, cost, levels - 1);
        }
    }
}

fn fits(field: &Field, value: &Place) -> bool {
    let is_list = field.shape.layers.starts_with('[');
    let is_mapping = !field.shape.layers.is_empty() || matches!(field.shape.leaf, Leaf::Struct(_));
    value.is_nil()
        || if is_list {
            value.is_list()
        } else {
            !value.is_list() && is_mapping == value.is_mapping()
        }
}
