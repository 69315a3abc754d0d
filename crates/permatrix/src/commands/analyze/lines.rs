//! Many permissions of one holder in few lines.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use permatrix_objects::Name;
use permatrix_rbac::{Exposure, Permission, RiskLevel, Row, fold, risks, verb_order};
use serde::Serialize;

use crate::output::counted;

/// A list of resources goes on in the next line beyond this many characters.
const WIDTH: usize = 56;

/// Each of the verbs on each of the resources.
#[derive(Serialize)]
pub struct ResourceLine {
    /// In a family, what its variable is on this line.
    pub member: String,
    pub verbs: String,
    pub resources: String,
    pub group: String,
    /// The worst risk, if it is worth a mark.
    pub risk: String,
    #[serde(skip)]
    pub risk_id: Option<&'static str>,
    #[serde(skip)]
    pub permissions: usize,
}

fn worst<'a>(permissions: impl IntoIterator<Item = &'a Permission>) -> Option<Exposure> {
    let exposures = permissions.into_iter().flat_map(risks);
    let marked = exposures.filter(|exposure| exposure.severity() >= RiskLevel::High);
    marked.min_by_key(|exposure| Reverse(exposure.rank()))
}

fn mark(exposure: Option<Exposure>) -> String {
    let level = |it: Exposure| if it.severity() == RiskLevel::Critical { "!!" } else { "!" };
    exposure.map(|it| format!("{} {}", level(it), it.risk.id)).unwrap_or_default()
}

/// Unless `expands`, each built-in role is one line.
pub fn lines(permissions: &[&Permission], expands: bool) -> Vec<ResourceLine> {
    let mut roles = BTreeMap::<&Name, Vec<&Permission>>::new();
    let mut own = Vec::new();
    for &held in permissions {
        match held.builtin_role.as_ref().filter(|_| !expands) {
            Some(role) => roles.entry(role).or_default().push(held),
            None => own.push((held, ())),
        }
    }
    let role = |(name, held): (&Name, Vec<&Permission>)| {
        let (permissions, worst) = (held.len(), worst(held));
        ResourceLine {
            member: String::new(),
            verbs: "built-in role".into(),
            resources: format!("{name} ({})", counted(permissions, "permission")),
            group: String::new(),
            permissions,
            risk: mark(worst),
            risk_id: worst.map(|it| it.risk.id),
        }
    };
    let mut lines: Vec<ResourceLine> = roles.into_iter().map(role).collect();

    let rows: Vec<_> = fold(own).into_iter().map(|(row, ())| row).collect();
    let mut alike = BTreeMap::<_, Vec<_>>::new();
    for row in &rows {
        let worst = worst(&row.permissions().collect::<Vec<_>>());
        let verbs: Vec<_> = row.verbs.iter().map(|verb| verb_order(verb)).collect();
        alike
            .entry((verbs, &row.api_group, mark(worst), worst.map(|it| it.risk.id)))
            .or_default()
            .push(row);
    }
    for ((_, group, risk, risk_id), rows) in alike {
        let first = lines.len();
        for (row, (resources, permissions)) in
            rows.iter().flat_map(|row| entries(row).map(move |it| (row, it)))
        {
            match lines.iter_mut().skip(first).last() {
                Some(line) if line.resources.len() + resources.len() < WIDTH => {
                    line.resources.extend([", ", &resources]);
                    line.permissions += permissions;
                }
                _ => lines.push(ResourceLine {
                    member: String::new(),
                    verbs: row.verbs.join(" "),
                    resources,
                    group: group.as_deref().unwrap_or_default().into(),
                    risk: risk.clone(),
                    risk_id,
                    permissions,
                }),
            }
        }
    }
    lines
}

/// A row's resource with its names, in parts that fit a line. Each comes with its number of permissions.
fn entries(row: &Row) -> impl Iterator<Item = (String, usize)> {
    let resource = row.resource.as_deref().or(row.non_resource_url.as_deref()).unwrap_or_default();
    let longest = row.resource_names.iter().map(|name| name.len()).max().unwrap_or_default();
    let named = row.resource_names.chunks((WIDTH / (longest + 2)).max(1));
    let named = named.map(move |names| (format!("{resource} ({})", names.join(", ")), names.len()));
    let whole = row.resource_names.is_empty().then(|| (resource.to_owned(), 1));
    named.chain(whole).map(|(text, names)| (text, names * row.verbs.len()))
}
