//! Changes folded into rows.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use permatrix_analysis::diff::{Change, ChangeKind, Direction, Evidence};
use permatrix_explore::Condition;
use permatrix_objects::Name;
use permatrix_rbac::{Exposure, Permission, Row, fold};
use serde::Serialize;

use super::column::{COLUMNS, DiffColumn};
use super::families::ChangeFamily;
use super::spans::{Span, Spans, code, flags, named, place, plain, risk_words};
use super::{Compared, families};
use crate::output::{LONG_CONDITION, briefly, counted};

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
    pub header: Vec<DiffColumn>,
    pub rows: Vec<Vec<Spans>>,
    #[serde(skip)]
    pub is_abridged: bool,
}

/// The cells after the resource and the verbs, each with its column.
type Details = Vec<(DiffColumn, Spans)>;

/// The changes are of one kind, or else all unconfirmed.
pub fn by_holder(chart: &Compared, changes: &[&Change]) -> Vec<Table> {
    let mut holders = BTreeMap::<_, Vec<&Change>>::new();
    for change in changes {
        let Permission { subject, namespace, builtin_role, .. } = &change.shown;
        holders
            .entry((subject, namespace, builtin_role, &change.wording.holder_when))
            .or_default()
            .push(change);
    }
    let mut listed = None;
    let tables = holders.into_iter().map(|((subject, namespace, builtin_role, when), changes)| {
        let mut table = table(chart, subject.in_scope(namespace), when, &changes, &mut listed);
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

/// Whether the two sides' conditions are short enough to compare by eye. If not, a row says where
/// they differ.
fn has_plain_sides(change: &Change) -> bool {
    !change.wording.sides_have_collisions
        && change.before_and_after.iter().flatten().all(|side| side.len() <= LONG_CONDITION)
}

/// `listed` has the resources of the last family so far.
fn table(
    chart: &Compared,
    heading: String,
    holder_when: &Option<String>,
    changes: &[&Change],
    listed: &mut Option<Spans>,
) -> Table {
    let (mut families, single) = families::split(changes);
    families.sort_by_key(|it| {
        (Reverse(it.worst_risk().map(Exposure::rank)), it.example().map(|it| it.0.direction))
    });
    let compares = families.is_empty() && single.iter().all(|change| has_plain_sides(change));
    let mut rows: Vec<Details> =
        families.iter().filter_map(|family| family_row(chart, family, listed)).collect();
    rows.extend(single_rows(chart, &single, compares));
    let when = [holder_when.clone(), factor(&mut rows)].into_iter().flatten();
    let when = joined(when.collect());
    let is_abridged = abridge(&mut rows);

    let says_something = |(column, text): &&(DiffColumn, Spans)| {
        !text.is_empty() && (*column != DiffColumn::When || *text != [plain(Condition::ALWAYS)])
    };
    let columns: BTreeSet<DiffColumn> =
        rows.iter().flatten().filter(says_something).map(|it| it.0).collect();
    let header = Vec::from_iter(COLUMNS.iter().map(|it| it.0).filter(|it| columns.contains(it)));
    let cell = |row: &Details, column: DiffColumn| {
        row.iter().find(|(own, _)| *own == column).map(|(_, text)| text.clone()).unwrap_or_default()
    };
    let cells = |row: &Details| header.iter().map(|column| cell(row, *column)).collect();
    Table { heading, when, rows: rows.iter().map(cells).collect(), header, is_abridged }
}

fn joined(conditions: Vec<String>) -> Option<String> {
    let bracketed = |text: &String| match Condition::parse(text) {
        Ok(condition) if conditions.len() > 1 => format!("{condition:#}"),
        _ => text.clone(),
    };
    (!conditions.is_empty()).then(|| Vec::from_iter(conditions.iter().map(bracketed)).join(" and "))
}

/// The span of each row that has its condition.
fn conditions(rows: &mut [Details]) -> impl Iterator<Item = &mut Spans> {
    rows.iter_mut()
        .flatten()
        .filter(|(column, _)| *column == DiffColumn::When)
        .map(|(_, text)| text)
}

/// Takes what all rows require out of them, if that is worth a longer heading.
fn factor(rows: &mut [Details]) -> Option<String> {
    let parse = |text: &mut Spans| Condition::parse(&text.first()?.text).ok();
    let all: Vec<Condition> = conditions(rows).map(parse).collect::<Option<_>>()?;
    let (shared, rests) = Condition::factored(&all);
    let words = shared.to_string();
    if all.len() < rows.len().max(2) || shared.size() < 2 || words.len() > LONG_CONDITION {
        return None;
    }
    for (text, rest) in conditions(rows).zip(rests) {
        text.splice(..1, condition(&rest.to_string()));
    }
    Some(words)
}

/// Whether any condition had to be.
fn abridge(rows: &mut [Details]) -> bool {
    let mut is_any_abridged = false;
    for text in conditions(rows) {
        let Some(first) = text.first_mut() else { continue };
        let is_abridged;
        (first.text, is_abridged) = briefly(&first.text);
        text.extend(is_abridged.then(|| plain("(abridged)")));
        is_any_abridged |= is_abridged;
    }
    is_any_abridged
}

fn family_row(
    chart: &Compared,
    family: &ChangeFamily,
    listed: &mut Option<Spans>,
) -> Option<Details> {
    let (example, assignment) = family.example()?;
    let verbs = vec![verb_list(&family.members.first()?.row.verbs)];
    let mut row =
        vec![(DiffColumn::Resource, family.resources(listed)), (DiffColumn::Verbs, verbs)];
    row.extend(details(chart, example, None, false, None));
    let changes = || family.members.iter().flat_map(|member| &member.changes);
    for (column, text) in &mut row {
        match *column {
            DiffColumn::When => drop(text.splice(..1, condition(&family.condition.to_string()))),
            DiffColumn::DefaultInstall => *text = default_install(example, Some(&assignment)),
            DiffColumn::Risk => *text = family.risks(),
            DiffColumn::Unchanged
                if changes().any(|it| it.unchanged_verbs != example.unchanged_verbs) =>
            {
                text.clear()
            }
            DiffColumn::Rule | DiffColumn::OldRule => {
                let all: BTreeSet<_> = changes().flat_map(|change| &change.sources).collect();
                let is_lost = example.direction == Direction::Lost;
                *text = all.first().map(|at| place(chart, is_lost, at)).into_iter().collect();
                text.extend((all.len() > 1).then(|| plain(format!("and {} more", all.len() - 1))));
            }
            _ => {}
        }
    }
    Some(row)
}

fn single_rows(chart: &Compared, changes: &[&Change], compares: bool) -> Vec<Details> {
    fn sides(change: &Change, compares: bool) -> Option<&[String; 2]> {
        change.before_and_after.as_ref().filter(|_| compares).or(change.changed_defaults())
    }
    // Resources share a row where all else is the same. The worst risks come first.
    let mut rows = BTreeMap::<_, Vec<String>>::new();
    let mut twins = BTreeMap::<_, Vec<&Change>>::new();
    for change in changes {
        // One condition that is replaced by another gains here and loses there, which is one row.
        let apart = sides(change, compares).is_none() || change.evidence == Evidence::Unconfirmed;
        let key = (&change.shown, &change.before_and_after, apart.then_some(change.direction));
        twins.entry(key).or_default().push(change);
    }
    let keyed = twins.into_values().flat_map(|mut alike| {
        let goes_both_ways = matches!(&alike[..], [one, other] if one.direction != other.direction);
        let worst_risk = |change: &Change| change.new_risks().first().copied();
        let shared_risk = alike.iter().filter(|_| goes_both_ways).find_map(|it| worst_risk(it));
        if goes_both_ways {
            alike.sort_by_key(|it| (!it.by_default, worst_risk(it).is_none(), it.direction));
            alike.truncate(1);
        }
        alike.into_iter().map(move |change| {
            let risk = shared_risk.or_else(|| worst_risk(change));
            let details = details(chart, change, sides(change, compares), goes_both_ways, risk);
            (&change.shown, (Reverse(risk.map(Exposure::rank)), details))
        })
    });
    for (row, (worst, details)) in fold(keyed) {
        let first_line = details
            .iter()
            .find(|(column, _)| matches!(column, DiffColumn::Rule | DiffColumn::OldRule));
        let order = first_line
            .and_then(|(_, text)| text.first())
            .map(|span| (span.text.len(), span.text.clone()));
        let key = (worst, order, row.resource_names.clone(), row.verbs.clone(), details);
        rows.entry(key).or_default().push(row.target());
    }
    let rows = rows.into_iter().map(|((_, _, names, verbs, details), targets)| {
        let mut resources: Spans = targets.into_iter().map(code).collect();
        resources.extend(named(&names));
        [
            vec![(DiffColumn::Resource, resources), (DiffColumn::Verbs, vec![verb_list(&verbs)])],
            details,
        ]
        .concat()
    });
    rows.collect()
}

fn details(
    chart: &Compared,
    change: &Change,
    sides: Option<&[String; 2]>,
    goes_both_ways: bool,
    risk: Option<Exposure>,
) -> Details {
    let is_lost = change.direction == Direction::Lost;
    let mut cells = Details::new();
    match (change.kind, sides) {
        _ if change.evidence == Evidence::Unconfirmed => {
            cells.push((DiffColumn::MayBe, vec![plain(if is_lost { "lost" } else { "gained" })]));
            cells.push((DiffColumn::When, condition(&change.wording.when)));
        }
        (_, Some([before, after])) => {
            let (way, other) = if is_lost { ("lost", "gained") } else { ("gained", "lost") };
            let also = goes_both_ways.then(|| plain(format!("(under other values {other})")));
            cells.push((DiffColumn::Change, [plain(way)].into_iter().chain(also).collect()));
            cells.extend([
                (DiffColumn::Before, condition(before)),
                (DiffColumn::Now, condition(after)),
            ]);
            cells.push((
                if is_lost { DiffColumn::Remains } else { DiffColumn::HadAlready },
                narrower(change),
            ));
        }
        (kind, None) => {
            if change.before_and_after.is_some() {
                cells.push((
                    DiffColumn::Change,
                    vec![plain(if is_lost { "lost" } else { "gained" })],
                ));
            }
            if matches!(kind, ChangeKind::Narrowed | ChangeKind::Widened) {
                cells.push((
                    if is_lost { DiffColumn::NowOnly } else { DiffColumn::BeforeOnly },
                    narrower(change),
                ));
                cells.push((
                    if is_lost { DiffColumn::GivenUp } else { DiffColumn::Gained },
                    wildcard(change),
                ));
            }
            let unchanged = Some(&change.unchanged_verbs)
                .filter(|it| !it.is_empty() && &*change.shown.verb != "*");
            cells.push((
                DiffColumn::Unchanged,
                unchanged.map(|verbs| verb_list(verbs)).into_iter().collect(),
            ));
            let mut when = condition(&change.wording.when);
            when.extend((!change.exact).then(|| plain("(at most)")));
            cells.push((DiffColumn::When, when));
        }
    }
    if change.evidence != Evidence::Unconfirmed && !chart.diff.is_drift {
        cells.push((DiffColumn::DefaultInstall, default_install(change, None)));
    }
    cells.push((DiffColumn::Risk, risk.map(risk_words).map(plain).into_iter().collect()));
    let sources = change.sources.iter().take(MAX_LISTED).map(|at| place(chart, is_lost, at));
    cells.push((if is_lost { DiffColumn::OldRule } else { DiffColumn::Rule }, sources.collect()));
    cells.push((
        DiffColumn::Reason,
        change.reason.iter().map(|reason| plain(shortened(reason))).collect(),
    ));
    cells
}

fn condition(words: &str) -> Spans {
    vec![if words == Condition::ALWAYS { plain(words) } else { code(words) }]
}

/// `example` is what a family's variable is for this change.
fn default_install(change: &Change, example: Option<&str>) -> Spans {
    if change.by_default {
        return vec![plain("affected")];
    }
    let mut text = vec![plain("not affected; shows")];
    text.extend(example.into_iter().flat_map(|it| [plain("for"), code(it)]));
    let (args, lookups) = (change.witness.args(), &change.witness.lookups);
    if !args.is_empty() {
        text.extend([plain("with"), flags(args)]);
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
fn narrower(change: &Change) -> Spans {
    let own = &change.shown;
    let describe = |row: &Row| {
        let mut text = Spans::new();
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
    let parts: BTreeSet<Spans> = rows.iter().map(|(row, ())| describe(row)).collect();
    let more = parts.len().saturating_sub(MAX_LISTED);
    let mut parts: Vec<Spans> = parts.into_iter().take(MAX_LISTED).collect();
    parts.extend((more > 0).then(|| vec![plain(format!("{more} more"))]));
    parts.join(&plain("and"))
}

fn wildcard(change: &Change) -> Spans {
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
        None => Spans::new(),
    }
}

fn verb_list(verbs: &[Name]) -> Span {
    code(verbs.join(" "))
}

fn shortened(reason: &str) -> String {
    let cut = reason.chars().nth(MAX_REASON_CHARS).map(|_| '…');
    reason.chars().take(MAX_REASON_CHARS).chain(cut).collect()
}
