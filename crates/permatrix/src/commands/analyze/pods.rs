//! What the report for people says of pods.

use permatrix_analysis::analyze::{ChartAnalysis, Filter};
use permatrix_analysis::pods::{Grounded, Workload, WorkloadName};
use permatrix_cond::Cond;
use permatrix_rbac::pods::Level;
use serde::Serialize;

use crate::output::{Caveat, Terminal, Tone, briefly};

/// More open inputs than this are summed up.
const MAX_OPEN_INPUTS: usize = 6;

#[derive(Default)]
pub struct PodPage {
    pub workloads: Vec<WorkloadLines>,
    pub caveats: Vec<Caveat>,
}

#[derive(Serialize)]
pub struct WorkloadLines {
    name: String,
    /// Where it runs, unless it always does. All else takes that for granted.
    when: String,
    levels: Vec<LevelWords>,
    rows: Vec<BreachRow>,
}

#[derive(Serialize)]
struct LevelWords {
    level: Level,
    words: &'static str,
    condition: String,
}

#[derive(Serialize)]
struct BreachRow {
    control: &'static str,
    details: String,
    when: String,
    marks: String,
    source: String,
}

struct Writer<'a> {
    analysis: &'a ChartAnalysis<'a>,
    shows_all: bool,
    /// What is said of a workload that was seen to have one level only.
    everywhere: &'static str,
}

impl PodPage {
    pub fn new(analysis: &ChartAnalysis<'_>, filter: &Filter, shows_all: bool) -> PodPage {
        let Some(pods) = &analysis.pods else { return PodPage::default() };
        let undecided = analysis.undecided_pods();
        let everywhere = if undecided.is_empty() { "always" } else { "as far as was decided" };
        let writer = Writer { analysis, shows_all, everywhere };
        let shown = pods.workloads.iter().filter(|it| filter.admits_workload(it.0, it.1));
        let limit = if shows_all { usize::MAX } else { MAX_OPEN_INPUTS };
        let open = pods
            .open_inputs
            .iter()
            .take(limit)
            .map(|it| (it.path.to_string(), it.location.to_string()));
        let more = pods.open_inputs.len().checked_sub(limit).filter(|it| *it > 0);
        let more = more.map(|count| (format!("{count} more"), "--all shows them".into()));
        let undecided = undecided.into_iter().map(|it| (it.location.to_string(), it.reason));
        let mut caveats = vec![
            Caveat::new(
                "Open inputs of pods, which are judged at their defaults",
                open.chain(more),
            ),
            Caveat::new(
                "Undecided for pods, so the conditions may be too wide or privileges missing",
                undecided,
            ),
        ];
        caveats.retain(|it| !it.is_empty());
        PodPage { workloads: shown.map(|(name, it)| writer.workload(name, it)).collect(), caveats }
    }
}

impl Writer<'_> {
    /// The condition, and its marks.
    fn worded(&self, when: Cond, care: Cond) -> (String, String) {
        let verdict = self.analysis.pod_verdict(when, care);
        let (text, is_abridged) =
            if self.shows_all { (verdict.when_text, false) } else { briefly(&verdict.when_text) };
        let marks = [
            (verdict.by_default, "[default]"),
            (!verdict.exact, "[inexact]"),
            (is_abridged, "[abridged]"),
        ];
        (text, Vec::from_iter(marks.iter().filter(|it| it.0).map(|it| it.1)).join(" "))
    }

    fn workload(&self, name: &WorkloadName, workload: &Workload) -> WorkloadLines {
        let (space, runs) = (&self.analysis.space, workload.runs.when.possibly());
        let care = self.analysis.pod_care() & runs;
        let mut rows = Vec::new();
        for (control, details) in
            workload.causes().filter(|it| self.shows_all || it.0.level == Level::Baseline)
        {
            let mut alike = Vec::<(Cond, Vec<_>)>::new();
            for detail in details {
                match alike.iter_mut().find(|it| it.0 == detail.1.when) {
                    Some((_, same)) => same.push(detail),
                    None => alike.push((detail.1.when, vec![detail])),
                }
            }
            alike.sort_by_key(|it| !it.0.possibly().holds(&self.analysis.usual));
            rows.extend(alike.into_iter().map(|(_, same)| {
                let details = Vec::from_iter(same.iter().map(|it| it.0.as_str())).join(", ");
                self.row(control.id, details, &Grounded::union(same.iter().map(|it| it.1)), care)
            }));
        }
        for borrowed in &workload.borrowed {
            // A blanked name makes many an account miss its workload, which is a matter for `check`.
            let care = if self.shows_all {
                care
            } else {
                care - space.choosing_oddly(borrowed.grounds.when)
            };
            if !space.is_never(borrowed.grounds.when, care) {
                let (account, reason) = (&borrowed.account, borrowed.reason.words());
                let details = format!(
                    "{}/{}, {reason}",
                    account.namespace.as_deref().unwrap_or_default(),
                    account.name
                );
                rows.push(self.row("borrowed account", details, &borrowed.grounds, care));
            }
        }
        let (when, marks) = self.worded(workload.runs.when, self.analysis.pod_care());
        let is_always = space.phrase(runs, self.analysis.pod_care()).is_always();
        let when =
            if is_always { String::new() } else { format!("{when} {marks}").trim_end().to_owned() };
        WorkloadLines { name: name.to_string(), when, levels: self.levels(workload, care), rows }
    }

    fn levels(&self, workload: &Workload, care: Cond) -> Vec<LevelWords> {
        let levels = self.analysis.levels(workload);
        let words = |(index, &(level, when)): (usize, &(Level, Cond))| {
            let (text, marks) = self.worded(when, care);
            match index {
                0 if levels.len() == 1 => {
                    LevelWords { level, words: self.everywhere, condition: String::new() }
                }
                0 => LevelWords { level, words: "by default", condition: String::new() },
                // The restricted controls, which tell these two apart, are not shown.
                _ if !self.shows_all
                    && level != Level::Privileged
                    && (text.len() > 60 || !marks.is_empty()) =>
                {
                    LevelWords { level, words: "under other values", condition: String::new() }
                }
                _ => LevelWords {
                    level,
                    words: "when",
                    condition: format!("{text} {marks}").trim_end().into(),
                },
            }
        };
        levels.iter().enumerate().map(words).collect()
    }

    fn row(
        &self,
        control: &'static str,
        details: String,
        grounds: &Grounded,
        care: Cond,
    ) -> BreachRow {
        let (when, marks) = self.worded(grounds.when, care);
        let marks = if when == permatrix_explore::Condition::ALWAYS {
            marks.replace("[default]", "").trim().into()
        } else {
            marks
        };
        BreachRow {
            control,
            details,
            when,
            marks,
            source: grounds.sources.first().map(ToString::to_string).unwrap_or_default(),
        }
    }
}

impl WorkloadLines {
    pub fn print(&self, terminal: &mut Terminal) {
        let when =
            if self.when.is_empty() { String::new() } else { format!(", when {}", self.when) };
        terminal.branch(Tone::Strong.on(format!("{}{when}", self.name)));
        let levels = self
            .levels
            .iter()
            .map(|it| format!("{} {} {}", it.level, it.words, it.condition).trim_end().to_owned());
        let tone = if self.levels.first().is_some_and(|it| it.level == Level::Privileged) {
            Tone::Bad
        } else {
            Tone::Plain
        };
        terminal
            .indented(1, |terminal| terminal.branch(tone.on(Vec::from_iter(levels).join("; "))));
        let row = |it: &BreachRow| {
            let when = format!("{} {}", it.when, it.marks);
            vec![
                Tone::Plain.on(it.control),
                Tone::Plain.on(&it.details),
                Tone::Plain.on(when.trim_end()),
                Tone::Faint.on(&it.source),
            ]
        };
        terminal.indented(1, |terminal| terminal.table(&[], self.rows.iter().map(row)));
    }
}
