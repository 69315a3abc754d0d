mod report;

use permatrix_analysis::installer::{Terms, installer, parse_subject};

use super::Outcome;
use crate::args::{SourceArgs, VaryArgs};
use crate::error::Result;
use crate::output::{self, Format};
use report::InstallerReport;

/// Print the roles with which someone can install, upgrade, roll back and uninstall a release
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  permatrix installer ./chart --release shop -n apps --subject ServiceAccount/ci/deployer | kubectl apply -f -
  permatrix installer ./chart --release shop -n apps --subject Group/platform --all-values")]
pub struct Args {
    /// Who installs: User/NAME, Group/NAME, or ServiceAccount/[NAMESPACE/]NAME
    #[arg(long, value_name = "KIND/NAME")]
    subject: String,
    /// Use escalate and bind, instead of giving the installer all that the chart grants
    #[arg(long)]
    escalate: bool,
    /// Cover every configuration, and not only the values that are passed
    #[arg(long)]
    all_values: bool,
    /// Cover `helm test` too
    #[arg(long)]
    tests: bool,
    /// What to call the roles and bindings [default: installer:NAMESPACE:RELEASE]
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    role_name: Option<String>,
    /// How to print the report. kubectl applies all but markdown
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    vary: VaryArgs,
}

pub fn run(mut args: Args) -> Result<Outcome> {
    args.source.preset(&mut args.vary)?;
    let settings = args.source.settings();
    let terms = Terms {
        subject: parse_subject(&args.subject, &settings.namespace)?,
        name: args
            .role_name
            .unwrap_or_else(|| format!("installer:{}:{}", settings.namespace, settings.release)),
        escalates: args.escalate,
        all_values: args.all_values,
        with_tests: args.tests,
    };
    let (options, source) = (args.source.options(&args.vary)?, args.source.load()?);
    let installer = installer(&args.source.release_of(&source)?, &options, &terms)?;
    let report = InstallerReport { installer, terms, settings };
    // The manifests often go straight into kubectl, where nobody reads their comments.
    if args.source.release.is_none() {
        output::warning(
            "the roles name the objects of a release called release-name; pass --release",
        );
    }
    report.warnings().iter().for_each(output::warning);
    match args.format {
        Format::Table => output::print(report.manifests()?)?,
        format => format.print(&report)?,
    }
    Ok(Outcome::Passed)
}
