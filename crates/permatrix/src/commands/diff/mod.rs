mod data;
mod families;
mod gate;
mod inputs;
mod manifests;
mod page;
mod print;
mod setup;
mod tables;

use std::fs;
use std::path::PathBuf;

use permatrix_analysis::diff::{Diff, compare, compare_with_base};
use permatrix_analysis::{Location, Side, Source};

use self::setup::Setup;
use super::Outcome;
use crate::args::{HelmArgs, VaryArgs};
use crate::error::{Error, Result};
use crate::output::{Format, Report, Terminal};
use gate::Gate;
use inputs::{InputArgs, Links};
use manifests::ManifestDiff;
use page::Page;
use permatrix_analysis::check::CONFIG_FILE;

/// Say which permissions a change gains and loses, under any values
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  permatrix diff ./chart --base origin/main --format markdown --fail-on risk
  permatrix diff repo/chart repo/chart --old-version 1.2.0 --new-version 1.3.0 -f production.yaml
  permatrix diff ./chart --old-values staging.yaml --new-values production.yaml")]
pub struct Args {
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Print Markdown from this minijinja template
    #[arg(long, value_name = "FILE", conflicts_with = "format")]
    template: Option<PathBuf>,
    /// Add a unified diff of the rendered RBAC objects
    #[arg(long)]
    show_manifests: bool,
    /// Exit with 1 on such a change, or if one cannot be ruled out
    #[arg(long, value_enum, value_name = "CHANGE", value_delimiter = ',')]
    fail_on: Vec<Gate>,
    #[command(flatten)]
    inputs: InputArgs,
    /// The release's name [default: release-name]
    #[arg(
        long,
        alias = "name-template",
        value_name = "NAME",
        help_heading = "Release and cluster"
    )]
    release: Option<String>,
    /// Ignore the permatrix.yaml beside Chart.yaml
    #[arg(long, help_heading = "Chart")]
    no_config: bool,
    #[command(flatten)]
    helm: HelmArgs,
    #[command(flatten)]
    vary: VaryArgs,
}

/// One chart's two sides, compared.
struct Compared {
    /// Its path in the repository, with `--base`.
    chart: Option<String>,
    /// `new` or `deleted`, if only one side has it.
    status: Option<&'static str>,
    diff: Diff,
    manifests: Vec<ManifestDiff>,
    links: Links,
}

struct Comparison {
    charts: Vec<Compared>,
    /// What holds for the report as a whole.
    warnings: Vec<String>,
    template: Option<(PathBuf, String)>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let read = |path: PathBuf| match fs::read_to_string(&path) {
        Ok(text) => Ok((path, text.trim_start_matches('\u{feff}').to_owned())),
        Err(error) => Err(Error::new(format!("{}: {error}", path.display()))),
    };
    let template = args.template.clone().map(read).transpose()?;

    let base = args.inputs.base(&args.helm)?;
    let values = args.inputs.values(&args.helm, base.as_deref())?;
    let nothing = Source::Manifests(Vec::new());
    let (mut charts, mut pin_warnings) = (Vec::new(), Vec::new());
    let mut warnings = args.inputs.for_each(&args.helm, base.clone(), &values, |chart, sources, links| {
let Setup { values, mut options, new_pins } = Setup::new(&args, base.as_deref(), chart.as_deref(), &values)?;
        let [old, new] = [0, 1]
            .map(|side| Side { source: sources[side].unwrap_or(&nothing), values: &values[side] });
        let is_chart = |side: &Side<'_>| matches!(side.source, Source::Chart(_));
        if !is_chart(&old) && !is_chart(&new) && values.iter().any(|it| !it.paths().is_empty()) {
            return Err(Error::new("values need a chart, and both sides are plain manifests"));
        }
        let compare = if chart.is_some() { compare_with_base } else { compare };
        let mut diff = compare(old, new, &options)?;
pin_warnings.extend(new_pins.iter().map(|pin| format!("{CONFIG_FILE} now pins {pin}, so later changes under other values of it go unreported")));
if !new_pins.is_empty() && !diff.is_decided() {
options.pin.extend(new_pins);
diff.settle_by(compare(old, new, &options)?);
}
        let manifests = match args.show_manifests {
            true => manifests::diffs([old, new], &options.settings, &diff),
            false => Vec::new(),
        };
        let status = sources.iter().zip(["new", "deleted"]).find(|(source, _)| source.is_none());
        charts.push(Compared { chart, status: status.map(|it| it.1), diff, manifests, links });
        Ok(())
    })?;
    warnings.append(&mut pin_warnings);
    let trips = |gate: &Gate| charts.iter().any(|chart| gate.trips(&chart.diff));
    let outcome =
        if args.fail_on.iter().any(trips) { Outcome::GateTripped } else { Outcome::Passed };
    let format = if template.is_some() { Format::Markdown } else { args.format };
    format.print(&Comparison { charts, warnings, template })?;
    Ok(outcome)
}

impl Compared {
    fn link(&self, in_old: bool, location: &Location) -> Option<String> {
        self.links.to(in_old, location)
    }
}

impl Report for Comparison {
    fn data(&self) -> impl serde::Serialize {
        data::Data::new(self)
    }

    fn terminal(&self, terminal: &mut Terminal) {
        print::terminal(&Page::new(self), terminal);
    }

    fn markdown(&self) -> Result<String> {
        print::markdown(self)
    }
}
