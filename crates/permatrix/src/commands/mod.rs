//! One module for each command, with its `Args` and its `run`.

mod render;

use clap::Subcommand;

use crate::error::Result;

#[derive(Subcommand)]
pub enum Command {
    Render(render::Args),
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
            Command::Render(args) => render::run(args),
        }
    }
}
