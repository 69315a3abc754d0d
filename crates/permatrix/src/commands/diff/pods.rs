//! What the report for people says of privileges and paths.

use std::collections::{BTreeMap, BTreeSet};

use permatrix_analysis::diff::{Direction, PrivilegeChange, Topic};
use permatrix_analysis::paths::Path;
use permatrix_explore::Condition;
use permatrix_rbac::pods::Level;

use super::Compared;
use super::column::DiffColumn;
use super::spans::{Spans, code, flags, place, plain};
use super::tables::Table;
use crate::output::{briefly, counted};

const MAX_LISTED: usize = 4;

/// What the verdict adds.
pub fn sentences(charts: &[Compared]) -> Vec<String> {
    let diffs = || charts.iter().map(|chart| &chart.diff);
    let mut sentences = Vec::new();
    for (direction, word) in [(Direction::Gained, "gained"), (Direction::Lost, "lost")] {
        let own = Vec::from_iter(
            diffs().flat_map(|it| &it.pods.privileges).filter(|it| it.direction == direction),
        );
        let distinct =
            BTreeSet::from_iter(own.iter().map(|it| (&it.workload, it.control, it.level)));
        let beyond = match distinct.iter().filter(|it| it.2 == Level::Baseline).count() {
            0 => String::new(),
            count => format!(", {count} beyond the baseline"),
        };
        sentences.extend(
            (!own.is_empty())
                .then(|| format!("{} {word}{beyond}.", counted(distinct.len(), "pod privilege"))),
        );
    }
    for (is_shown, words) in [(true, "opened"), (false, "may be opened")] {
        let paths = diffs()
            .flat_map(|it| &it.paths)
            .filter(|it| !it.same_cause && it.witness.is_some() == is_shown)
            .count();
        sentences
            .extend((paths > 0).then(|| format!("{} {words}.", counted(paths, "escalation path"))));
    }
    sentences.extend(
        diffs().any(|it| it.pods.is_undecided()).then(|| "The pods are not fully decided.".into()),
    );
    sentences
}

fn condition(text: &str, is_exact: bool) -> Spans {
    let (text, is_abridged) = briefly(text);
    let marks =
        [(is_abridged, "(abridged)"), (!is_exact, "(at most)")].into_iter().filter(|it| it.0);
    let own = if text == Condition::ALWAYS { plain(text) } else { code(text) };
    [own].into_iter().chain(marks.map(|it| plain(it.1))).collect()
}

fn default_install(by_default: bool, witness: &Option<Vec<String>>) -> Spans {
    match witness {
        None => vec![plain("neither shown nor ruled out")],
        Some(_) if by_default => vec![plain("affected")],
        Some(args) => vec![plain("not affected; shows with"), flags(args.clone())],
    }
}

/// One for each workload.
pub fn tables(chart: &Compared, direction: Direction) -> Vec<Table> {
    let mut workloads = BTreeMap::<_, Vec<&PrivilegeChange>>::new();
    for change in chart.diff.pods.privileges.iter().filter(|it| it.direction == direction) {
        workloads.entry(&change.workload).or_default().push(change);
    }
    let row = |change: &PrivilegeChange| {
        let sources = change.sources.iter().take(MAX_LISTED);
        vec![
            vec![code(change.control), plain(format!("({})", change.level))],
            change.details.iter().map(code).collect(),
            condition(&change.when_text, change.exact),
            default_install(change.by_default, &change.witness),
            sources.map(|it| place(chart, direction == Direction::Lost, it)).collect(),
        ]
    };
    let table = |(workload, changes): (_, Vec<&PrivilegeChange>)| Table {
        heading: ToString::to_string(workload),
        when: None,
        header: vec![
            DiffColumn::Control,
            DiffColumn::Through,
            DiffColumn::When,
            DiffColumn::DefaultInstall,
            DiffColumn::Source,
        ],
        is_abridged: changes.iter().any(|it| briefly(&it.when_text).1),
        rows: changes.into_iter().map(row).collect(),
    };
    workloads.into_iter().map(table).collect()
}

/// One for each path, with a row for each step.
pub fn paths(chart: &Compared) -> Vec<Table> {
    let table = |path: &Path| {
        let rows = path.steps.iter().enumerate().map(|(index, step)| {
            let sources =
                step.sources.iter().take(MAX_LISTED).map(|it| place(chart, false, &it.location));
            let [when, default] = match index {
                0 => [
                    condition(&path.when_text, path.exact),
                    default_install(path.by_default, &path.witness),
                ],
                _ => Default::default(),
            };
            vec![vec![plain(&step.text)], when, default, sources.collect()]
        });
        Table {
            heading: format!("{} → {}", path.subject, path.target),
            when: None,
            header: vec![
                DiffColumn::Step,
                DiffColumn::When,
                DiffColumn::DefaultInstall,
                DiffColumn::Source,
            ],
            is_abridged: briefly(&path.when_text).1,
            rows: rows.collect(),
        }
    };
    chart.diff.paths.iter().filter(|it| !it.same_cause).map(table).collect()
}

pub fn open_inputs(chart: &Compared) -> Option<Spans> {
    let new =
        Vec::from_iter(chart.diff.pods.notes.iter().filter(|it| it.topic == Topic::OpenInput));
    let words = plain("What users put into the new open inputs of pods:");
    let more =
        (new.len() > MAX_LISTED).then(|| plain(format!("and {} more", new.len() - MAX_LISTED)));
    let paths = new.iter().take(MAX_LISTED).map(|it| code(&it.message));
    (!new.is_empty()).then(|| [words].into_iter().chain(paths).chain(more).collect())
}
