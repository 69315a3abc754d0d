mod junit;
mod report;

use std::collections::BTreeSet;

use clap::ValueEnum;
use permatrix_analysis::matrix::{Matrix, ScenarioFlags};
use permatrix_chart::Release;

use super::Outcome;
use crate::args::SourceArgs;
use crate::error::{Error, Result};
use crate::output;
use crate::output::Format;
use crate::workers::in_parallel;

/// Show the permissions that are not the same in all scenarios
///
/// Without --scenario or --vary, the scenarios are the chart's defaults and its ci/*-values.yaml.
#[derive(clap::Args)]
#[command(
    mut_arg("chart", |chart| chart.help("A chart's folder or .tgz")),
    after_help = "\
Examples:
  permatrix matrix ./chart --vary rbac.create --vary mode=cluster,namespace
  permatrix matrix ./chart --scenario 'env/*.yaml' --fail-on-diff"
)]
pub struct Args {
    /// A values file, a folder of them, or a glob. A single file is compared with the defaults
    #[arg(long, value_name = "FILE")]
    scenario: Vec<String>,
    /// Try each of these values, in every combination; a bare PATH means true,false
    #[arg(long, value_name = "PATH[=A,B]")]
    vary: Vec<String>,
    /// Exit 1 if a permission differs or a scenario fails to render
    #[arg(long)]
    fail_on_diff: bool,
    /// How to print the report
    #[arg(long, default_value = "table")]
    format: MatrixFormat,
    #[command(flatten)]
    source: SourceArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum MatrixFormat {
    Table,
    #[value(alias = "md")]
    Markdown,
    Json,
    Yaml,
    Junit,
}

pub fn run(mut args: Args) -> Result<Outcome> {
    args.source.preset(&mut Default::default())?;
    let source = args.source.load()?;
    // Each scenario brings its own values.
    let release = Release { settings: args.source.settings(), ..Release::new(&source) };
    let flags = ScenarioFlags {
        shared: args.source.helm.value_flags(),
        files: args.scenario,
        vary: args.vary,
        load_options: args.source.helm.load_options(),
    };
    let (scenarios, warnings) = flags.scenarios(&release)?;
    warnings.iter().for_each(output::warning);
    let matrix = in_parallel(|| Matrix::new(&release, scenarios))??;
    let warnings: BTreeSet<_> = matrix.scenarios.iter().flat_map(|run| &run.warnings).collect();
    warnings.into_iter().for_each(output::warning);
    for unread in &matrix.unread {
        output::warning(format!("{}: it differs between scenarios, and {unread}", unread.location));
    }

    match args.format {
        MatrixFormat::Table => Format::Table.print(&matrix),
        MatrixFormat::Markdown => Format::Markdown.print(&matrix),
        MatrixFormat::Json => Format::Json.print(&matrix),
        MatrixFormat::Yaml => Format::Yaml.print(&matrix),
        MatrixFormat::Junit => {
            let name = source.chart().map_or("", |chart| &chart.metadata.name);
            output::print(junit::render(&matrix, name, args.fail_on_diff)?)
        }
    }?;
    if matrix.columns.is_empty() {
        return Err(Error::new("no scenario renders"));
    }
    let alike = matrix.permissions.is_empty()
        && matrix.unread.is_empty()
        && matrix.failures().next().is_none();
    Ok(if args.fail_on_diff && !alike { Outcome::GateTripped } else { Outcome::Passed })
}
