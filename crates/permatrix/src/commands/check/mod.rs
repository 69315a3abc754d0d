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
mod verdict;
mod wording;

use std::path::{Path, PathBuf};

use permatrix_analysis::check::{Policy, Tally};

use super::Outcome;
use crate::args::{SourceArgs, VaryArgs};
use crate::error::Result;
use crate::policy;
use crate::repository::RepositoryArgs;

pub(super) use base::Baseline;
pub(super) use explain::print as explain;
pub(super) use verdict::VerdictArgs;
pub(super) use wording::Findings;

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
    #[command(flatten)]
    verdict: VerdictArgs,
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
    args.verdict.give(&checked, &args.subject.source)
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
