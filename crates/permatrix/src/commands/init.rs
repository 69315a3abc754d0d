use std::path::{Path, PathBuf};

use permatrix_analysis::check::{
    CONFIG_FILE, POLICY_FILE, Policy, STARTING_POLICY, starting_contract, with_exceptions,
};
use permatrix_chart::source::read_file;

use super::{Outcome, check};
use crate::args::{SourceArgs, VaryArgs};
use crate::error::{Error, Result};
use crate::output::{self, counted, harmless};
use crate::repository::RepositoryArgs;

/// Write a starting contract, permatrix.yaml, from what the chart grants today; or a policy that passes today
#[derive(clap::Args)]
#[command(mut_arg("chart", |chart| chart.required(false).required_unless_present("policy").default_value_if("policy", clap::builder::ArgPredicate::IsPresent, ".")), after_help = "\
Examples:
  permatrix init ./chart
  permatrix init chart-1.0.0.tgz --config contract.yaml
  permatrix init ./gitops-repository --policy")]
pub struct Args {
    /// Write this file instead of the permatrix.yaml beside Chart.yaml, or print the contract with -
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Write a policy instead, or add to this one, with an exception for each of today's errors; - prints it
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = POLICY_FILE, conflicts_with = "config")]
    policy: Option<PathBuf>,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    vary: VaryArgs,
    #[command(flatten)]
    repository: RepositoryArgs,
}

pub fn run(mut args: Args) -> Result<Outcome> {
    if let Some(file) = args.policy.take() {
        return write_policy(args, file);
    }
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

fn write_policy(mut args: Args, mut file: PathBuf) -> Result<Outcome> {
    // In `init --policy REPO`, the folder is not the flag's.
    if file.is_dir() {
        args.source.chart = std::mem::replace(&mut file, POLICY_FILE.into());
    }
    let (name, is_printed) = (file.display(), file.as_os_str() == "-");
    let exists = !is_printed && file.exists();
    let before = if exists { read_file(&file)?.to_string() } else { STARTING_POLICY.to_owned() };
    let load = |text: &str| {
        Policy::load(&file, &|path: &Path| {
            if path == file { Ok(text.into()) } else { Ok(read_file(path)?) }
        })
    };
    let tally = check::tally(args.source, args.vary, args.repository, (&load(&before)?, &file))?;
    let after = with_exceptions(&before, &tally);
    load(&after).map_err(|error| {
        Error::new(format!("{name} is left as it is, since no exception can be added to it ({error}); write its `except` as a list with one `-` for each entry"))
    })?;
    if is_printed {
        output::print(after)?;
    } else {
        output::replace_file(&file, after.as_bytes())
            .map_err(|error| Error::new(format!("{name}: {error}")))?;
        let added = counted(tally.lacking(), if exists { "more exception" } else { "exception" });
        output::print(harmless(&format!("Wrote {name}, with {added}.")) + "\n")?;
    }
    Ok(Outcome::Passed)
}
