//! The formats that every report has.

use clap::ValueEnum;
use serde::Serialize;

use super::Terminal;
use crate::error::Result;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Table,
    #[value(alias = "md")]
    Markdown,
    Json,
    Yaml,
}

/// What a command found.
pub trait Report {
    /// The fields of the JSON or YAML object, other than `version`.
    fn data(&self) -> impl Serialize;
    fn terminal(&self, terminal: &mut Terminal);
    fn markdown(&self) -> Result<String>;
}

#[derive(Serialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    data: T,
}

impl Format {
    pub fn print(self, report: &impl Report) -> Result<()> {
        let data = || Versioned { version: 1, data: report.data() };
        super::print(match self {
            Format::Table => {
                let mut terminal = Terminal::for_stdout();
                report.terminal(&mut terminal);
                terminal.finish()
            }
            Format::Markdown => report.markdown()?,
            Format::Json => serde_json::to_string_pretty(&data())? + "\n",
            Format::Yaml => serde_yaml::to_string(&data())?,
        })
    }
}
