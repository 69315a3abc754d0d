//! Changes folded into rows.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use permatrix_analysis::diff::{Change, Direction, Evidence, Kind};
use permatrix_rbac::{Exposure, Name, Permission, Row, fold};
use serde::Serialize;

use super::Compared;
use super::gate::new_risks;
use super::page::{Text, code, place, plain};
use crate::output::{self, counted, shell_line};

/// The most narrower permissions, and the most lines, that one cell names.
const MAX_LISTED: usize = 4;
const MAX_REASON_CHARS: usize = 400;
/// More rows than this through one built-in role are summed up.
const MAX_BUILTIN_ROWS: usize = 8;

#[derive(Clone, Serialize)]
pub struct Table {
    /// Who holds the permissions, and where.
    pub heading: String,
    /// What all rows take for granted.
    pub when: Option<String>,
    pub header: Vec<&'static str>,
    pub rows: Vec<Vec<Text>>,
}

/// The cells after the resource and the verbs, each with its column's title.
type Details = Vec<(&'static str, Text)>;

/// The changes are of one kind, or else all unconfirmed.
pub fn by_holder(chart: &Compared, changes: &[&Change]) -> Vec<Table> {
    let mut holders = BTreeMap::<_, Vec<&Change>>::new();
    for change in changes {
        let Permission { subject, namespace, builtin_role, .. } = &change.shown;
        holders
            .entry((subject, namespace, builtin_role, &change.holder_when))
            .or_default()
            .push(change);
    }
    let tables = holders.into_iter().map(|((subject, namespace, builtin_role, when), changes)| {
        let mut table = table(chart, output::holder(subject, namespace), &changes);
        table.when.clone_from(when);
        if let Some(role) = builtin_role {
            table.heading += &format!(", through the built-in role {role}");
            if table.rows.len() > MAX_BUILTIN_ROWS {
                let more = counted(table.rows.len() - MAX_BUILTIN_ROWS, "more row");
                table.rows.truncate(MAX_BUILTIN_ROWS);
                table.heading += &format!(" ({more} in the JSON report)");
            }
        }
        table
    });
    tables.collect()
}

fn table(chart: &Compared, heading: String, changes: &[&Change]) -> Table {
    // Resources share a row where all else is the same. The worst risks come first.
    let mut rows = BTreeMap::<_, Vec<String>>::new();
    let mut twins = BTreeMap::<_, Vec<&Change>>::new();
    for change in changes {
        // One condition that is replaced by another gains here and loses there, which is one row.
        let apart = change.before_and_after.is_none() || change.evidence == Evidence::Unconfirmed;
        let key = (&change.shown, &change.before_and_after, apart.then_some(change.direction));
        twins.entry(key).or_default().push(change);
    }
    let keyed = twins.into_values().flat_map(|mut alike| {
        let goes_both_ways = matches!(&alike[..], [one, other] if one.direction != other.direction);
        let worst_risk = |change: &Change| new_risks(change).first().copied();
        let shared_risk = alike.iter().filter(|_| goes_both_ways).find_map(|it| worst_risk(it));
        if goes_both_ways {
            alike.sort_by_key(|it| (!it.by_default, worst_risk(it).is_none(), it.direction));
            alike.truncate(1);
        }
        alike.into_iter().map(move |change| {
            let risk = shared_risk.or_else(|| worst_risk(change));
            let details = details(chart, change, goes_both_ways, risk);
            (&change.shown, (Reverse(risk.map(Exposure::rank)), details))
        })
    });
    for (row, (worst, details)) in fold(keyed) {
        let first_line = details
            .iter()
            .find(|(title, _)| title.starts_with("Rule") || title.starts_with("Old rule"));
        let order = first_line
            .and_then(|(_, text)| text.first())
            .map(|span| (span.text.len(), span.text.clone()));
        let key = (worst, order, row.resource_names.clone(), row.verbs.clone(), details);
        rows.entry(key).or_default().push(row.target());
    }
    let rows = rows.into_iter().map(|((_, _, names, verbs, details), targets)| {
        let mut resources: Text = targets.into_iter().map(code).collect();
        resources.extend(named(&names));
        [vec![("Resource", resources), ("Verbs", vec![verb_list(&verbs)])], details].concat()
    });
    let rows: Vec<Details> = rows.collect();
    let mut header = Vec::new();
    for (title, _) in rows.iter().flatten() {
        let says_something = |(other, text): &(&str, Text)| {
            other == title && !text.is_empty() && (*title != "When" || *text != [plain("always")])
        };
        if !header.contains(title) && rows.iter().flatten().any(says_something) {
            header.push(*title);
        }
    }
    let cell = |row: &Details, title: &str| {
        row.iter().find(|(own, _)| *own == title).map(|(_, text)| text.clone()).unwrap_or_default()
    };
    let cells = |row: &Details| header.iter().map(|title| cell(row, title)).collect();
    Table { heading, when: None, rows: rows.iter().map(cells).collect(), header }
}

fn details(
    chart: &Compared,
    change: &Change,
    goes_both_ways: bool,
    risk: Option<Exposure>,
) -> Details {
    let is_lost = change.direction == Direction::Lost;
    let mut cells = Details::new();
    match (change.kind, &change.before_and_after) {
        _ if change.evidence == Evidence::Unconfirmed => {
            cells.push(("May be", vec![plain(if is_lost { "lost" } else { "gained" })]));
            cells.push(("When", condition(&change.further_when)));
        }
        (_, Some([before, after])) => {
            let (way, other) = if is_lost { ("lost", "gained") } else { ("gained", "lost") };
            let also = goes_both_ways.then(|| plain(format!("(under other values {other})")));
            cells.push(("Change", [plain(way)].into_iter().chain(also).collect()));
            cells.extend([("Before", condition(before)), ("Now", condition(after))]);
            cells.push((if is_lost { "Remains" } else { "Had already" }, narrower(change)));
        }
        (kind, None) => {
            if matches!(kind, Kind::Narrowed | Kind::Widened) {
                cells.push((if is_lost { "Now only" } else { "Before only" }, narrower(change)));
                cells.push((if is_lost { "Given up" } else { "Gained" }, wildcard(change)));
            }
            let unchanged = Some(&change.unchanged_verbs)
                .filter(|it| !it.is_empty() && &*change.shown.verb != "*");
            cells
                .push(("Unchanged", unchanged.map(|verbs| verb_list(verbs)).into_iter().collect()));
            let mut when = condition(&change.further_when);
            when.extend((!change.exact).then(|| plain("(at most)")));
            cells.push(("When", when));
        }
    }
    if change.evidence != Evidence::Unconfirmed && !chart.diff.is_drift {
        cells.push(("Default install", default_install(change)));
    }
    let risk = risk.into_iter().map(|it| {
        plain(format!("{}: {}", format!("{:?}", it.severity()).to_lowercase(), it.risk.title))
    });
    cells.push(("Risk", risk.collect()));
    let sources = change.sources.iter().take(MAX_LISTED).map(|at| place(chart, is_lost, at));
    cells.push((if is_lost { "Old rule" } else { "Rule" }, sources.collect()));
    cells.push(("Reason", change.reason.iter().map(|reason| plain(shortened(reason))).collect()));
    cells
}

fn condition(words: &str) -> Text {
    vec![if words == "always" { plain(words) } else { code(words) }]
}

fn default_install(change: &Change) -> Text {
    if change.by_default {
        return vec![plain("affected")];
    }
    let mut text = vec![plain("not affected; shows")];
    let (args, lookups) = (change.witness.args(), &change.witness.lookups);
    if !args.is_empty() {
        text.extend([plain("with"), code(shell_line(args))]);
    }
    if !lookups.is_empty() {
        text.extend([plain("where lookup finds"), code(lookups.join(", "))]);
    }
    if change.evidence == Evidence::OldSideFails {
        text.push(plain("(which did not render before)"));
    }
    text
}

/// What sets the other side's narrower permissions apart from this one.
fn narrower(change: &Change) -> Text {
    let own = &change.shown;
    let describe = |row: &Row| {
        let mut text = Text::new();
        text.extend((&*own.verb == "*").then(|| verb_list(&row.verbs)));
        let is_same = (&row.api_group, &row.resource, &row.non_resource_url)
            == (&own.api_group, &own.resource, &own.non_resource_url);
        if !is_same {
            text.extend([plain("on"), code(row.target())]);
        }
        if own.resource_name.is_none() {
            text.extend(named(&row.resource_names));
        }
        if let (None, Some(namespace)) = (&own.namespace, &row.namespace) {
            text.extend([plain("in namespace"), code(&**namespace)]);
        }
        text
    };
    let rows = fold(change.narrower.iter().map(|held| (held, ())));
    let parts: BTreeSet<Text> = rows.iter().map(|(row, ())| describe(row)).collect();
    let more = parts.len().saturating_sub(MAX_LISTED);
    let mut parts: Vec<Text> = parts.into_iter().take(MAX_LISTED).collect();
    parts.extend((more > 0).then(|| vec![plain(format!("{more} more"))]));
    parts.join(&plain("and"))
}

fn wildcard(change: &Change) -> Text {
    match &change.wildcard_verbs {
        Some(verbs) if verbs.is_empty() => vec![plain("no verb that Kubernetes defines here")],
        Some(verbs) => vec![verb_list(verbs)],
        None if &*change.shown.verb == "*" && change.shown.resource.is_some() => {
            vec![
                plain("all the rest, with"),
                code("bind escalate impersonate"),
                plain("where they apply"),
            ]
        }
        None => Text::new(),
    }
}

fn verb_list(verbs: &[Name]) -> super::page::Span {
    code(verbs.join(" "))
}

fn named(names: &[Name]) -> Text {
    let visible = names.iter().map(|name| code(if name.is_empty() { "\"\"" } else { name }));
    (!names.is_empty()).then(|| plain("named")).into_iter().chain(visible).collect()
}

fn shortened(reason: &str) -> String {
    match reason.char_indices().nth(MAX_REASON_CHARS) {
        Some((end, _)) => format!("{}…", &reason[..end]),
        None => reason.to_owned(),
    }
}
