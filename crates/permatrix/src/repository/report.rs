//! One report with a part for each release or cluster.

use permatrix_fetch::gitops::Repository;
use serde::Serialize;
use serde_json::{Map, Value as Json, json};

use super::args::Selection;
use super::joined::{join, tagged};
use super::survey::{Missed, Survey};
use crate::error::Result;
use crate::output::{self, Caveat, Format, Report, Terminal, Tone, counted};

/// A report that is worded already, since its conditions do not outlast its thread's next release.
#[derive(Default, Serialize)]
pub struct Part {
    pub heading: String,
    text: String,
    pub notes: Vec<String>,
    #[serde(skip)]
    pub data: Json,
}

pub struct RepositoryReport {
    pub survey: Survey,
    pub parts: Vec<Part>,
    pub missed: Vec<Missed>,
    idle_charts: usize,
    /// The fields of a report without any part.
    pub empty: Json,
    /// What the parts come to.
    pub summary: String,
}

impl Part {
    pub fn new(
        format: Format,
        id: Option<&str>,
        heading: String,
        report: &impl Report,
    ) -> Result<Part> {
        let part = Part { heading, ..Part::default() };
        Ok(match format {
            Format::Table | Format::Markdown => Part { text: format.text(report)?, ..part },
            Format::Json | Format::Yaml => {
                let data = serde_json::to_value(report.data())?;
                Part { data: if let Some(id) = id { tagged(data, id) } else { data }, ..part }
            }
        })
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.text.contains(word)
    }
}

impl RepositoryReport {
    /// It starts with what the repository itself leaves unread.
    pub fn new(repository: &Repository, selection: &Selection, empty: Json) -> RepositoryReport {
        let unread = repository.unread.iter().filter(|_| selection.has_rest());
        let missed = unread.map(|it| Missed::new(it, repository)).collect();
        let survey = Survey::new(Vec::new(), repository, selection);
        RepositoryReport {
            idle_charts: repository.idle_charts.len(),
            survey,
            parts: Vec::new(),
            missed,
            empty,
            summary: String::new(),
        }
    }

    fn caveats(&self) -> Vec<Caveat> {
        let rows = self.missed.iter().map(|it| (it.location.to_string(), it.to_string()));
        Vec::from_iter(
            Some(Caveat::new("Unread, so permissions may be missing", rows))
                .filter(|it| !it.is_empty()),
        )
    }

    fn closing(&self) -> String {
        let unread = (!self.missed.is_empty())
            .then(|| format!("{} unread.", counted(self.missed.len(), "item")));
        let idle = (self.idle_charts > 0).then(|| {
            format!("Left out: {} that no release installs.", counted(self.idle_charts, "chart"))
        });
        let sentences =
            [self.summary.clone(), self.survey.sentence("Covered", |it| !it.is_manifests())];
        Vec::from_iter(sentences.into_iter().chain(unread).chain(idle)).join(" ").trim().to_owned()
    }
}

impl Report for RepositoryReport {
    fn data(&self) -> impl Serialize {
        let mut all = Map::new();
        join(&mut all, self.empty.clone());
        self.parts.iter().for_each(|part| join(&mut all, part.data.clone()));
        join(&mut all, json!({"unread": self.missed}));
        // The parts may have said more of each release.
        let listed =
            if all.contains_key("releases") { Vec::new() } else { self.survey.releases.clone() };
        join(&mut all, json!(self.survey.with_releases(listed)));
        all
    }

    fn terminal(&self, terminal: &mut Terminal) {
        for part in &self.parts {
            terminal.gap();
            terminal.line(Tone::Strong.on(format!("== {}", part.heading)));
            terminal.append(&part.text);
            part.notes.iter().for_each(|note| terminal.line(Tone::Plain.on(note)));
        }
        self.caveats().iter().for_each(|caveat| caveat.print(terminal));
        terminal.gap();
        terminal.line(Tone::Strong.on(self.closing()));
    }

    fn markdown(&self) -> Result<String> {
        let context =
            json!({"parts": self.parts, "caveats": self.caveats(), "closing": self.closing()});
        let template = concat!(
            include_str!("../../templates/caveats.md.jinja"),
            include_str!("../../templates/repository.md.jinja")
        );
        output::markdown(template, context)
    }
}
