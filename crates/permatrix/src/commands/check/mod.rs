mod base;
mod evidence;
mod explain;
mod github;
mod paths;
mod report;
mod sarif;
mod terminal;
mod wording;

use std::path::PathBuf;

use clap::ValueEnum;
use permatrix_analysis::check::{CONFIG_FILE, Config, Severity, check};
use permatrix_chart::{Release, Source};

use super::Outcome;
use crate::args::{SourceArgs, VaryArgs};
use crate::error::Result;
use crate::output;
use crate::output::Format;
use crate::presets::Presets;
use base::Baseline;
use paths::Paths;
use wording::Findings;

/// Find the values under which the RBAC is broken or dangerous
#[derive(clap::Args)]
#[command(
    mut_arg("chart", |chart| chart.required(false).required_unless_present("explain").default_value_if("explain", clap::builder::ArgPredicate::IsPresent, ".")),
    after_help = "\
Examples:
  permatrix check ./chart
  permatrix check ./chart --fail-on warning --format sarif > permatrix.sarif
  permatrix check --explain missing-role"
)]
pub struct Args {
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: CheckFormat,
    /// Exit with status 1 if a finding is at least this severe
    #[arg(long, value_enum, value_name = "SEVERITY", default_value_t)]
    fail_on: SeverityGate,
    /// Report only the findings that the chart did not have where it left this git revision
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Read this file instead of the permatrix.yaml beside Chart.yaml
    #[arg(long, value_name = "FILE", conflicts_with = "no_config")]
    config: Option<PathBuf>,
    /// Explain a rule, or list them all, and check nothing
    #[arg(long, value_name = "ID")]
    explain: Option<Option<String>>,
    #[command(flatten)]
    evidence: evidence::EvidenceArgs,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    vary: VaryArgs,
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
    let mut presets = match &args.config {
        Some(file) => {
            let (SourceArgs { helm, release, .. }, presets) =
                (&mut args.source, Presets::of_file(file)?);
            presets.apply(helm, release, &mut args.vary);
            presets
        }
        // A file that does not parse is refused below.
        None if Config::in_folder(&args.source.chart, &args.source.helm.load_options())
            .is_err() =>
        {
            Presets::default()
        }
        None => args.source.preset(&mut args.vary)?,
    };
    let base = args.base.as_deref().map(|it| Baseline::open(&args.source, it)).transpose()?;
    for what in base.iter().flat_map(|it| presets.drop_narrowings_since(&it.base)) {
        output::warning(format!("{what}, so faults under other values go unreported"));
    }
    let built = base.as_ref().map(Baseline::work_tree).transpose()?.flatten();
    built.iter().for_each(|it| args.source.helm.warn_of_newer_helm(it));
    let source = built.map_or_else(|| args.source.load(), Ok)?;
    let helm = &args.source.helm;
    let [old_values, values] = match &base {
        Some(base) => base.values(helm)?,
        None => [Default::default(), helm.user_values()?],
    };
    let options = args.source.options(&args.vary)?;
    let mut config = match &args.config {
        Some(file) => Config::load(file)?,
        None if args.source.no_config => Config::default(),
        None => Config::beside(&args.source.chart, &source, &helm.load_options())?,
    };
    let release = Release { source: &source, values, settings: args.source.settings() };
    args.evidence.add_to(&mut config, &release)?;
    let mut result = check(&release, &options, &config)?;
    let known = base.map(|base| {
        let file = args.config.clone().unwrap_or_else(|| args.source.chart.join(CONFIG_FILE));
        let config =
            if args.source.no_config { config.clone() } else { base.config(&file, &config) };
        let old = release.with_values(old_values);
        let judge = |source: &Source| check(&old.with_source(source), &options, &config);
        result.keep_new(&base.result(judge))
    });

    let (report, paths) = (Findings { result: &result, known }, Paths::new(&args.source.chart));
    match args.format {
        CheckFormat::Table => Format::Table.print(&report)?,
        CheckFormat::Markdown => Format::Markdown.print(&report)?,
        CheckFormat::Json => Format::Json.print(&report)?,
        CheckFormat::Yaml => Format::Yaml.print(&report)?,
        CheckFormat::Sarif => output::print(sarif::log(&result, &paths, &helm.values)?)?,
        CheckFormat::Github => output::print(github::annotations(&report, &paths))?,
    }
    let trips = result.findings.iter().any(|finding| args.fail_on.stops(finding.severity));
    Ok(if trips { Outcome::GateTripped } else { Outcome::Passed })
}
