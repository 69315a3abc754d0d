//! The `permatrix` command line.

mod args;
mod base_values;
mod commands;
mod error;
mod output;
mod policy;
mod presets;
mod repository;
mod watchdog;
mod workers;

use std::process;

use clap::Parser;

use crate::commands::{Cli, Command, Outcome};
use crate::error::Result;
use crate::watchdog::Load;

/// Rendering is mostly small allocations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let Cli { command, watchdog } = Cli::parse();
    let load = match command {
        Command::Render(_) | Command::List(_) => Load::OneRender,
        Command::Matrix(_) | Command::Lint(_) => Load::Parallel,
        _ => Load::AllValues,
    };
    // The worker exits by itself. Waking this thread to do so takes a twentieth of a render.
    exit_with(watchdog.run(load, || exit_with(command.run())))
}

fn exit_with(result: Result<Outcome>) -> ! {
    output::end_progress();
    process::exit(match result {
        Ok(Outcome::Passed) => 0,
        Ok(Outcome::GateTripped) => 1,
        Err(error) => {
            output::error(&error);
            2
        }
    })
}
