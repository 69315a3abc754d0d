mod privilege;
mod report;
mod statement;

use permatrix_analysis::analyze::PodDetail;
use permatrix_analysis::why::{Explanation, PrivilegeExplanation};

use super::Outcome;
use super::analysis::analysed;
use crate::args::{SourceArgs, VaryArgs};
use crate::error::Result;
use crate::output::Format;

/// Tell when one permission or pod privilege is granted, by which lines, and how to turn it on and off
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  permatrix why ./chart get secrets
  permatrix why ./chart hostPathVolumes
  permatrix why ./chart create pods/exec -f production.yaml")]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// Such as get, create or escalate. Alone, a control of the Pod Security Standards, such as hostNamespaces
    #[arg(value_name = "VERB|CONTROL")]
    verb: String,
    /// As kubectl spells it: po, pods/exec, deployments.apps, or a URL such as /metrics
    resource: Option<String>,
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    vary: VaryArgs,
}

pub fn run(mut args: Args) -> Result<Outcome> {
    args.source.preset(&mut args.vary)?;
    let (options, source) = (args.source.options(&args.vary)?, args.source.load()?);
    let release = args.source.release_of(&source)?;
    let Some(resource) = &args.resource else {
        args.format.print(&PrivilegeExplanation::new(&release, &options, &args.verb)?)?;
        return Ok(Outcome::Passed);
    };
    let analysis =
        analysed(&release, &options, (std::slice::from_ref(resource), PodDetail::Nothing))?;
    let usual_names = match args.format {
        Format::Table | Format::Markdown => analysis.usual_names_without_collisions(),
        Format::Json | Format::Yaml => analysis.usual_names(),
    };
    let answer = Explanation::new(&analysis, &usual_names, &args.verb, resource)?;
    args.format.print(&report::WhyReport { analysis: &analysis, answer })?;
    Ok(Outcome::Passed)
}
