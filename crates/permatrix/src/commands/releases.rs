use std::path::PathBuf;

use permatrix_analysis::unread::unread;
use permatrix_explore::{Location, ValuesPath};
use permatrix_fetch::gitops::{Loader, Repository, Tool};
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::Outcome;
use crate::error::Result;
use crate::output::{self, Caveat, Format, Report, Terminal, Tone, counted};
use crate::repository::{Missed, ReadArgs, ReleaseEntry};
use crate::watchdog;
use crate::workers::in_parallel;

/// List the releases of a Flux, Argo CD or helmfile repository, and all that cannot be read. It fetches nothing
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  permatrix releases .
  permatrix releases . --format yaml
  permatrix releases . --allow-exec --environment production")]
pub struct Args {
    /// A repository, or a folder in one
    #[arg(value_name = "REPO", default_value = ".")]
    repository: PathBuf,
    /// How to print the report; JSON and YAML have each release's merged values
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    read: ReadArgs,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Inventory {
    releases: Vec<Listed>,
    /// Those that the Kustomization of their folder does not list.
    not_applied: Vec<Listed>,
    unread: Vec<Missed>,
    /// The charts of the repository that no release installs.
    idle_charts: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    #[serde(flatten)]
    entry: ReleaseEntry,
    values: Json,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    values_files_in_chart: Vec<String>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let mut options = args.read.options()?;
    options.access.is_offline = true;
    watchdog::allow_for(1, 1);
    let repository = in_parallel(|| Repository::read(&args.repository, &options))??;
    let mut inventory = Inventory {
        releases: Vec::new(),
        not_applied: Vec::new(),
        unread: repository.unread.iter().map(|it| Missed::new(it, &repository)).collect(),
        idle_charts: repository.idle_charts.iter().map(|it| repository.shown_path(it)).collect(),
    };
    for release in &repository.releases {
        if release.tool != Tool::Manifests {
            let (entry, values) =
                (ReleaseEntry::new(release, &repository), release.values().clone());
            let values_files_in_chart =
                release.files_in_chart().into_iter().map(str::to_owned).collect();
            let list = if release.is_passed_over {
                &mut inventory.not_applied
            } else {
                &mut inventory.releases
            };
            list.push(Listed { entry, values, values_files_in_chart });
            continue;
        }
        // Other tools install from plain manifests too.
        for it in unread(&Loader::new(&options).load(release)?.release()) {
            let location =
                Location { file: repository.shown_path(&it.location.file), ..it.location };
            inventory.unread.push(Missed {
                location,
                what: it.what,
                reason: it.reason,
                cluster: release.cluster().into(),
            });
        }
    }
    args.format.print(&inventory)?;
    Ok(Outcome::Passed)
}

impl Inventory {
    fn rows(&self) -> Vec<[String; 5]> {
        let row = |Listed { entry, .. }: &Listed| {
            let [version, from] = [&entry.chart.version, &entry.chart.repository]
                .map(|it| it.clone().unwrap_or_default());
            [entry.id.clone(), entry.chart.name.clone(), version, from, entry.location.to_string()]
        };
        self.releases.iter().map(row).collect()
    }

    fn caveats(&self) -> Vec<Caveat> {
        let open = self.releases.iter().flat_map(|Listed { entry, .. }| {
            entry.open.iter().map(|it| {
                let path = if it.path.is_empty() {
                    "any value".into()
                } else {
                    ValuesPath::from_iter(&it.path).to_string()
                };
                (entry.id.clone(), format!("{path}, from {}", it.source))
            })
        });
        let idle =
            self.idle_charts.iter().map(|it| (it.clone(), "name it to examine it".to_owned()));
        let mut all = vec![
            Caveat::new("Open values, which vary", open),
            Caveat::new(
                "Releases that no Kustomization lists",
                self.not_applied
                    .iter()
                    .map(|it| (it.entry.location.to_string(), it.entry.chart.to_string())),
            ),
            Caveat::new("Charts that no release installs", idle),
            Caveat::new(
                "Unread",
                self.unread
                    .iter()
                    .map(|it| (it.location.to_string(), format!("{}: {}", it.title(), it.reason))),
            ),
        ];
        all.retain(|it| !it.is_empty());
        all
    }

    fn closing(&self) -> String {
        let unread = if self.unread.is_empty() {
            "nothing".into()
        } else {
            counted(self.unread.len(), "item")
        };
        format!("{}, and {unread} unread.", counted(self.releases.len(), "release"))
    }
}

impl Report for Inventory {
    fn data(&self) -> impl Serialize {
        self
    }

    fn terminal(&self, terminal: &mut Terminal) {
        let cells = |[id, chart, version, _, place]: [String; 5]| {
            vec![
                Tone::Strong.on(id),
                Tone::Plain.on(chart),
                Tone::Plain.on(version),
                Tone::Faint.on(place),
            ]
        };
        if !self.releases.is_empty() {
            terminal.table(
                &["release", "chart", "version", "declared at"],
                self.rows().into_iter().map(cells),
            );
        }
        self.caveats().iter().for_each(|caveat| caveat.print(terminal));
        terminal.gap();
        terminal.line(Tone::Plain.on(self.closing()));
    }

    fn markdown(&self) -> Result<String> {
        let template = concat!(
            include_str!("../../templates/caveats.md.jinja"),
            include_str!("../../templates/releases.md.jinja")
        );
        output::markdown(
            template,
            json!({"rows": self.rows(), "caveats": self.caveats(), "closing": self.closing()}),
        )
    }
}
