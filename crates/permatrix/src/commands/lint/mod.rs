mod scenarios;

use std::path::{Path, PathBuf};

use permatrix_analysis::check::Config;
use permatrix_analysis::lint::{Extras, lint};
use permatrix_chart::source::read_file;
use permatrix_chart::{Release, Source};

use super::Outcome;
use super::check::{Baseline, Findings, VerdictArgs, explain};
use crate::args::{SourceArgs, VaryArgs};
use crate::error::{Error, Result};
use crate::output;
use crate::presets::Presets;

/// Find the values under which the chart crashes or prints what Kubernetes rejects, and those that do nothing
#[derive(clap::Args)]
#[command(
    mut_arg("chart", |chart| chart.help("A chart's folder or .tgz, repo/name or oci://...").required(false).required_unless_present("explain").default_value_if("explain", clap::builder::ArgPredicate::IsPresent, ".")),
    after_help = "\
Examples:
  permatrix lint ./chart
  permatrix lint ./chart --base origin/main --format github
  permatrix lint ./chart -f production.yaml --pin '*'
  permatrix lint ./chart --write-scenarios ./chart/ci"
)]
pub struct Args {
    #[command(flatten)]
    verdict: VerdictArgs,
    /// Explain a rule, or list them all, and check nothing
    #[arg(long, value_name = "ID")]
    explain: Option<Option<String>>,
    /// Report only the findings that were not there where the work tree left this git revision
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Read this file instead of the permatrix.yaml beside Chart.yaml
    #[arg(long, value_name = "FILE", conflicts_with = "no_config")]
    config: Option<PathBuf>,
    /// Judge custom resources by the definitions in this file or folder too
    #[arg(long, value_name = "PATH")]
    crds: Vec<PathBuf>,
    /// Add values files to this folder that take the branches which its present ones miss
    #[arg(long, value_name = "DIR")]
    write_scenarios: Option<PathBuf>,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    vary: VaryArgs,
}

pub fn run(mut args: Args) -> Result<Outcome> {
    if let Some(id) = &args.explain {
        explain(id.as_deref())?;
        return Ok(Outcome::Passed);
    }
    let typed_files = args.source.helm.values.clone();
    let mut presets = match &args.config {
        Some(file) => {
            let presets = Presets::of_file(file)?;
            presets.apply(&mut args.source.helm, &mut args.source.release, &mut args.vary);
            presets
        }
        None => args.source.preset(&mut args.vary)?,
    };
    let base = args.base.as_deref().map(|it| Baseline::open(&args.source, it)).transpose()?;
    for what in base.iter().flat_map(|it| presets.drop_narrowings_since(&it.base)) {
        output::warning(format!("{what}, so faults under other values go unreported"));
    }
    let built = base.as_ref().map(Baseline::work_tree).transpose()?.flatten();
    let source = built.map_or_else(|| args.source.load(), Ok)?;
    let helm = &args.source.helm;
    let [old_values, values] = match &base {
        Some(base) => base.values(helm)?,
        None => [Default::default(), helm.user_values()?],
    };
    let config = match &args.config {
        Some(file) => Config::load(file)?,
        None if args.source.no_config => Config::default(),
        None => Config::beside(&args.source.chart, &source, &helm.load_options())?,
    };
    let options = args.source.options(&args.vary)?;
    let release = Release { source: &source, values, settings: args.source.settings() };
    let (files, pipes): (Vec<_>, Vec<_>) =
        typed_files.iter().map(Path::new).partition(|it| it.is_file());
    for pipe in pipes {
        output::warning(format!(
            "{} can be read only once, so its keys are not examined",
            pipe.display()
        ));
    }
    let mut extras = Extras {
        crds: args.crds.iter().map(|it| definitions(it)).collect::<Result<Vec<_>>>()?.concat(),
        values_files: files.into_iter().map(named_text).collect::<Result<_>>()?,
        present_scenarios: args
            .write_scenarios
            .as_deref()
            .map(|it| scenarios::present(it, &release))
            .transpose()?,
    };
    let (mut result, coverage) = lint(&release, &options, &config, &extras)?;
    let mut report = Findings { is_lint: true, ..Findings::default() };
    if let Some((folder, coverage)) = args.write_scenarios.as_deref().zip(coverage) {
        let written = scenarios::write(folder, &coverage)?;
        result.notes.extend(scenarios::notes(folder, &coverage, &written));
        report.scenarios = Some(
            serde_json::json!({"branches": coverage.branches, "missed": coverage.missed, "written": written}),
        );
    }
    if let Some(base) = base {
        let old = release.with_values(old_values);
        extras.present_scenarios = None;
        let judge =
            |source: &Source| Ok(lint(&old.with_source(source), &options, &config, &extras)?.0);
        report.known = Some(result.keep_new(&base.result(judge)));
    }
    args.verdict.give(&report.with(result), &args.source)
}

fn named_text(path: &Path) -> Result<(String, String)> {
    Ok((path.to_string_lossy().into_owned(), read_file(path)?.to_string()))
}

fn definitions(path: &Path) -> Result<Vec<(String, String)>> {
    if !path.is_dir() {
        return Ok(vec![named_text(path)?]);
    }
    let files = scenarios::files_in(path, &[".yaml", ".yml", ".json"])?;
    if files.is_empty() {
        return Err(Error::new(format!("--crds {}: it has no YAML or JSON file", path.display())));
    }
    files.iter().map(|it| named_text(it)).collect()
}
