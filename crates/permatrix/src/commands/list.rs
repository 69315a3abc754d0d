use permatrix_analysis::list::list;
use permatrix_analysis::permissions::Snapshot;
use permatrix_explore::Location;
use permatrix_rbac::{Permission, fold};
use serde::Serialize;
use serde_json::json;

use super::Outcome;
use crate::args::SourceArgs;
use crate::error::Result;
use crate::output;
use crate::output::{Format, Report, Section, Terminal, Tone, counted};

/// List the permissions of one configuration, and the lines that grant them
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  permatrix list ./chart -f production.yaml
  kubectl get clusterroles,clusterrolebindings -o yaml | permatrix list - --format json")]
pub struct Args {
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    source: SourceArgs,
}

pub fn run(mut args: Args) -> Result<Outcome> {
    args.source.preset(&mut Default::default())?;
    let source = args.source.load()?;
    let snapshot = list(&args.source.release_of(&source)?)?;
    snapshot.warnings.iter().for_each(output::warning);
    args.format.print(&Listing(snapshot))?;
    Ok(Outcome::Passed)
}

struct Listing(Snapshot);

#[derive(Serialize)]
struct ListData<'a> {
    permissions: Vec<ListEntry<'a>>,
    warnings: &'a [String],
}

#[derive(Serialize)]
struct ListEntry<'a> {
    #[serde(flatten)]
    permission: &'a Permission,
    sources: &'a [Location],
}

impl Listing {
    /// Each row with the lines that grant it.
    fn sections(&self) -> Vec<Section<Vec<String>>> {
        let rows = fold(&self.0.permissions).into_iter();
        output::sections(rows.map(|(row, at)| (row, at.iter().map(Location::to_string).collect())))
    }

    fn summary(&self) -> String {
        format!("{}.", counted(self.0.permissions.len(), "permission"))
    }
}

impl Report for Listing {
    fn data(&self) -> impl Serialize {
        let entries = self.0.permissions.iter();
        let entries = entries.map(|(permission, sources)| ListEntry { permission, sources });
        ListData { permissions: entries.collect(), warnings: &self.0.warnings }
    }

    fn terminal(&self, terminal: &mut Terminal) {
        for section in self.sections() {
            terminal.line(Tone::Strong.on(&section.heading));
            let rows = section.lines.iter().map(|line| {
                let sources = Tone::Faint.on(line.detail.join(" "));
                vec![Tone::Plain.on(&line.resource), Tone::Plain.on(&line.verbs), sources]
            });
            terminal.table(&["resource", "verbs", "source"], rows);
            terminal.gap();
        }
        terminal.line(Tone::Plain.on(self.summary()));
    }

    fn markdown(&self) -> Result<String> {
        let (sections, summary) = (self.sections(), self.summary());
        let context =
            json!({"sections": sections, "summary": summary, "warnings": self.0.warnings});
        output::markdown(include_str!("../../templates/list.md.jinja"), context)
    }
}
