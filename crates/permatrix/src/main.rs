//! The `permatrix` command line.

mod args;
mod base_values;
mod commands;
mod error;
mod output;
mod presets;
mod study;
mod watchdog;

use std::process;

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

fn main() {
    let Cli { command, watchdog } = Cli::parse();
    let load = match command {
        Command::Render(_) | Command::List(_) => Load::OneRender,
        Command::Matrix(_) => Load::Parallel,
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

/// Runs work that uses rayon. The workers start only here, so other commands do not pay for them.
fn in_parallel<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().stack_size(WORKER_STACK).build()?;
    Ok(pool.install(work))
}
