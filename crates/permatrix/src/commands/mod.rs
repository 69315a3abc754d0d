//! One module for each command, with its `Args` and its `run`.

mod analyze;
mod check;
mod completions;
mod diff;
mod docs;
mod init;
mod list;
mod man;
mod matrix;
mod minimize;
mod render;
mod why;

use clap::Subcommand;

use crate::error::Result;

#[derive(Subcommand)]
pub enum Command {
    Analyze(analyze::Args),
    Why(why::Args),
    Matrix(matrix::Args),
    Diff(diff::Args),
    Check(check::Args),
    List(list::Args),
    Minimize(minimize::Args),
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
            Command::Matrix(args) => matrix::run(args),
            Command::Diff(args) => diff::run(args),
            Command::Check(args) => check::run(args),
            Command::List(args) => list::run(args),
            Command::Minimize(args) => minimize::run(args),
            Command::Init(args) => init::run(args),
            Command::Docs(args) => docs::run(args),
            Command::Render(args) => render::run(args),
            Command::Completions(args) => completions::run(args),
            Command::Man(args) => man::run(args),
        }
    }
}
