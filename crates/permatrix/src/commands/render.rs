use std::mem::ManuallyDrop;
use std::path::PathBuf;

use permatrix_chart::{Engine, Mode, Plan, Subcharts, manifests};

use super::Outcome;
use crate::args::HelmArgs;
use crate::error::Result;
use crate::output;

/// Print what `helm template` prints, without Helm
#[derive(clap::Args)]
#[command(
    allow_missing_positional = true,
    after_help = "\
Example:
  permatrix render my-release ./chart -f production.yaml --show-only templates/rbac.yaml"
)]
pub struct Args {
    /// The release's name [default: release-name]
    name: Option<String>,
    /// A chart's folder or .tgz, repo/name or oci://...
    chart: PathBuf,
    /// Print only the templates that match, such as templates/role*.yaml
    #[arg(short, long, value_name = "PATTERN")]
    show_only: Vec<String>,
    /// Also print the files in crds/
    #[arg(long)]
    include_crds: bool,
    /// Leave out hooks
    #[arg(long)]
    no_hooks: bool,
    /// Leave out test hooks
    #[arg(long)]
    skip_tests: bool,
    #[command(flatten)]
    helm: HelmArgs,
}

pub fn run(args: Args) -> Result<Outcome> {
    let chart = ManuallyDrop::new(args.helm.load(&args.chart)?);
    let settings = args.helm.settings(args.name.as_deref());
    let plan = Plan::new(&chart, &args.helm.user_values()?, &settings, Subcharts::AsConfigured)?;
    let options = manifests::Options {
        helm: settings.helm,
        show_only: args.show_only,
        crds: if args.include_crds { plan.crds() } else { Vec::new() },
        no_hooks: args.no_hooks,
        skip_tests: args.skip_tests,
    };
    // The process ends here, and freeing a chart takes a good part of the time of a render.
    let engine = ManuallyDrop::new(Engine::new(&chart, settings.helm));
    let manifests = plan.validate_during(|| {
        engine.prepare(&plan)?;
        let rendered = ManuallyDrop::new(engine.render(&plan, Mode::Exact)?);
        manifests::print(&rendered.texts(), &options)
    })?;
    plan.unchecked_schemas().iter().for_each(output::warning);
    output::print(manifests)?;
    Ok(Outcome::Passed)
}
