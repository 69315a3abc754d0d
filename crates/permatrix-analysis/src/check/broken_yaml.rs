//! Which line of a template broke the YAML. The parser often stops at another.

use permatrix_chart::{FileTable, RenderedFile};
use permatrix_explore::Location;
use permatrix_template::{GuardKind, RunRecord};
use permatrix_value::{Body, Cond, FileId, Site};

use super::context::chart_folder;

/// What one render with broken YAML shows about the cause.
#[derive(Default)]
pub(crate) struct Clues {
    /// Each line whose output has another joined on to it, with the line that did that.
    joins: Vec<(Location, Location)>,
    /// The line of the manifest's own chart at which the parser stops.
    stop: Option<Location>,
}

struct Rendered<'a> {
    sources: &'a FileTable,
    record: &'a RunRecord,
}

/// Text that is not blank, from one line of a template and on one line of the output.
struct TextRun {
    site: Site,
    output_line: u32,
    text: String,
}

impl Clues {
    pub fn new(file: &RenderedFile, sources: &FileTable, record: &RunRecord) -> Clues {
        let rendered = &Rendered { sources, record };
        let locate = |site: Site| Location {
            file: rendered.sources.get(site.file).path.clone(),
            line: site.line,
        };
        let runs = runs(file);
        let lines = runs.chunk_by(|one, other| one.output_line == other.output_line);
        let joins = lines.flat_map(|line| joined(line, rendered));
        let bytes = file.text.uniform(Cond::TRUE).unwrap_or_default();
        let error = permatrix_yaml::parse(&bytes, FileId::default()).err();
        let stop = error.and_then(|error| runs.iter().find(|run| run.output_line == error.line));
        Clues {
            joins: joins.map(|(run, culprit)| (locate(run.site), locate(culprit))).collect(),
            stop: stop.map(|run| locate(own_line(run.site, rendered))),
        }
    }

    /// The line to change, where nothing but this render is known.
    pub fn blamed(&self) -> Option<&Location> {
        let stop = self.stop.as_ref()?;
        Some(self.culprit(stop).unwrap_or(stop))
    }

    /// The line to change, if the fault is noticed at another. A library's helper only prints what it
    /// is given, where it is told to.
    pub fn culprit(&self, noticed: &Location) -> Option<&Location> {
        let join = self.joins.iter().find(|(line, _)| line == noticed).map(|(_, culprit)| culprit);
        let is_elsewhere =
            |stop: &&Location| chart_folder(&stop.file) != chart_folder(&noticed.file);
        join.or(self.stop.as_ref().filter(is_elsewhere))
    }
}

fn runs(file: &RenderedFile) -> Vec<TextRun> {
    let (mut runs, mut output_line) = (Vec::new(), 1);
    for piece in file.text.pieces() {
        let text = piece.literal().map(|it| it.text()).unwrap_or_default();
        for (further, part) in (0..).zip(text.split('\n')) {
            output_line += u32::from(further > 0);
            let further = if matches!(piece.body, Body::Source(_)) { further } else { 0 };
            let site = Site { line: piece.site.line + further, ..piece.site };
            if !part.trim().is_empty() {
                runs.push(TextRun { site, output_line, text: part.trim().to_owned() });
            }
        }
    }
    runs
}

/// Where `{{-` or `-}}` took the line break before a key or an item away.
fn joined<'r>(line: &'r [TextRun], rendered: &Rendered) -> Vec<(&'r TextRun, Site)> {
    let starts_entry = |run: &TextRun| {
        let first = run.text.split(' ').next().unwrap_or_default();
        first == "-" || first.len() > 1 && first.ends_with(':')
    };
    let follows_entry = |at: usize| {
        let (before, run) = (&line[at - 1], &line[at]);
        (before.site.file, before.site.line) != (run.site.file, run.site.line)
            && starts_entry(run)
            && line[..at].iter().any(|it| it.text.contains(':'))
    };
    let Some(at) = (1..line.len()).find(|at| follows_entry(*at)) else { return Vec::new() };
    let site = line[at].site;
    let earlier = includes(line[at - 1].site, rendered);
    let entered = includes(site, rendered).into_iter().rfind(|it| !earlier.contains(it));
    let culprit = entered.or_else(|| trimmer_above(site, rendered)).unwrap_or(site);
    line.iter().map(|run| (run, culprit)).collect()
}

/// The line above, if it ends in `-}}`.
fn trimmer_above(site: Site, rendered: &Rendered) -> Option<Site> {
    let text = rendered.sources.get(site.file).text.text();
    let above = (1..site.line).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let (line, _) = above.last().filter(|(_, line)| line.trim_end().ends_with("-}}"))?;
    Some(Site { line, ..site })
}

/// Innermost first.
fn includes(site: Site, rendered: &Rendered) -> Vec<Site> {
    let guards = rendered.record.guards(site.trail);
    guards.filter(|guard| guard.kind == GuardKind::Include).map(|guard| guard.site).collect()
}

/// The site, or for text from another chart's helper the line that asks for it.
fn own_line(site: Site, rendered: &Rendered) -> Site {
    let chart = |site: &Site| chart_folder(&rendered.sources.get(site.file).path);
    let callers = includes(site, rendered);
    let own = chart(callers.last().unwrap_or(&site));
    [site].into_iter().chain(callers).find(|it| chart(it) == own).unwrap_or(site)
}
