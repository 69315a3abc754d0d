mod readme;
mod table;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use permatrix_analysis::analyze::ChartAnalysis;
use similar::TextDiff;

use super::Outcome;
use crate::args::{SourceArgs, VaryArgs};
use crate::error::{Error, Result};
use crate::output;
use crate::output::{Terminal, harmless};

const README: &str = "README.md";

/// Keep a table of permissions, conditions and reasons in the chart's README
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  permatrix docs ./chart
  permatrix docs ./chart --check

The table goes between <!-- permatrix:start --> and <!-- permatrix:end -->, which are added if need be.
A rule's reason is the comment above it in the template.")]
pub struct Args {
    /// Write nothing; show what is stale, and exit with status 1 if anything is
    #[arg(long)]
    check: bool,
    /// The Markdown file, or - to print the table [default: the chart's README.md]
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    vary: VaryArgs,
}

pub fn run(mut args: Args) -> Result<Outcome> {
    args.source.preset(&mut args.vary)?;
    let source = args.source.load()?;
    let release = args.source.release_of(&source)?;
    let path = args.file.map_or_else(|| readme_of(&args.source.chart), Ok)?;
    let options = args.source.options(&args.vary)?;
    let table = table::markdown(&ChartAnalysis::new(&release, &options, &[])?)?;
    match path.as_os_str() == "-" {
        true if args.check => Err(Error::new("--check needs a file to compare with")),
        true => output::print(table).map(|()| Outcome::Passed),
        false => update(&path, &table, args.check),
    }
}

fn readme_of(chart: &Path) -> Result<PathBuf> {
    let Ok(entries) = fs::read_dir(chart) else {
        return Err(Error::new(
            "only a folder has a README to update; pass --file FILE, or --file - to print the table",
        ));
    };
    let names = entries.flatten().map(|entry| entry.file_name());
    let path = chart.join(
        names.filter(|name| name.eq_ignore_ascii_case(README)).min().unwrap_or(README.into()),
    );
    // A chart must not choose which file is written.
    if path.is_symlink() {
        return Err(Error::new(format!(
            "{} is a link; to write through it, name it with --file",
            path.display()
        )));
    }
    Ok(path)
}

fn update(path: &Path, table: &str, only_check: bool) -> Result<Outcome> {
    let name = path.display().to_string();
    let failed = |cause: &dyn fmt::Display| Error::new(format!("{name}: {cause}"));
    let old = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        read => read.map_err(|error| failed(&error))?,
    };
    let new = readme::with_table(&old, table)
        .map_err(|(line, cause)| Error::new(format!("{name}:{line}: {cause}")))?;
    let mut lines = Vec::new();
    let outcome = if new == old {
        lines.push(format!("{name} is up to date."));
        Outcome::Passed
    } else if only_check {
        let (old, new) = (String::from_utf8_lossy(&old), String::from_utf8_lossy(&new));
        let diff = TextDiff::from_lines(&old, &new).unified_diff().context_radius(0).to_string();
        lines.extend(diff.lines().map(str::to_owned));
        lines.push(format!("{name} is stale; `permatrix docs` updates it."));
        Outcome::GateTripped
    } else {
        output::replace_file(path, &new).map_err(|error| failed(&error))?;
        lines.push(format!("Updated {name}."));
        Outcome::Passed
    };
    let mut terminal = Terminal::for_stdout();
    lines.iter().for_each(|line| terminal.verbatim(&harmless(line)));
    output::print(terminal.finish())?;
    Ok(outcome)
}
