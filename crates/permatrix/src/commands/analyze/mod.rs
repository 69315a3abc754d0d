mod by_subject;
mod by_value;
mod data;
mod explorer;
mod families;
mod lines;
mod pod_data;
mod pods;
mod report;
mod repository;

use clap::ValueEnum;
use permatrix_analysis::analyze::{ChartAnalysis, Filter, Holding, PodDetail, effects, holdings};
use permatrix_analysis::permissions::UsualNames;

use super::Outcome;
use super::analysis::analysed;
use super::filter::FilterArgs;
use crate::args::{SourceArgs, VaryArgs};
use crate::error::Result;
use crate::output;
use crate::output::{Format, Report, Terminal};
use crate::repository::RepositoryArgs;
use data::AnalyzeData;
use pods::PodPage;
use report::AnalyzePage;

/// Find every permission that any values can grant, and every pod privilege, each with its condition
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  permatrix analyze ./chart
  permatrix analyze ./chart --by value
  permatrix analyze ./chart --format html > permissions.html
  permatrix analyze ./chart --resource secrets --verb get,list -f production.yaml")]
pub struct Args {
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: AnalyzeFormat,
    /// What to group the permissions by
    #[arg(long, value_enum, default_value_t)]
    by: Grouping,
    /// Sum nothing up: show long lists, repeats, built-in roles and restricted controls in full, and in JSON every name
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    vary: VaryArgs,
    #[command(flatten)]
    repository: RepositoryArgs,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum AnalyzeFormat {
    #[default]
    Table,
    #[value(alias = "md")]
    Markdown,
    Json,
    Yaml,
    /// One page on which to try values out
    Html,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Grouping {
    /// What each subject has, and when
    #[default]
    Subject,
    /// What each value grants and takes away
    Value,
}

struct Overview<'r> {
    analysis: ChartAnalysis<'r>,
    filter: Filter,
    by: Grouping,
    shows_all: bool,
    /// Folding names takes time, so it waits until a format needs it.
    folded: std::cell::OnceCell<(UsualNames, Vec<Holding>)>,
}

pub fn run(mut args: Args) -> Result<Outcome> {
    // The page is for one chart, and takes a repository for manifests with releases that are unread.
    if let Some(format) = args.format.common()
        && let Some((repository, selection)) = args.repository.open(&args.source, &args.vary)?
    {
        return repository::run(&args, format, &repository, &selection);
    }
    args.source.preset(&mut args.vary)?;
    let (options, source) = (args.source.options(&args.vary)?, args.source.load()?);
    let release = args.source.release_of(&source)?;
    let pods = match args.format {
        _ if args.filter.names_actions() => PodDetail::Nothing,
        AnalyzeFormat::Html => PodDetail::Accounts,
        _ => PodDetail::Privileges,
    };
    let mut analysis = analysed(&release, &options, (&args.filter.resource, pods))?;
    if matches!(args.format, AnalyzeFormat::Html) {
        analysis.vary_outside_roles();
    }
    let filter = args.filter.resolve(&analysis)?;
    let folded = Default::default();
    let overview = Overview { analysis, filter, by: args.by, shows_all: args.all, folded };
    match args.format.common() {
        Some(format) => format.print(&overview)?,
        None => output::print(explorer::page(&overview.analysis, &overview.filter, &args)?)?,
    }
    Ok(Outcome::Passed)
}

impl AnalyzeFormat {
    fn common(self) -> Option<Format> {
        match self {
            AnalyzeFormat::Table => Some(Format::Table),
            AnalyzeFormat::Markdown => Some(Format::Markdown),
            AnalyzeFormat::Json => Some(Format::Json),
            AnalyzeFormat::Yaml => Some(Format::Yaml),
            AnalyzeFormat::Html => None,
        }
    }
}

impl Overview<'_> {
    fn folded(&self) -> &(UsualNames, Vec<Holding>) {
        self.folded.get_or_init(|| {
            let usual_names = self.analysis.usual_names();
            let holdings = holdings(&self.analysis, &usual_names, &self.filter, self.shows_all);
            (usual_names, holdings)
        })
    }

    fn page(&self) -> AnalyzePage {
        let (analysis, usual_names) =
            (&self.analysis, &self.analysis.usual_names_without_collisions());
        let holdings = &holdings(analysis, usual_names, &self.filter, self.shows_all);
        let shows_all = self.shows_all || self.filter.names_actions();
        let sections = match self.by {
            Grouping::Subject => by_subject::sections(analysis, holdings, shows_all),
            Grouping::Value => effects(analysis, holdings, self.shows_all)
                .iter()
                .map(|it| by_value::section(it, analysis, shows_all))
                .collect(),
        };
        let colliding =
            usual_names.colliding_values(&analysis.space, &|held| self.filter.admits(held));
        AnalyzePage::new(analysis, usual_names, holdings, sections, &colliding)
            .with_pods(PodPage::new(analysis, &self.filter, self.shows_all))
    }
}

impl Report for Overview<'_> {
    fn data(&self) -> impl serde::Serialize {
        let by_value = || effects(&self.analysis, &self.folded().1, true);
        let ChartAnalysis { space, model, scope, .. } = &self.analysis;
        let mut held = match self.shows_all {
            true => Vec::new(),
            false if self.by == Grouping::Value => self.folded().0.free_names(space, model, scope),
            false => self.analysis.usual_names().free_names(space, model, scope),
        };
        let deciding = self.analysis.pod_dimensions();
        held.retain(|it| !deciding.contains(it));
        AnalyzeData::new(
            &self.analysis,
            &self.filter,
            &held,
            (self.by == Grouping::Value).then(by_value),
        )
    }

    fn terminal(&self, terminal: &mut Terminal) {
        self.page().print(terminal);
    }

    fn markdown(&self) -> Result<String> {
        self.page().markdown()
    }
}
