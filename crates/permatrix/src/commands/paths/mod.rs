mod mermaid;
mod report;
mod repository;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};
use permatrix_analysis::paths::{PathFilter, paths};
use permatrix_chart::Source;
use permatrix_rbac::paths::Target;

use super::Outcome;
use crate::args::{SourceArgs, VaryArgs};
use crate::error::{Error, Result};
use crate::output::{self, Format};
use crate::repository::RepositoryArgs;

const AND: &str = "--and";

/// Find the chains of allowed steps from each subject to cluster-admin, a node or all secrets
#[derive(Parser)]
#[command(
    args_override_self = true,
    after_help = "\
Examples:
  permatrix paths ./chart
  permatrix paths ./chart --target cluster-admin --format markdown
  permatrix paths ./ci -n ci -f ci.yaml --and ./operator -n operators --set webhook.enabled=true"
)]
pub struct Args {
    /// How to print the report [default: table]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Show only subjects whose kind, namespace or name has this text
    #[arg(long, value_name = "TEXT", value_delimiter = ',')]
    subject: Vec<String>,
    /// Show only the paths to this target
    #[arg(long, value_enum, value_delimiter = ',')]
    target: Vec<WantedTarget>,
    #[command(flatten)]
    source: SourceArgs,
    /// Further charts in the same cluster, with the same flags
    #[arg(value_name = "CHART")]
    others: Vec<PathBuf>,
    /// A further chart in the same cluster, followed by its own flags
    #[arg(long, value_name = "CHART [FLAGS]", num_args = 1.., allow_hyphen_values = true)]
    and: Vec<String>,
    #[command(flatten)]
    vary: VaryArgs,
    #[command(flatten)]
    repository: RepositoryArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum WantedTarget {
    ClusterAdmin,
    Node,
    AllSecrets,
}

pub fn run(first: Args) -> Result<Outcome> {
    let further = first.and.split(|word| word == AND).filter(|_| !first.and.is_empty());
    let further = Vec::from_iter(further.map(|words| {
        Args::parse_from(["permatrix paths ... --and".to_owned()].iter().chain(words))
    }));
    let is_alone = further.is_empty() && first.others.is_empty();
    let (mut format, mut filter, mut charts) = (Format::Table, PathFilter::default(), Vec::new());
    for args in [first].into_iter().chain(further) {
        format = args.format.unwrap_or(format);
        filter.subjects.extend(args.subject);
        filter.targets.extend(args.target.iter().map(|it| match it {
            WantedTarget::ClusterAdmin => Target::ClusterAdmin,
            WantedTarget::Node => Target::Node,
            WantedTarget::AllSecrets => Target::AllSecrets,
        }));
        if is_alone
            && let Some((repository, selection)) = args.repository.open(&args.source, &args.vary)?
        {
            return repository::run(format, &filter, &repository, &selection);
        }
        for chart in [args.source.chart.clone()].into_iter().chain(args.others) {
            let (mut source, mut vary) =
                (SourceArgs { chart, ..args.source.clone() }, args.vary.clone());
            source.preset(&mut vary)?;
            charts.push((source.load()?, source, vary));
        }
    }
    if charts.len() > 1 {
        name_releases(&mut charts)?;
    }
    let releases = charts
        .iter()
        .map(|(loaded, source, vary)| Ok((source.release_of(loaded)?, source.options(vary)?)));
    let found = paths(&releases.collect::<Result<Vec<_>>>()?, &filter)?;
    found.releases.iter().flat_map(|it| &it.warnings).for_each(output::warning);
    format.print(&found)?;
    Ok(Outcome::Passed)
}

/// Conditions tell the releases apart by their names, so each gets its chart's unless it has one.
fn name_releases(charts: &mut [(Source, SourceArgs, VaryArgs)]) -> Result<()> {
    let mut taken = Vec::new();
    for (index, (loaded, source, _)) in charts.iter_mut().enumerate() {
        let own = || {
            loaded.chart().map_or_else(
                || format!("manifests-{}", index + 1),
                |it| it.metadata.name.to_lowercase(),
            )
        };
        let name = source.release.get_or_insert_with(own).clone();
        if taken.contains(&name) {
            return Err(Error::new(format!(
                "two releases are called {name}; give one as {AND} CHART --release NAME"
            )));
        }
        taken.push(name);
    }
    Ok(())
}
