//! The report for people, before it becomes Markdown or terminal text.

use std::collections::BTreeMap;

use permatrix_analysis::diff::{Change, ChangeKind, Direction, Evidence, Note, Topic};
use serde::Serialize;

use super::repository::Review;
use super::spans::{Spans, code, flags, place, plain};
use super::tables::Table;
use super::{Compared, Comparison, ManifestDiff, pods, release_line, tables};
use crate::output::counted;

const UPGRADE_WARNINGS: &[Topic] =
    &[Topic::RoleRefChanged, Topic::NowFails, Topic::NowInvalid, Topic::FinalizersLost];

#[derive(Clone, Serialize)]
pub struct DiffPage {
    pub verdict: String,
    pub warnings: Vec<String>,
    /// For a repository: a line for each release that changed, and which were checked.
    pub releases: Vec<Spans>,
    pub checked: Option<String>,
    pub charts: Vec<ChartPage>,
}

#[derive(Clone, Serialize)]
pub struct ChartPage {
    pub name: Option<String>,
    pub status: Option<&'static str>,
    /// Only in a report on several charts.
    pub verdict: Option<String>,
    pub sections: Vec<DiffSection>,
    pub manifests: Vec<ManifestDiff>,
}

#[derive(Clone, Serialize)]
pub struct DiffSection {
    pub title: &'static str,
    pub items: Vec<Spans>,
    pub tables: Vec<Table>,
}

impl DiffPage {
    pub fn new(comparison: &Comparison) -> DiffPage {
        let all = &comparison.charts;
        let chart = |chart: &Compared| ChartPage {
            name: chart.chart.clone(),
            status: chart.label(),
            verdict: (all.len() > 1 && chart.release.is_none())
                .then(|| verdict(std::slice::from_ref(chart))),
            sections: sections(chart),
            manifests: chart.manifests.clone(),
        };
        // What gains comes first, so that a shortened comment keeps it.
        let mut ordered = Vec::from_iter(all);
        if comparison.review.is_some() {
            ordered.sort_by_key(|it| {
                (
                    !it.diff.may_gain_risk(),
                    !it.diff.may_move(Direction::Gained),
                    !it.diff.may_change_anything(),
                )
            });
        }
        let pages = ordered.iter().map(|it| (it, chart(it)));
        let charts = pages.filter(|(it, page)| {
            it.release.is_none() || !page.sections.is_empty() || !page.manifests.is_empty()
        });
        let line = |it: &&Compared| {
            let (release, review) = (it.release.as_ref()?, comparison.review.as_ref()?);
            Some(
                [vec![code(&release.entry.id)], release_line::line(it, release, review.all_values)]
                    .concat(),
            )
        };
        DiffPage {
            verdict: if all.is_empty() && comparison.review.is_some() {
                "No change in permissions.".into()
            } else {
                verdict(all)
            },
            warnings: [&comparison.warnings[..], &comparison.policy_changes].concat(),
            releases: ordered.iter().filter_map(line).collect(),
            checked: comparison.review.as_ref().map(|it| checked(it, all)),
            charts: charts.map(|it| it.1).collect(),
        }
    }
}

fn checked(review: &Review, all: &[Compared]) -> String {
    let is_counted = |it: &&Compared| {
        it.release.as_ref().is_some_and(|it| !it.entry.is_manifests() && !it.is_unread)
            && it.status != Some("deleted")
    };
    let survey = review.survey.with_releases(all.iter().filter(is_counted).collect());
    let others = match survey.releases.len() < survey.release_count {
        true if !review.is_whole
            || all.iter().flat_map(|it| &it.release).any(|it| it.is_unread) =>
        {
            ""
        }
        true => " The others have the same chart and values as before.",
        false => "",
    };
    let unread = review.still_unread.len();
    let unread = (unread > 0).then(|| {
        format!(
            " Unread, and unchanged: {}, which permatrix releases lists.",
            counted(unread, "item")
        )
    });
    survey.sentence("Checked", |_| true) + others + &unread.unwrap_or_default()
}

fn verdict(charts: &[Compared]) -> String {
    let diffs = || charts.iter().map(|chart| &chart.diff);
    let is_counted = |it: &&Change| {
        it.evidence != Evidence::Unconfirmed && it.kind != ChangeKind::Renamed && !it.is_echo
    };
    let counted_changes = diffs().flat_map(|diff| &diff.changes).filter(is_counted);
    let (collided, changes): (Vec<&Change>, Vec<&Change>) =
        counted_changes.partition(|change| needs_collision(change));
    let (gained, lost): (Vec<&Change>, Vec<&Change>) =
        changes.iter().partition(|change| change.direction == Direction::Gained);
    let notes = |topics: &[Topic]| {
        diffs().flat_map(|diff| &diff.notes).filter(|it| topics.contains(&it.topic)).count()
    };
    let is_decided = diffs().all(|diff| diff.is_decided());
    let is_drift = diffs().any(|diff| diff.is_drift);
    let renamed: usize = diffs().map(|diff| diff.renamed.len()).sum();
    let unseen = || diffs().flat_map(|diff| &diff.notes).filter_map(|note| note.direction);

    let mut sentences = Vec::new();
    if charts.is_empty() {
        return "No chart changed.".into();
    } else if !changes.is_empty() {
        let mut parts: Vec<String> = [tally(&gained), tally(&lost)].concat();
        if let Some(first) = parts.first_mut() {
            let (number, rest) = first.split_once(' ').unwrap_or_default();
            *first = format!("{number} permission{} {rest}", if number == "1" { "" } else { "s" });
        }
        let mut unlisted = unseen().chain(collided.iter().map(|change| change.direction));
        let may_gain = !is_decided || unlisted.any(|direction| direction == Direction::Gained);
        parts.extend((gained.is_empty() && !may_gain).then(|| "nothing gained".into()));
        sentences.push(format!("{}.", parts.join(", ")));
        let risky = gained.iter().filter(|change| !change.new_risks().is_empty()).count();
        sentences
            .extend((risky > 0).then(|| format!("{} gained.", counted(risky, "risky permission"))));
        let has_releases = charts.iter().any(|it| it.release.is_some());
        if !is_drift
            && !has_releases
            && unseen().count() == 0
            && !changes.iter().any(|it| it.by_default)
        {
            sentences.push("A default install is not affected.".into());
        }
    } else if !collided.is_empty() {
        sentences.push("Permissions change only where names collide.".into());
    } else if is_decided && is_drift && renamed + unseen().count() == 0 {
        sentences.push("No drift: the chart and the manifests grant the same.".into());
    } else if is_decided && renamed + unseen().count() == 0 {
        sentences.push("No change in permissions.".into());
    }
    let counts = [
        (renamed, "subject", " renamed."),
        (notes(&[Topic::OpenInput]), "change", " to open inputs."),
        (notes(&[Topic::Aggregated]), "change", " in aggregation."),
        (notes(&[Topic::OutsideRole]), "binding", " to a role from outside the chart changed."),
        (notes(&[Topic::UnreadRemoved]), "unread item", " removed."),
        (notes(UPGRADE_WARNINGS), "upgrade warning", "."),
        (notes(&[Topic::NoEffect]), "new rule", " without effect."),
    ];
    let counts = counts.into_iter().filter(|(count, ..)| *count > 0);
    sentences.extend(counts.map(|(count, noun, rest)| counted(count, noun) + rest));
    sentences.extend(
        (!is_decided).then(|| "Not fully decided: there may be changes that are not shown.".into()),
    );
    sentences.extend(pods::sentences(charts));
    sentences.join(" ")
}

/// `3 added`, `1 widened`
fn tally(changes: &[&Change]) -> Vec<String> {
    let mut counts = BTreeMap::<_, usize>::new();
    changes.iter().for_each(|it| *counts.entry((it.kind, it.direction)).or_default() += 1);
    let words = |kind, direction| match (kind, direction) {
        (ChangeKind::ConditionChanged, Direction::Gained) => "granted under more values",
        (ChangeKind::ConditionChanged, Direction::Lost) => "granted under fewer values",
        (ChangeKind::DefaultChanged, Direction::Gained) => "gained through a changed default",
        (ChangeKind::DefaultChanged, Direction::Lost) => "lost through a changed default",
        (ChangeKind::Added, _) => "added",
        (ChangeKind::Widened, _) => "widened",
        (ChangeKind::Narrowed, _) => "narrowed",
        (ChangeKind::Removed, _) => "removed",
        (ChangeKind::Renamed, _) => "renamed",
    };
    let counts = counts.into_iter();
    counts.map(|((kind, direction), count)| format!("{count} {}", words(kind, direction))).collect()
}

fn sections(chart: &Compared) -> Vec<DiffSection> {
    let diff = &chart.diff;
    let notes = |title, topics: &[Topic]| {
        let notes = diff.notes.iter().filter(|note| topics.contains(&note.topic));
        DiffSection { title, items: notes.map(|it| note(chart, it)).collect(), tables: Vec::new() }
    };
    let changes = |title, wanted: &dyn Fn(&Change) -> bool| {
        let changes: Vec<&Change> = diff
            .changes
            .iter()
            .filter(|it| !it.is_echo && !needs_collision(it) && wanted(it))
            .collect();
        DiffSection { title, items: Vec::new(), tables: tables::by_holder(chart, &changes) }
    };
    let kind =
        |title, kind| changes(title, &|it| it.kind == kind && it.evidence != Evidence::Unconfirmed);
    let renamed = diff.renamed.iter().map(|it| {
        let kept = format!("with the same {}.", counted(it.permissions, "permission"));
        vec![code(it.from.to_string()), plain("is now"), code(&*it.to.name), plain(kept)]
    });
    let privileges = |title, direction| DiffSection {
        title,
        items: Vec::new(),
        tables: pods::tables(chart, direction),
    };
    let undecided_pods = diff.pods.notes.iter().filter(|it| it.topic == Topic::Undecided);
    let mut sections = vec![
        notes("Upgrade warnings", UPGRADE_WARNINGS),
        DiffSection { title: "Paths opened", items: Vec::new(), tables: pods::paths(chart) },
        privileges("Pod privileges gained", Direction::Gained),
        notes("Aggregation", &[Topic::Aggregated]),
        notes("Roles from outside the chart", &[Topic::OutsideRole]),
        kind("Added", ChangeKind::Added),
        kind("Widened", ChangeKind::Widened),
        kind("Condition changed", ChangeKind::ConditionChanged),
        kind("Default changed", ChangeKind::DefaultChanged),
        kind("Narrowed", ChangeKind::Narrowed),
        kind("Removed", ChangeKind::Removed),
        DiffSection { title: "Renamed", items: renamed.collect(), tables: Vec::new() },
        privileges("Pod privileges lost", Direction::Lost),
        notes("Removed, and never read", &[Topic::UnreadRemoved]),
        notes("Open inputs", &[Topic::OpenInput]),
        notes("Installer", &[Topic::InstallerNeeds]),
        notes("No effect", &[Topic::NoEffect]),
        notes("Undecided", &[Topic::Undecided]),
        DiffSection {
            title: "Undecided for pods",
            items: undecided_pods.map(|it| note(chart, it)).collect(),
            tables: Vec::new(),
        },
        changes("Neither shown nor ruled out", &|it| it.evidence == Evidence::Unconfirmed),
    ];
    let is_abridged = sections.iter().flat_map(|it| &it.tables).any(|table| table.is_abridged);
    let abridged = is_abridged.then(|| {
        let words = plain("An abridged condition holds in other cases (…) too. For all of it, use");
        vec![words, code("--format json")]
    });
    let unread = diff.unread.first().map(|first| {
        let words = format!(
            "Unread, and the same on both sides as far as these files show: {}, such as {} at",
            counted(diff.unread.len(), "item"),
            first.what
        );
        vec![plain(words), place(chart, false, &first.location)]
    });
    let items = collisions(&diff.changes)
        .into_iter()
        .chain(abridged)
        .chain(unread)
        .chain(pods::open_inputs(chart))
        .collect();
    sections.push(DiffSection { title: "Left out", items, tables: Vec::new() });
    let assumed = diff.usual.args();
    if !assumed.is_empty() && !diff.changes.is_empty() {
        let words =
            "The defaults do not render on both sides, so a default install here is one with";
        let items = vec![vec![plain(words), flags(assumed)]];
        sections.push(DiffSection { title: "Defaults", items, tables: Vec::new() });
    }
    if let Some(release) = &chart.release {
        let conditions = diff
            .changes
            .iter()
            .map(|it| &it.when)
            .chain(diff.pods.privileges.iter().map(|it| &it.when_text));
        let conditions =
            Vec::from_iter(conditions.filter(|it| *it != permatrix_explore::Condition::ALWAYS));
        let legend = release.entry.legend(|path| conditions.iter().any(|it| it.contains(path)));
        sections.push(DiffSection {
            title: "Open values",
            items: legend.into_iter().map(|it| vec![plain(it)]).collect(),
            tables: Vec::new(),
        });
    }
    sections.retain(|section| !section.items.is_empty() || !section.tables.is_empty());
    sections
}

/// What a default install gets, and what is not confirmed, is never left out.
fn needs_collision(change: &Change) -> bool {
    change.wording.needs_collision && !change.by_default && change.evidence != Evidence::Unconfirmed
}

/// One line for all that changes where values give two roles or accounts one name.
fn collisions(changes: &[Change]) -> Option<Spans> {
    let own = || changes.iter().filter(|it| !it.is_echo && it.kind != ChangeKind::Renamed);
    let hidden: Vec<&Change> = own().filter(|change| needs_collision(change)).collect();
    let gained = hidden.iter().filter(|change| change.direction == Direction::Gained).count();
    let risky = hidden.iter().filter(|change| !change.new_risks().is_empty()).count();
    let counts = [(gained, "gained"), (risky, "of them risky"), (hidden.len() - gained, "lost")];
    let counts = counts.iter().filter(|it| it.0 > 0).map(|(count, what)| format!("{count} {what}"));
    let counts = counts.collect::<Vec<_>>().join(", ");
    let what = match hidden.is_empty() {
        true if !own().any(|change| change.wording.omits_collisions) => return None,
        true => "Cases in which values make names collide.".to_owned(),
        false => {
            format!("Permissions that change only where values make names collide: {counts}.")
        }
    };
    Some(vec![plain(what + " See"), code("permatrix check"), plain("and"), code("--format json")])
}

fn note(chart: &Compared, note: &Note) -> Spans {
    let mut text = vec![plain(format!("{}.", note.message.trim_end_matches('.')))];
    if let Some(location) = &note.location {
        text.push(plain(if note.in_old { "Was at" } else { "See" }));
        text.push(place(chart, note.in_old, location));
    }
    if let Some(related) = &note.related {
        text.extend([plain("and the broader rule at"), place(chart, false, related)]);
    }
    if !note.witness.is_empty() {
        text.extend([plain("with"), flags(note.witness.clone())]);
    }
    text
}
