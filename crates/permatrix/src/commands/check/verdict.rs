//! How findings are printed, and which of them trip the gate.

use clap::ValueEnum;
use permatrix_analysis::check::Severity;

use super::paths::Paths;
use super::wording::Findings;
use super::{github, sarif};
use crate::args::SourceArgs;
use crate::commands::Outcome;
use crate::error::Result;
use crate::output::{self, Format};

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct VerdictArgs {
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: CheckFormat,
    /// Exit with status 1 if a finding is at least this severe
    #[arg(long, value_enum, value_name = "SEVERITY", default_value_t)]
    fail_on: SeverityGate,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum CheckFormat {
    #[default]
    Table,
    #[value(alias = "md")]
    Markdown,
    Json,
    Yaml,
    /// SARIF 2.1.0
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum SeverityGate {
    #[default]
    Error,
    Warning,
    Note,
    Never,
}

impl SeverityGate {
    fn stops(self, severity: Severity) -> bool {
        match self {
            SeverityGate::Error => severity >= Severity::Error,
            SeverityGate::Warning => severity >= Severity::Warning,
            SeverityGate::Note => true,
            SeverityGate::Never => false,
        }
    }
}

impl VerdictArgs {
    pub fn give(&self, checked: &Findings, source: &SourceArgs) -> Result<Outcome> {
        let result = &checked.result;
        let paths = Paths::new(&source.chart);
        match self.format {
            CheckFormat::Table => Format::Table.print(checked)?,
            CheckFormat::Markdown => Format::Markdown.print(checked)?,
            CheckFormat::Json => Format::Json.print(checked)?,
            CheckFormat::Yaml => Format::Yaml.print(checked)?,
            CheckFormat::Sarif => output::print(sarif::log(checked, &paths, &source.helm.values)?)?,
            CheckFormat::Github => output::print(github::annotations(checked, &paths))?,
        }
        let trips = result.findings.iter().any(|finding| self.fail_on.stops(finding.severity));
        Ok(if trips { Outcome::GateTripped } else { Outcome::Passed })
    }
}
