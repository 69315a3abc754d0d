use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use permatrix_chart::source::read_file;
use serde::Serialize;
use serde_json::{Map, Value as Json, json};

use super::Outcome;
use crate::error::{Error, Result};
use crate::output::{self, Format, Report, Terminal, Tone, counted};
use crate::repository::join;

/// Join the JSON reports that the jobs of --shard wrote
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  permatrix merge shard-*.json > report.json
  permatrix merge shard-*.json --format markdown")]
pub struct Args {
    /// One report for each shard
    #[arg(required = true, value_name = "REPORT")]
    reports: Vec<PathBuf>,
    /// How to print the whole; a table and Markdown have one line for each changed release and each finding
    #[arg(long, value_enum, default_value = "json")]
    format: Format,
}

struct Merged(Map<String, Json>);

fn list<'j>(report: &'j Map<String, Json>, key: &str) -> &'j [Json] {
    report.get(key).and_then(Json::as_array).map_or(&[], Vec::as_slice)
}

pub fn run(args: Args) -> Result<Outcome> {
    let mut shards = args.reports.iter().map(|it| read(it)).collect::<Result<Vec<_>>>()?;
    shards.sort_by_key(|it| it.1["shard"]["index"].as_u64());
    check_whole(&shards)?;
    // An exception is not needed if no shard needs it.
    let unused = |report: &Json| report["unusedExceptions"].as_array().cloned().unwrap_or_default();
    let mut unneeded = unused(&shards[0].1);
    unneeded.retain(|it| shards.iter().all(|(_, report)| unused(report).contains(it)));
    let mut all = Map::new();
    shards.into_iter().for_each(|(_, report)| join(&mut all, report));
    all.retain(|key, _| !matches!(&**key, "version" | "shard" | "unusedExceptions"));
    if !unneeded.is_empty() {
        join(&mut all, json!({"findings": unneeded}));
    }
    for (key, entries) in all.iter_mut().filter_map(|(key, it)| Some((&**key, it.as_array_mut()?)))
    {
        let mut seen = BTreeSet::new();
        entries.retain(|it| it.as_str().is_none_or(|text| seen.insert(text.to_owned())));
        if key == "releases" {
            entries.sort_by_cached_key(|it| it["id"].to_string());
        }
    }
    args.format.print(&Merged(all))?;
    Ok(Outcome::Passed)
}

fn read(path: &Path) -> Result<(String, Json)> {
    let name = path.display().to_string();
    let report: Json = serde_json::from_str(read_file(path)?.text().trim_start_matches('\u{feff}'))
        .map_err(|error| Error::new(format!("{name}: not JSON: {error}")))?;
    match report["version"] == 1 && report["shard"]["count"].is_u64() {
        true => Ok((name, report)),
        false => Err(Error::new(format!(
            "{name}: not a report of version 1 from --shard K/N --format json"
        ))),
    }
}

/// A whole with a shard missing would pass for complete.
fn check_whole(shards: &[(String, Json)]) -> Result<()> {
    let Some((first, model)) = shards.first() else { return Ok(()) };
    let kind = |it: &Json| {
        let commands = ["changes", "findings", "conditions", "permissions", "paths"]
            .map(|key| it[key].is_array());
        (commands, it["shard"]["count"].clone(), it["releaseCount"].clone())
    };
    if let Some((other, _)) = shards.iter().find(|it| kind(&it.1) != kind(model)) {
        return Err(Error::new(format!("{first} and {other} are not shards of one run")));
    }
    let count = model["shard"]["count"].as_u64().unwrap_or(0);
    let copies = |index: u64| shards.iter().filter(|it| it.1["shard"]["index"] == index).count();
    match (1..=count).find(|it| copies(*it) != 1) {
        Some(index) if copies(index) == 0 => {
            Err(Error::new(format!("the report of shard {index}/{count} is missing")))
        }
        Some(index) => Err(Error::new(format!("shard {index}/{count} is there twice"))),
        None => Ok(()),
    }
}

impl Merged {
    fn lines(&self) -> Vec<(String, String)> {
        let text = |entry: &Json, key: &str| entry[key].as_str().unwrap_or_default().to_owned();
        let place = |it: &Json| format!("{}:{}", text(it, "file"), it["line"]);
        let changed = list(&self.0, "releases").iter().filter(|it| it["summary"].is_string());
        let undecided = list(&self.0, "notes")
            .iter()
            .filter(|it| it["topic"] == "undecided" && it["release"].is_null());
        let findings = list(&self.0, "findings").iter();
        let unread = list(&self.0, "unread").iter().map(|it| {
            (place(it), format!("{} is unread: {}", text(it, "what"), text(it, "reason")))
        });
        let notes = list(&self.0, "policyChanges")
            .iter()
            .filter_map(|it| Some(("policy".to_owned(), it.as_str()?.to_owned())));
        (changed.map(|it| (text(it, "id"), text(it, "summary"))))
            .chain(undecided.map(|it| (text(it, "chart"), text(it, "message"))))
            .chain(findings.map(|it| {
                (
                    place(it),
                    format!(
                        "{} {}: {}",
                        text(it, "severity"),
                        text(it, "rule"),
                        text(it, "message")
                    ),
                )
            }))
            .chain(notes)
            .chain(unread)
            .collect()
    }

    fn closing(&self) -> String {
        let releases =
            list(&self.0, "releases").iter().filter(|it| it["tool"] != "manifests").count();
        format!("Checked {}; the JSON report has the details.", counted(releases, "release"))
    }
}

impl Report for Merged {
    fn data(&self) -> impl Serialize {
        &self.0
    }

    fn terminal(&self, terminal: &mut Terminal) {
        terminal.table(
            &[],
            self.lines()
                .into_iter()
                .map(|(name, words)| vec![Tone::Strong.on(name), Tone::Plain.on(words)]),
        );
        terminal.gap();
        terminal.line(Tone::Plain.on(self.closing()));
    }

    fn markdown(&self) -> Result<String> {
        output::markdown(
            include_str!("../../templates/merge.md.jinja"),
            json!({"lines": self.lines(), "closing": self.closing()}),
        )
    }
}
