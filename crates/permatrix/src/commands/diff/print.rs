//! The page as terminal text, or as Markdown that fits a pull request comment.

use serde::Serialize;

use super::Comparison;
use super::column::DiffColumn;
use super::data::DiffData;
use super::page::DiffPage;
use super::spans::{Span, Spans};
use crate::error::{Error, Result};
use crate::output::{self, Cell, Terminal, Tone, counted};

#[derive(Serialize)]
struct TemplateContext<'a> {
    #[serde(flatten)]
    page: &'a DiffPage,
    left_out: Vec<String>,
    /// The JSON report, for users' own templates.
    data: Option<DiffData<'a>>,
}

pub fn markdown(comparison: &Comparison) -> Result<String> {
    let whole = DiffPage::new(comparison);
    let own = comparison.template.as_ref();
    let template = own.map_or(include_str!("../../../templates/diff.md.jinja"), |(_, text)| text);
    let blame = |cause: String| match own {
        Some((path, _)) => Error::new(format!("{}: {cause}", path.display())),
        None => Error::new(cause),
    };
    for limit in [usize::MAX, 400, 200, 100, 50, 30, 20, 12, 8, 5, 3, 2, 1, 0] {
        let (page, left_out) = shortened(whole.clone(), limit);
        let context =
            TemplateContext { page: &page, left_out, data: own.map(|_| DiffData::new(comparison)) };
        let text = output::markdown(template, context).map_err(|error| blame(error.to_string()))?;
        if text.len() < comparison.max_size {
            return Ok(text);
        }
    }
    Err(blame(format!(
        "the report passes the limit of {} bytes; see --max-size",
        comparison.max_size
    )))
}

/// The page with at most `limit` of each thing in any one place, and what that leaves out.
fn shortened(mut page: DiffPage, limit: usize) -> (DiffPage, Vec<String>) {
    let count = |page: &DiffPage| {
        let sections = || page.charts.iter().flat_map(|chart| &chart.sections);
        [
            (page.releases.len(), "release"),
            (page.charts.len(), "chart"),
            (sections().flat_map(|it| &it.tables).map(|table| table.rows.len()).sum(), "row"),
            (sections().map(|section| section.items.len()).sum(), "note"),
            (page.charts.iter().map(|chart| chart.manifests.len()).sum(), "manifest diff"),
        ]
    };
    let before = count(&page);
    // The lines of the releases go last.
    page.releases.truncate(limit.saturating_mul(100).max(50));
    page.charts.truncate(limit);
    for chart in &mut page.charts {
        chart.manifests.retain(|_| limit == usize::MAX);
        for section in &mut chart.sections {
            section.items.truncate(limit);
            section.tables.truncate(limit);
            section.tables.iter_mut().for_each(|table| table.rows.truncate(limit));
        }
    }
    let fewer = before.into_iter().zip(count(&page)).filter(|(was, now)| was.0 > now.0);
    let left_out = fewer.map(|((was, noun), (now, _))| counted(was - now, noun)).collect();
    (page, left_out)
}

fn cell(tone: Tone, text: &Spans) -> Cell {
    let words = |spans: &[Span]| Vec::from_iter(spans.iter().map(|it| it.text.as_str())).join(" ");
    let flags = text.iter().position(|span| !span.args.is_empty());
    match flags.and_then(|at| text.split_at_checked(at)) {
        Some((before, [flags, after @ ..])) => {
            tone.on(words(before)).with_command(&flags.args).with_remark(&words(after))
        }
        _ => tone.on(words(text)),
    }
}

pub fn terminal(page: &DiffPage, terminal: &mut Terminal) {
    for chart in &page.charts {
        if let Some(name) = &chart.name {
            let status = chart.status.map(|it| format!(" ({it})")).unwrap_or_default();
            let verdict = chart.verdict.as_ref().map(|it| format!(": {it}")).unwrap_or_default();
            terminal.gap();
            terminal.line(Tone::Strong.on(format!("{name}{status}{verdict}")));
        }
        for section in &chart.sections {
            terminal.gap();
            terminal.line(Tone::Strong.on(section.title));
            terminal.indented(1, |terminal| {
                section.items.iter().for_each(|item| terminal.branch(cell(Tone::Plain, item)));
            });
            for table in &section.tables {
                terminal.indented(1, |terminal| {
                    let when =
                        table.when.as_ref().map(|it| format!(", when {it}")).unwrap_or_default();
                    terminal.branch(Tone::Plain.on(format!("{}{when}", table.heading)));
                    let header: Vec<String> =
                        table.header.iter().map(|it| it.title().to_lowercase()).collect();
                    let toned = |(column, text): (&DiffColumn, &Spans)| match *column {
                        DiffColumn::Risk => cell(Tone::Bad, text),
                        DiffColumn::Rule
                        | DiffColumn::OldRule
                        | DiffColumn::Reason
                        | DiffColumn::Source => cell(Tone::Faint, text),
                        _ => cell(Tone::Plain, text),
                    };
                    let rows = table
                        .rows
                        .iter()
                        .map(|row| table.header.iter().zip(row).map(toned).collect());
                    terminal.wide_table(
                        &Vec::from_iter(header.iter().map(String::as_str)),
                        rows.collect(),
                    );
                });
            }
        }
        for manifests in &chart.manifests {
            terminal.gap();
            terminal.line(Tone::Strong.on(&manifests.title));
            terminal.verbatim(&manifests.text);
        }
    }
    terminal.gap();
    page.releases.iter().for_each(|line| terminal.branch(cell(Tone::Plain, line)));
    page.checked.iter().for_each(|it| terminal.line(Tone::Plain.on(it)));
    page.warnings.iter().for_each(|it| terminal.line(Tone::Bad.on(format!("Warning: {it}"))));
    terminal.line(Tone::Strong.on(&page.verdict));
}
