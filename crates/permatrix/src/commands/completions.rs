use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Outcome};
use crate::error::Result;
use crate::output;

/// Print a script that completes commands and flags in a shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  source <(permatrix completions bash)
  mkdir -p ~/.config/fish/completions && permatrix completions fish > ~/.config/fish/completions/permatrix.fish")]
pub struct Args {
    /// The shell that will read the script
    shell: Shell,
}

pub fn run(args: Args) -> Result<Outcome> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), env!("CARGO_PKG_NAME"), &mut script);
    output::print(script)?;
    Ok(Outcome::Passed)
}
