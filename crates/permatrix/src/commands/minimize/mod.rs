mod report;

use clap::{ArgGroup, ValueEnum};
use permatrix_analysis::minimize;
use permatrix_analysis::minimize::Wishes;
use permatrix_rbac::pods::Level;
use std::collections::BTreeSet;

use super::Outcome;
use crate::args::{SourceArgs, VaryArgs};
use crate::error::Result;
use crate::output;
use crate::output::{Format, counted};
use report::MinimizeReport;

/// Find the fewest changes to the values that take permissions or privileges away, as a values file
#[derive(clap::Args)]
#[command(group(ArgGroup::new("unwanted").required(true).multiple(true)))]
#[command(after_help = "\
Examples:
  permatrix minimize ./chart --without 'read secrets' --cluster-wide > least.yaml
  permatrix minimize ./chart --without-risk high --keep metrics
  permatrix minimize ./chart --level restricted

The exit status is 1 if something that was to go remains.")]
pub struct Args {
    /// Take this away: 'get secrets', 'create,get pods/exec'. The verb may be read, write or *
    #[arg(long, value_name = "'VERBS RESOURCE'", group = "unwanted")]
    without: Vec<String>,
    /// Take away the risks of this severity or worse (low, medium, high, critical), or one risk
    #[arg(long, value_name = "SEVERITY|ID", value_delimiter = ',', group = "unwanted")]
    without_risk: Vec<String>,
    /// Make the workloads meet this level of the Pod Security Standards
    #[arg(long, value_enum, group = "unwanted")]
    level: Option<WantedLevel>,
    /// Only take away what is granted cluster-wide
    #[arg(long)]
    cluster_wide: bool,
    /// Leave this value, and all beneath it, as it is
    #[arg(long, value_name = "PATH")]
    keep: Vec<String>,
    /// How to print the answer
    #[arg(long, value_enum, default_value_t)]
    format: AnswerFormat,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    vary: VaryArgs,
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
enum AnswerFormat {
    /// A values file, with the report in its comments
    #[default]
    #[value(alias = "yaml")]
    Values,
    Table,
    #[value(alias = "md")]
    Markdown,
    Json,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum WantedLevel {
    Baseline,
    Restricted,
}

pub fn run(mut args: Args) -> Result<Outcome> {
    args.source.preset(&mut args.vary)?;
    let source = args.source.load()?;
    let release = args.source.release_of(&source)?;
    let options = args.source.options(&args.vary)?;
    let Args { without, without_risk: without_risks, cluster_wide, keep, .. } = args;
    let level = args.level.map(|it| match it {
        WantedLevel::Baseline => Level::Baseline,
        WantedLevel::Restricted => Level::Restricted,
    });
    let wishes = Wishes { without, without_risks, cluster_wide, keep, level };
    let minimized = minimize(&release, &options, &wishes)?;
    let has_pins = !release.values.paths().is_empty() || !options.pin.is_empty();
    let answer = MinimizeReport { minimized: &minimized, has_pins };
    match args.format {
        AnswerFormat::Values => output::print(answer.values_file()),
        AnswerFormat::Table => Format::Table.print(&answer),
        AnswerFormat::Markdown => Format::Markdown.print(&answer),
        AnswerFormat::Json => Format::Json.print(&answer),
    }?;
    let permissions = minimized.remaining.values().map(Vec::len).sum();
    let workloads =
        BTreeSet::from_iter(minimized.level.iter().flat_map(|it| &it.short).map(|it| &it.workload))
            .len();
    if permissions > 0 {
        output::warning(format!("{} could not be removed", counted(permissions, "permission")));
    }
    if workloads > 0 {
        output::warning(format!("{} could not reach the level", counted(workloads, "workload")));
    }
    Ok(if permissions + workloads == 0 { Outcome::Passed } else { Outcome::GateTripped })
}
