//! The report for people.

use super::pods::{PodPage, WorkloadLines};
use std::collections::BTreeSet;

use permatrix_analysis::analyze::{ChartAnalysis, Holding, WordedCondition};
use permatrix_analysis::permissions::UsualNames;
use permatrix_rbac::{Permission, RISKS};
use serde::Serialize;

use super::lines::{ResourceLine, lines};
use crate::error::Result;
use crate::output;
use crate::output::{Brief, Caveat, Terminal, Tone, counted};

/// A longer list that says little is summed up.
pub const MAX_LINES: usize = 20;
const MAX_NAMED_VALUES: usize = 8;
const ABRIDGED: &str = "An abridged condition holds in other cases (…) too. `permatrix why CHART VERB RESOURCE` and --all give all of it.";

#[derive(Serialize)]
pub struct AnalyzePage {
    sections: Vec<AnalyzeSection>,
    workloads: Vec<WorkloadLines>,
    caveats: Vec<Caveat>,
    /// Each risk mark in use, with its meaning.
    legend: Vec<(&'static str, &'static str)>,
    closing: Vec<String>,
}

#[derive(Serialize)]
pub struct AnalyzeSection {
    pub heading: String,
    pub groups: Vec<Group>,
}

#[derive(Serialize)]
pub struct Group {
    /// It adds its condition to that of the nearest group before it with a smaller depth.
    pub depth: usize,
    pub title: String,
    pub condition: String,
    pub by_default: bool,
    pub exact: bool,
    pub abridged: bool,
    pub lines: Vec<ResourceLine>,
    pub note: String,
}

impl Group {
    pub fn titled(title: String, lines: Vec<ResourceLine>) -> Group {
        let (condition, note) = Default::default();
        Group {
            depth: 0,
            title,
            condition,
            by_default: false,
            exact: true,
            abridged: false,
            lines,
            note,
        }
    }

    pub fn when(title: &str, verdict: &WordedCondition, lines: Vec<ResourceLine>) -> Group {
        let WordedCondition { when_text: condition, by_default, exact } = verdict.clone();
        Group { condition, by_default, exact, ..Group::titled(title.into(), lines) }
    }

    /// Within a branch, the condition follows an "and".
    pub fn worded(self, brief: &Brief, follows_and: bool) -> Group {
        let Brief { condition, is_abridged } = brief;
        let condition = if follows_and { format!("{condition:#}") } else { condition.to_string() };
        Group { condition, abridged: *is_abridged, ..self }
    }

    pub fn without(permissions: &[&Permission]) -> Group {
        let mut lines = lines(permissions, false);
        lines.iter_mut().for_each(|line| (line.risk, line.risk_id) = Default::default());
        Group::titled("without".into(), lines)
    }

    fn print(&self, terminal: &mut Terminal) {
        let marks = [
            (self.by_default, "  [default]"),
            (!self.exact, "  [inexact]"),
            (self.abridged, "  [abridged]"),
        ];
        let marks: String = marks.iter().filter(|mark| mark.0).map(|mark| mark.1).collect();
        let title = format!("{} {}", self.title, self.condition);
        let tone = if self.by_default { Tone::Good } else { Tone::Plain };
        terminal.branch(tone.on(format!("{}{marks}", title.trim_end())));
        let has_members = self.lines.iter().any(|line| !line.member.is_empty());
        let row = |line: &ResourceLine| {
            let (verbs, resources) = (Tone::Plain.on(&line.verbs), Tone::Plain.on(&line.resources));
            let member = has_members.then(|| Tone::Plain.on(&line.member));
            let rest = [verbs, resources, Tone::Faint.on(&line.group), Tone::Bad.on(&line.risk)];
            member.into_iter().chain(rest).collect()
        };
        terminal.table(&[], self.lines.iter().map(row));
        terminal.table(&[], (!self.note.is_empty()).then(|| vec![Tone::Faint.on(&self.note)]));
    }
}

impl AnalyzePage {
    pub fn new(
        analysis: &ChartAnalysis,
        usual_names: &UsualNames,
        holdings: &[Holding],
        sections: Vec<AnalyzeSection>,
        colliding: &[String],
    ) -> AnalyzePage {
        let lines = sections.iter().flat_map(|it| &it.groups).flat_map(|group| &group.lines);
        let marked: BTreeSet<&str> = lines.filter_map(|it| it.risk_id).collect();
        let legend = RISKS.iter().filter(|risk| marked.contains(risk.id));
        let legend = legend.map(|risk| (risk.id, risk.title)).collect();
        let is_abridged = sections.iter().flat_map(|it| &it.groups).any(|group| group.abridged);
        let closing = is_abridged.then(|| ABRIDGED.to_owned()).into_iter();
        let closing = closing.chain(output::collisions_left_out(colliding));
        let closing = closing.chain(renaming(usual_names.values(&analysis.space)));
        let closing = closing.chain([totals(holdings, analysis), coverage(analysis)]).collect();
        AnalyzePage {
            sections,
            workloads: Vec::new(),
            caveats: Caveat::all(analysis),
            legend,
            closing,
        }
    }

    pub fn with_pods(mut self, PodPage { workloads, caveats }: PodPage) -> AnalyzePage {
        self.caveats.extend(caveats);
        AnalyzePage { workloads, ..self }
    }

    pub fn print(&self, terminal: &mut Terminal) {
        for section in &self.sections {
            terminal.gap();
            terminal.line(Tone::Strong.on(&section.heading));
            for group in &section.groups {
                terminal.indented(group.depth + 1, |terminal| group.print(terminal));
            }
        }
        if !self.legend.is_empty() {
            terminal.gap();
            terminal.line(Tone::Strong.on("Risks (! high, !! critical)"));
            let row = |(id, title): &(&str, &str)| vec![Tone::Bad.on(id), Tone::Plain.on(title)];
            terminal.table(&[], self.legend.iter().map(row));
        }
        if !self.workloads.is_empty() {
            terminal.gap();
            terminal.line(Tone::Strong.on("Pod security"));
            terminal
                .indented(1, |terminal| self.workloads.iter().for_each(|it| it.print(terminal)));
        }
        self.caveats.iter().for_each(|caveat| caveat.print(terminal));
        terminal.gap();
        self.closing.iter().for_each(|line| terminal.line(Tone::Plain.on(line)));
    }

    pub fn markdown(&self) -> Result<String> {
        let template = concat!(
            include_str!("../../../templates/caveats.md.jinja"),
            include_str!("../../../templates/analyze.md.jinja")
        );
        output::markdown(template, self)
    }
}

fn renaming(values: Vec<String>) -> Option<String> {
    // Most charts have the same few keys for each of their components.
    let ending = |path: &str| {
        let mut endings = path.rmatch_indices('.').filter_map(|(dot, _)| path.get(dot..));
        endings.find(|ending| ending.len() > ".create".len()).map(str::to_owned)
    };
    let shortened = |path: &String| {
        let is_common = |it: &String| values.iter().filter(|other| other.ends_with(it)).count() > 1;
        let common = ending(path).filter(|it| values.len() > MAX_NAMED_VALUES && is_common(it));
        common.map_or(path.clone(), |ending| format!("*{ending}"))
    };
    let names = Vec::from_iter(values.iter().map(shortened).collect::<BTreeSet<_>>()).join(", ");
    (!names.is_empty()).then(|| {
        format!("Names and namespaces are shown at their defaults. They change with {names}.")
    })
}

fn totals(holdings: &[Holding], analysis: &ChartAnalysis) -> String {
    let conds = || holdings.iter().flat_map(|holding| &holding.permissions).map(|held| held.when);
    let distinct: BTreeSet<_> = conds().collect();
    let usual: BTreeSet<_> =
        distinct.into_iter().filter(|it| it.possibly().holds(&analysis.usual)).collect();
    let by_default = conds().filter(|when| usual.contains(when)).count();
    format!("{} can be granted, {by_default} by default.", counted(conds().count(), "permission"))
}

fn coverage(analysis: &ChartAnalysis) -> String {
    let choices = || analysis.whole.dimensions.iter().map(|dimension| dimension.choices());
    let count = choices().try_fold(1_usize, usize::checked_mul).filter(|count| *count < 1_000_000);
    let configurations = count.map(|count| counted(count, "configuration")).unwrap_or_else(|| {
        let digits: f64 = choices().map(|count| (count as f64).log10()).sum();
        let leading = (10_f64.powf(digits.fract()) * 10.0).floor() / 10.0;
        format!("{leading:.1}e{} configurations", digits.trunc())
    });
    let assumption =
        if analysis.care.is_true() { "" } else { "Conditions assume that the chart renders. " };
    format!("{assumption}Covered {} and {configurations}.", counted(choices().count(), "dimension"))
}
