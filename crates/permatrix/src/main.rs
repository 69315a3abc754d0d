//! The `permatrix` command line.

mod args;
mod base_values;
mod commands;
mod error;
mod output;
mod study;
mod watchdog;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::{Command, Outcome};
use crate::error::Result;
use crate::watchdog::{Load, Watchdog};

/// Rendering is mostly small allocations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Templates may recurse as deep as the limits allow.
const WORKER_STACK: usize = 64 << 20;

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

Exit status: 0 nothing to object to, 1 a gate tripped, 2 the input or the call is wrong."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    watchdog: Watchdog,
}

fn main() -> ExitCode {
    let Cli { command, watchdog } = Cli::parse();
    let load = match command {
        Command::Render(_) | Command::List(_) => Load::OneRender,
        Command::Matrix(_) => Load::Parallel,
        _ => Load::AllValues,
    };
    match watchdog.run(load, || command.run()) {
        Ok(Outcome::Passed) => ExitCode::SUCCESS,
        Ok(Outcome::GateTripped) => ExitCode::from(1),
        Err(error) => {
            output::error(&error);
            ExitCode::from(2)
        }
    }
}

/// Runs work that uses rayon. The workers start only here, so other commands do not pay for them.
fn in_parallel<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().stack_size(WORKER_STACK).build()?;
    Ok(pool.install(work))
}
