//! One module for each command, with its `Args` and its `run`.

mod analysis;
mod analyze;
mod check;
mod completions;
mod diff;
mod docs;
mod filter;
mod init;
mod installer;
mod lint;
mod list;
mod man;
mod matrix;
mod merge;
mod minimize;
mod paths;
mod releases;
mod render;
mod why;

use clap::{Parser, Subcommand};

use crate::error::Result;
use crate::watchdog::Watchdog;

/// Tells which Kubernetes permissions a Helm chart grants, and under which values.
#[derive(Parser)]
#[command(
    version,
    args_override_self = true,
    after_help = "\
Examples:
  permatrix analyze ./chart
  permatrix diff ./chart --base origin/main
  permatrix check ./chart
  permatrix lint ./chart
  permatrix diff ./gitops-repository --base origin/main

Exit status: 0 nothing to object to, 1 a gate tripped, 2 the input or the call is wrong."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub watchdog: Watchdog,
}

#[derive(Subcommand)]
pub enum Command {
    Analyze(analyze::Args),
    Why(why::Args),
    Paths(paths::Args),
    Matrix(matrix::Args),
    Diff(diff::Args),
    Check(check::Args),
    Lint(lint::Args),
    List(list::Args),
    Releases(releases::Args),
    Merge(merge::Args),
    Minimize(minimize::Args),
    Installer(installer::Args),
    Init(init::Args),
    Docs(docs::Args),
    Render(render::Args),
    Completions(completions::Args),
    Man(man::Args),
}

/// How a command ended when its input was sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    GateTripped,
}

impl Command {
    pub fn run(self) -> Result<Outcome> {
        match self {
            Command::Analyze(args) => analyze::run(args),
            Command::Why(args) => why::run(args),
            Command::Paths(args) => paths::run(args),
            Command::Matrix(args) => matrix::run(args),
            Command::Diff(args) => diff::run(args),
            Command::Check(args) => check::run(args),
            Command::Lint(args) => lint::run(args),
            Command::List(args) => list::run(args),
            Command::Releases(args) => releases::run(args),
            Command::Merge(args) => merge::run(args),
            Command::Minimize(args) => minimize::run(args),
            Command::Installer(args) => installer::run(args),
            Command::Init(args) => init::run(args),
            Command::Docs(args) => docs::run(args),
            Command::Render(args) => render::run(args),
            Command::Completions(args) => completions::run(args),
            Command::Man(args) => man::run(args),
        }
    }
}
