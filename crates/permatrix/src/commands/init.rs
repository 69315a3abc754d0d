use permatrix_analysis::check::{CONFIG_FILE, starting_contract};

use super::Outcome;
use crate::args::{SourceArgs, VaryArgs};
use crate::error::{Error, Result};
use crate::output::{self, harmless};

/// Write a starting contract, permatrix.yaml, from what the chart grants today
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  permatrix init ./chart
  permatrix init chart-1.0.0.tgz --config contract.yaml")]
pub struct Args {
    /// Write this file instead of the permatrix.yaml beside Chart.yaml, or print the contract with -
    #[arg(long, value_name = "FILE")]
    config: Option<std::path::PathBuf>,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    vary: VaryArgs,
}

pub fn run(mut args: Args) -> Result<Outcome> {
    args.source.preset(&mut args.vary)?;
    let source = args.source.load()?;
    let release = args.source.release_of(&source)?;
    let path = match args.config {
        Some(path) => path,
        None if args.source.chart.is_dir() => args.source.chart.join(CONFIG_FILE),
        None => {
            return Err(Error::new(
                "only a folder can hold a contract; pass --config FILE, or --config - to print it",
            ));
        }
    };
    let (name, is_printed) = (path.display(), path.as_os_str() == "-");
    if !is_printed && path.symlink_metadata().is_ok() {
        return Err(Error::new(format!(
            "{name} exists, and is left as it is; --config - prints a fresh contract"
        )));
    }
    let options = args.source.options(&args.vary)?;
    let contract = starting_contract(&release, &options)?;
    if is_printed {
        output::print(contract)?;
    } else {
        output::create_file(&path, contract.as_bytes())
            .map_err(|error| Error::new(format!("{name}: {error}")))?;
        output::print(harmless(&format!("Wrote {name}.")) + "\n")?;
    }
    Ok(Outcome::Passed)
}
