//! The matrix for people.

use permatrix_analysis::matrix::Matrix;
use permatrix_rbac::fold;
use serde::Serialize;
use serde_json::json;

use crate::error::Result;
use crate::output;
use crate::output::{Report, Section, Terminal, Tone, counted};

/// The width assumed for Markdown.
const PAGE: usize = 120;
/// What the resource and its verbs are left at least.
const ROW_HEAD: usize = 56;
/// What a numbered column takes.
const NUMBERED_COLUMN: usize = 5;

struct Columns<'a> {
    titles: Vec<String>,
    /// The scenarios of each column, if the titles are only numbers.
    legend: Vec<&'a [String]>,
}

/// Columns go by their scenario's name where each has one and there is room for it.
fn columns(matrix: &Matrix, width: usize) -> Columns<'_> {
    let names: Vec<&[String]> = matrix.columns.iter().map(|column| &column.scenarios[..]).collect();
    let firsts = || names.iter().map(|names| names.first().cloned().unwrap_or_default());
    let needed: usize = firsts().map(|name| name.chars().count() + 2).sum();
    if matrix.permissions.is_empty()
        || names.iter().all(|names| names.len() == 1) && ROW_HEAD + needed <= width
    {
        return Columns { titles: firsts().collect(), legend: Vec::new() };
    }
    Columns { titles: (1..=names.len()).map(|number| number.to_string()).collect(), legend: names }
}

fn sections(matrix: &Matrix) -> Vec<Section<&[bool]>> {
    output::sections(fold(matrix.permissions.iter().map(|row| (&row.permission, &row.allowed[..]))))
}

fn summary(matrix: &Matrix) -> String {
    let failed = matrix.failures().count();
    let rendered = counted(matrix.scenarios.len() - failed, "scenario");
    let same = counted(matrix.same, "permission");
    let compared = match matrix.permissions.len() {
        _ if matrix.columns.is_empty() => "Nothing to compare.".to_owned(),
        0 => format!("No difference in {same} across {rendered}."),
        differing => {
            let all = counted(differing + matrix.same, "permission");
            let verb = if differing == 1 { "differs" } else { "differ" };
            format!("{differing} of {all} {verb} across {rendered}.")
        }
    };
    match failed {
        0 => compared,
        _ => format!("{compared} {} failed to render.", counted(failed, "scenario")),
    }
}

impl Report for Matrix {
    fn data(&self) -> impl Serialize {
        self
    }

    fn terminal(&self, terminal: &mut Terminal) {
        let Columns { titles, legend } = columns(self, terminal.width());
        if !legend.is_empty() {
            terminal.line(Tone::Strong.on("Scenarios"));
            let rows = titles.iter().zip(legend).flat_map(|(title, names)| {
                names.iter().map(move |name| vec![Tone::Plain.on(title), Tone::Plain.on(name)])
            });
            terminal.table(&[], rows);
            terminal.gap();
        }
        // Columns that do not fit side by side go into further tables.
        let at_once = (terminal.width().saturating_sub(ROW_HEAD) / NUMBERED_COLUMN).max(4);
        for section in sections(self) {
            terminal.line(Tone::Strong.on(&section.heading));
            for (part, titles) in titles.chunks(at_once).enumerate() {
                let mut header = vec!["resource", "verbs"];
                header.extend(titles.iter().map(String::as_str));
                let rows = section.lines.iter().map(|line| {
                    let allowed = line.detail.iter().skip(part * at_once).take(at_once);
                    let marks = allowed
                        .map(|&yes| if yes { Tone::Good.on("yes") } else { Tone::Bad.on("-") });
                    let head = [&line.resource, &line.verbs].map(|text| Tone::Plain.on(text));
                    head.into_iter().chain(marks).collect()
                });
                terminal.table(&header, rows);
                terminal.gap();
            }
        }
        for (scenario, reason) in self.failures() {
            terminal.line(match scenario.args.is_empty() {
                true => Tone::Bad.on(format!("Failed: {}", scenario.name)),
                false => Tone::Bad.on("Failed:").with_command(&scenario.args),
            });
            terminal.table(&[], reason.lines().map(|line| vec![Tone::Plain.on(line)]));
            terminal.gap();
        }
        terminal.line(Tone::Plain.on(summary(self)));
    }

    fn markdown(&self) -> Result<String> {
        let Columns { titles, legend } = columns(self, PAGE);
        let failures = self.failures().map(|(scenario, reason)| {
            json!({"name": scenario.name, "reason": reason.lines().collect::<Vec<_>>()})
        });
        let context = json!({
            "titles": titles,
            "legend": legend,
            "sections": sections(self),
            "failures": failures.collect::<Vec<_>>(),
            "summary": summary(self),
        });
        output::markdown(include_str!("../../../templates/matrix.md.jinja"), context)
    }
}
