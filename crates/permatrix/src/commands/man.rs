use std::fs;
use std::path::PathBuf;

use clap::CommandFactory;

use super::{Cli, Outcome};
use crate::error::{Error, Result};

/// Write the man pages, one for each command
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  permatrix man ~/.local/share/man/man1")]
pub struct Args {
    /// Where the pages go. It is created if need be
    folder: PathBuf,
}

pub fn run(Args { folder }: Args) -> Result<Outcome> {
    fs::create_dir_all(&folder)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
        .map_err(|error| Error::new(format!("{}: {error}", folder.display())))?;
    Ok(Outcome::Passed)
}
