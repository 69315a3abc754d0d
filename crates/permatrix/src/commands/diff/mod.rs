mod column;
mod data;
mod families;
mod gate;
mod inputs;
mod item;
mod links;
mod page;
mod pods;
mod print;
mod release_line;
mod repository;
mod setup;
mod spans;
mod tables;

use std::fs;
use std::path::PathBuf;

use permatrix_analysis::diff::{
    Diff, TextDiff, compare, compare_loose_files, compare_with_base, text_diffs,
};
use permatrix_chart::{Source, UserValues};
use permatrix_explore::Location;
use permatrix_fetch::Base;

use self::setup::{ChartSetup, ComparedFlags};
use super::Outcome;
use crate::args::{HelmArgs, VaryArgs};
use crate::error::{Error, Result};
use crate::output::{Format, Report, Terminal, shell_line};
use crate::policy;
use crate::repository::RepositoryArgs;
use gate::Gate;
use inputs::InputArgs;
use item::{Item, ItemKind};
use links::WebLinks;
use page::DiffPage;
use repository::{ReleaseChange, Review};

/// Say which permissions and pod privileges a change gains and loses, under any values
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  permatrix diff ./chart --base origin/main --format markdown --fail-on risk
  permatrix diff ./gitops-repository --base origin/main --fail-on gained
  permatrix diff repo/chart repo/chart --old-version 1.2.0 --new-version 1.3.0 -f production.yaml
  permatrix diff ./chart --old-values staging.yaml --new-values production.yaml")]
pub struct Args {
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Print Markdown from this minijinja template
    #[arg(long, value_name = "FILE", conflicts_with = "format")]
    template: Option<PathBuf>,
    /// Shorten Markdown to fewer bytes than this; the default fits a comment on GitHub
    #[arg(long, value_name = "BYTES", env = "PERMATRIX_MAX_SIZE", default_value_t = 65_536)]
    max_size: usize,
    /// Add a unified diff of the rendered RBAC objects
    #[arg(long)]
    show_manifests: bool,
    /// Exit with 1 on such a change, or if one cannot be ruled out
    #[arg(long, value_enum, value_name = "CHANGE", value_delimiter = ',')]
    fail_on: Vec<Gate>,
    /// Also show what the change does to this policy of `check`
    #[arg(long, value_name = "FILE", requires = "base")]
    policy: Option<PathBuf>,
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
    #[command(flatten)]
    repository: RepositoryArgs,
}

/// One chart's two sides, compared.
struct Compared {
    /// Its path in the repository with `--base`, or that of an archive in its folder.
    chart: Option<String>,
    part: ItemKind,
    /// `new` or `deleted`, if only one side has it.
    status: Option<&'static str>,
    diff: Diff,
    manifests: Vec<ManifestDiff>,
    links: WebLinks,
    release: Option<ReleaseChange>,
}

#[derive(Clone, serde::Serialize)]
struct ManifestDiff {
    title: String,
    text: String,
}

impl From<TextDiff> for ManifestDiff {
    fn from(TextDiff { args, text }: TextDiff) -> ManifestDiff {
        let with =
            if args.is_empty() { String::new() } else { format!(" with {}", shell_line(args)) };
        ManifestDiff { title: format!("RBAC objects{with}"), text }
    }
}

struct Comparison {
    charts: Vec<Compared>,
    /// What holds for the report as a whole.
    warnings: Vec<String>,
    policy_changes: Vec<String>,
    /// For a repository of releases.
    review: Option<Review>,
    template: Option<(PathBuf, String)>,
    max_size: usize,
}

const NEEDED: &str =
    "the chart needs those flags to render, so this change too may do more than is shown";
const SETTLED: &str = "those flags settle what this change leaves undecided, so it may do more than is shown; --no-config lists the places";

pub fn run(args: Args) -> Result<Outcome> {
    let read = |path: PathBuf| match fs::read_to_string(&path) {
        Ok(text) => Ok((path, text.trim_start_matches('\u{feff}').to_owned())),
        Err(error) => Err(Error::new(format!("{}: {error}", path.display()))),
    };
    let template = args.template.clone().map(read).transpose()?;

    let base = args.inputs.base(&args.helm)?;
    let values = args.inputs.values(&args.helm, base.as_deref())?;
    let mut warnings = Vec::from_iter(base.iter().flat_map(|base| base.warning.clone()));
    let mut policy_changes = Vec::new();
    if let Some((file, base)) = args.policy.as_ref().zip(base.as_deref()) {
        policy_changes = policy::load(file)?.changes_since(&policy::in_base(file, base));
    }
    let (review, mut charts) = match &base {
        Some(base) => repository::review(&args, base, &mut warnings)?.unzip(),
        None => args.repository.refuse_shard().map(|()| (None, None))?,
    };
    let charts = charts.get_or_insert_default();
    let is_left = |chart: Option<&str>| {
        review.as_ref().is_none_or(|it| chart.is_some_and(|chart| it.leaves(chart)))
    };
    args.inputs.for_each(&args.helm, base.clone(), &values, &is_left, |item| {
        let (diff, manifests) = match &item.part {
            ItemKind::Unread(reason) => (Diff::of_unread(reason), Vec::new()),
            _ => compare_item(&args, base.as_deref(), &item, &values, &mut warnings)?,
        };
        let Item { name, part, sources, links } = item;
        let status = match sources {
            [None, Some(_)] => Some("new"),
            [Some(_), None] => Some("deleted"),
            _ => None,
        };
        if part != ItemKind::Loose || diff.may_change_anything() || !diff.pods.privileges.is_empty()
        {
            charts.push(Compared {
                chart: name,
                part,
                status,
                diff,
                manifests,
                links,
                release: None,
            });
        }
        Ok(())
    })?;
    let trips = |gate: &Gate| charts.iter().any(|chart| gate.trips(&chart.diff));
    let outcome =
        if args.fail_on.iter().any(trips) { Outcome::GateTripped } else { Outcome::Passed };
    let format = if template.is_some() { Format::Markdown } else { args.format };
    let (charts, max_size) = (std::mem::take(charts), args.max_size);
    format.print(&Comparison { charts, warnings, policy_changes, review, template, max_size })?;
    Ok(outcome)
}

fn compare_item(
    args: &Args,
    base: Option<&Base>,
    Item { name, part, sources, .. }: &Item<'_>,
    values: &[UserValues; 2],
    warnings: &mut Vec<String>,
) -> Result<(Diff, Vec<ManifestDiff>)> {
    let ChartSetup { mut flags, narrowed, warnings: own } =
        ChartSetup::new(args, base, name.as_deref(), values)?;
    warnings.extend(own);
    let nothing = Source::Manifests(Vec::new());
    let both = sources.map(|it| it.unwrap_or(&nothing));
    let is_chart = both.iter().any(|it| matches!(it, Source::Chart(_)));
    if *part == ItemKind::Target
        && !is_chart
        && flags.values.iter().any(|it| !it.paths().is_empty())
    {
        return Err(Error::new("values need a chart, and both sides are plain manifests"));
    }
    let compare = |flags: &ComparedFlags| {
        let [old, new] = flags.releases(both);
        let compare = match part {
            ItemKind::Loose => compare_loose_files,
            _ if base.is_some() => compare_with_base,
            _ => compare,
        };
        compare(&old, &new, &flags.options)
    };
    let diff = match (compare(&flags), narrowed) {
        (Ok(mut diff), Some(narrowed)) if !diff.is_decided() => {
            diff.settle_by(compare(&narrowed)?);
            warnings.extend(diff.is_decided().then(|| SETTLED.to_owned()));
            diff
        }
        (Err(_), Some(narrowed)) => {
            flags = narrowed;
            warnings.push(NEEDED.to_owned());
            compare(&flags)?
        }
        (diff, _) => diff?,
    };
    let manifests = match args.show_manifests {
        true => text_diffs(flags.releases(both).each_ref(), &diff)
            .into_iter()
            .map(ManifestDiff::from)
            .collect(),
        false => Vec::new(),
    };
    Ok((diff, manifests))
}

impl Compared {
    /// What stands after its name in a report for people.
    fn label(&self) -> Option<&'static str> {
        match self.part {
            _ if self.release.is_some() => self.status,
            ItemKind::Loose => Some("files beside the charts"),
            ItemKind::Unread(_) => Some("unread"),
            _ => self.status,
        }
    }

    fn link(&self, in_old: bool, location: &Location) -> Option<String> {
        self.links.to(in_old, location)
    }
}

impl Report for Comparison {
    fn data(&self) -> impl serde::Serialize {
        data::DiffData::new(self)
    }

    fn terminal(&self, terminal: &mut Terminal) {
        print::terminal(&DiffPage::new(self), terminal);
    }

    fn markdown(&self) -> Result<String> {
        print::markdown(self)
    }
}
