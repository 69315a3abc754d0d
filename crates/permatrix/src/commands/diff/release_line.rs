//! What a change does to one release, in one line.

use std::cmp::Reverse;

use permatrix_analysis::diff::{Change, ChangeKind, Diff, Direction, Evidence, Topic};
use permatrix_explore::Condition;
use permatrix_rbac::{Permission, fold};

use super::Compared;
use super::repository::ReleaseChange;
use super::spans::{Spans, code, plain};
use crate::output::{self, briefly, counted};

/// More gains, and all losses, are counted.
const MAX_NAMED: usize = 3;

/// `keda 2.16.0 to 2.17.0, with your values: gains list secrets cluster-wide`, without the release's id.
pub fn line(compared: &Compared, release: &ReleaseChange, all_values: bool) -> Spans {
    let (chart, values) =
        (&release.entry.chart, if all_values { "under all values" } else { "with your values" });
    let lead = match (&release.old_chart, compared.status) {
        _ if release.entry.is_manifests() => None,
        (_, Some("deleted")) => Some(format!("{chart} is removed:")),
        (None, _) => Some(format!("{chart} is new, {values}:")),
        (Some(old), _) if old.name != chart.name => Some(format!("{old} to {chart}, {values}:")),
        (Some(old), _) if old.version != chart.version => Some(format!(
            "{old} to {}, {values}:",
            chart.version.as_deref().unwrap_or("the latest")
        )),
        (Some(old), _) if old.repository != chart.repository => {
            Some(format!("{chart} from another repository, {values}:"))
        }
        _ if release.has_other_values => Some(format!("{chart}, with your changed values:")),
        _ => Some(format!("{chart} changed, {values}:")),
    };
    let mut clauses = match release.is_unread && !compared.diff.is_decided() {
        true => vec![vec![plain("could not be checked, see below")]],
        false => clauses(&compared.diff),
    };
    if clauses.is_empty() {
        clauses.push(vec![plain("no change in permissions")]);
    }
    let mut spans = Vec::from_iter(lead.map(plain));
    let last = clauses.len() - 1;
    for (index, mut clause) in clauses.into_iter().enumerate() {
        // Each clause ends in plain words.
        clause
            .last_mut()
            .into_iter()
            .for_each(|it| it.text += if index < last { ";" } else { "." });
        spans.extend(clause);
    }
    spans
}

fn clauses(diff: &Diff) -> Vec<Spans> {
    let is_shown = |it: &&Change| {
        !it.is_echo && it.kind != ChangeKind::Renamed && it.evidence != Evidence::Unconfirmed
    };
    let (gained, lost): (Vec<&Change>, Vec<&Change>) =
        diff.changes.iter().filter(is_shown).partition(|it| it.direction == Direction::Gained);
    let mut controls = Vec::from_iter(
        diff.pods
            .privileges
            .iter()
            .filter(|it| it.direction == Direction::Gained)
            .map(|it| it.control),
    );
    controls.sort_unstable();
    controls.dedup();
    let targets =
        std::collections::BTreeSet::from_iter(diff.paths.iter().map(|it| it.target.to_string()));
    let has = |topic| diff.notes.iter().any(|it| it.topic == topic);
    let others = [
        (!controls.is_empty(), format!("a pod gains {}", controls.join(", "))),
        (!targets.is_empty(), format!("opens a path to {}", Vec::from_iter(targets).join(", "))),
        (!lost.is_empty(), format!("loses {}", counted(lost.len(), "permission"))),
        (!diff.renamed.is_empty(), format!("renames {}", counted(diff.renamed.len(), "subject"))),
        (has(Topic::UnreadRemoved), "loses whatever it had".into()),
        (has(Topic::OutsideRole), "binds other roles from outside".into()),
        (has(Topic::Aggregated), "aggregates other roles".into()),
        (has(Topic::OpenInput), "has other open inputs".into()),
        (
            has(Topic::NowFails) || has(Topic::NowInvalid) || has(Topic::RoleRefChanged),
            "may fail to upgrade".into(),
        ),
        (!diff.is_decided(), "is not fully decided, see below".into()),
        (diff.pods.is_undecided() && diff.is_decided(), "is undecided for pods".into()),
    ];
    let others = others.into_iter().filter(|it| it.0).map(|it| vec![plain(it.1)]);
    gains(gained).into_iter().chain(others).collect()
}

/// The riskiest first.
fn gains(gained: Vec<&Change>) -> Vec<Spans> {
    let mut conditions = Vec::from_iter(gained.iter().map(|it| &*it.when));
    conditions.sort_unstable();
    conditions.dedup();
    let mut rows = Vec::new();
    for when in conditions {
        let alike = gained.iter().filter(|it| it.when == when);
        let held =
            Vec::from_iter(alike.map(|it| Permission { builtin_role: None, ..it.shown.clone() }));
        rows.extend(fold(held.iter().map(|it| (it, ()))).into_iter().map(|(row, ())| (row, when)));
    }
    let worst = |row: &permatrix_rbac::Row| {
        row.permissions().flat_map(|it| permatrix_rbac::risks(&it)).map(|it| it.rank()).max()
    };
    rows.sort_by_cached_key(|(row, when)| {
        (row.subject.is_unbound_role(), Reverse(worst(row)), *when != Condition::ALWAYS)
    });
    let (mut phrases, mut rest) = (Vec::new(), 0);
    for (row, when) in rows {
        let scope = match &row.namespace {
            _ if row.subject.is_unbound_role() => "in an unbound role".to_owned(),
            Some(namespace) => format!("in {namespace}"),
            None => "cluster-wide".to_owned(),
        };
        let condition = if when != Condition::ALWAYS {
            format!(" when {}", briefly(when).0)
        } else {
            String::new()
        };
        let phrase =
            (format!("{} {}", row.verbs.join(","), output::resource(&row)), scope + &condition);
        if phrases.len() < MAX_NAMED && !phrases.contains(&phrase) {
            phrases.push(phrase);
        } else if !phrases.contains(&phrase) {
            rest += row.permissions().count();
        }
    }
    let named =
        phrases.into_iter().map(|(what, scope)| vec![plain("gains"), code(what), plain(scope)]);
    named.chain((rest > 0).then(|| vec![plain(format!("gains {rest} more"))])).collect()
}
