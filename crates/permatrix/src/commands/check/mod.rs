mod base;
mod chart;
mod evidence;
mod explain;
mod github;
mod paths;
mod report;
mod repository;
mod sarif;
mod terminal;
mod wording;

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use permatrix_analysis::check::{Policy, Severity, Tally};

use super::Outcome;
use crate::args::{SourceArgs, VaryArgs};
use crate::error::Result;
use crate::output::Format;
use crate::repository::RepositoryArgs;
use crate::{output, policy};
use paths::Paths;

/// Find the values under which the RBAC is broken or dangerous
#[derive(clap::Args)]
#[command(
    mut_arg("chart", |chart| chart.required(false).required_unless_present("explain").default_value_if("explain", clap::builder::ArgPredicate::IsPresent, ".")),
    after_help = "\
Examples:
  permatrix check ./chart
  permatrix check ./chart --fail-on warning --format sarif > permatrix.sarif
  permatrix check ./gitops-repository --policy permatrix-policy.yaml --base origin/main
  permatrix check --explain missing-role"
)]
pub struct Args {
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: CheckFormat,
    /// Exit with status 1 if a finding is at least this severe
    #[arg(long, value_enum, value_name = "SEVERITY", default_value_t)]
    fail_on: SeverityGate,
    /// Hold every release to the approver's rules in this file, which nothing in a chart can waive
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Explain a rule, or list them all, and check nothing
    #[arg(long, value_name = "ID")]
    explain: Option<Option<String>>,
    /// For the pre-commit hook, which runs in any repository
    #[arg(long, hide = true)]
    if_repository: bool,
    #[command(flatten)]
    subject: SubjectArgs,
}

/// What is checked.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
struct SubjectArgs {
    /// Report only the findings that were not there where the work tree left this git revision
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Read this file instead of the permatrix.yaml beside Chart.yaml
    #[arg(long, value_name = "FILE", conflicts_with = "no_config")]
    config: Option<PathBuf>,
    #[command(flatten)]
    evidence: evidence::EvidenceArgs,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    vary: VaryArgs,
    #[command(flatten)]
    repository: RepositoryArgs,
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

pub fn run(mut args: Args) -> Result<Outcome> {
    if let Some(id) = &args.explain {
        explain::print(id.as_deref())?;
        return Ok(Outcome::Passed);
    }
    let policy = args.policy.as_deref().map(policy::load).transpose()?;
    let checked =
        match repository::check(&args.subject, policy.as_ref().zip(args.policy.as_deref()))? {
            Some(checked) => checked,
            None if args.if_repository => return Ok(Outcome::Passed),
            None => {
                chart::check_chart(&mut args.subject, policy.as_ref().zip(args.policy.as_deref()))?
            }
        };
    let (source, result) = (&args.subject.source, &checked.result);
    let paths = Paths::new(&source.chart);
    match args.format {
        CheckFormat::Table => Format::Table.print(&checked)?,
        CheckFormat::Markdown => Format::Markdown.print(&checked)?,
        CheckFormat::Json => Format::Json.print(&checked)?,
        CheckFormat::Yaml => Format::Yaml.print(&checked)?,
        CheckFormat::Sarif => output::print(sarif::log(result, &paths, &source.helm.values)?)?,
        CheckFormat::Github => output::print(github::annotations(&checked, &paths))?,
    }
    let trips = result.findings.iter().any(|finding| args.fail_on.stops(finding.severity));
    Ok(if trips { Outcome::GateTripped } else { Outcome::Passed })
}

/// Which exceptions a chart or a repository uses and lacks today.
pub fn tally(
    source: SourceArgs,
    vary: VaryArgs,
    repository: RepositoryArgs,
    policy: (&Policy, &Path),
) -> Result<Tally> {
    let mut subject = SubjectArgs {
        source,
        vary,
        repository,
        base: None,
        config: None,
        evidence: Default::default(),
    };
    match repository::check(&subject, Some(policy))? {
        Some(checked) => Ok(checked.tally),
        None => Ok(chart::check_chart(&mut subject, Some(policy))?.tally),
    }
}
