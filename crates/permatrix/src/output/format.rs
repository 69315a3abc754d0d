//! The formats that every report has.

use clap::ValueEnum;
use serde::Serialize;

use super::terminal::Terminal;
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
        super::print(self.text(report)?)
    }

    pub fn text(self, report: &impl Report) -> Result<String> {
        let data = || Versioned { version: 1, data: report.data() };
        Ok(match self {
            Format::Table => {
                let mut terminal = Terminal::for_stdout();
                report.terminal(&mut terminal);
                terminal.finish()
            }
            Format::Markdown => report.markdown()?,
            Format::Json => json(&data())?,
            Format::Yaml => yaml(&data())?,
        })
    }
}

pub fn json(data: &impl Serialize) -> Result<String> {
    Ok(without_commands(serde_json::to_string_pretty(data)? + "\n"))
}

/// CI runners obey `##[command]` anywhere in a line, so within JSON's strings it is spelled with an escape.
pub fn without_commands(text: String) -> String {
    if !text.contains("##") {
        return text;
    }
    text.replace("##[", r"##\u005b").replace("##vso[", r"##vso\u005b")
}

/// Text that a CI runner would obey needs quoted strings, and JSON is YAML that has only those.
fn yaml(data: &impl Serialize) -> Result<String> {
    let text = serde_yaml::to_string(data)?;
    let is_command = |line: &str| {
        line.trim_start().starts_with("::") || line.contains("##[") || line.contains("##vso[")
    };
    if text.lines().any(is_command) { json(data) } else { Ok(text) }
}
