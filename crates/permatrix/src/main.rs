//! The `permatrix` command line.

mod args;
mod commands;
mod error;
mod output;
mod study;

use std::process::ExitCode;
use std::thread;

use clap::Parser;

use crate::commands::{Command, Outcome};
use crate::error::{Error, Result};

/// Rendering is mostly small allocations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Templates may recurse as deep as the limits allow. Only the pages in use cost memory.
const MAIN_STACK: usize = 256 << 20;
const WORKER_STACK: usize = 64 << 20;

/// Tells which Kubernetes permissions a Helm chart grants, and under which values.
#[derive(Parser)]
#[command(
    version,
    args_override_self = true,
    after_help = "\
Example:
  permatrix render ./chart --set rbac.create=true

Exit status: 0 nothing to object to, 1 a gate tripped, 2 the input or the call is wrong."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    let command = Cli::parse().command;
    let runner = thread::Builder::new().stack_size(MAIN_STACK).spawn(move || command.run());
    let result = match runner.map(thread::JoinHandle::join) {
        Ok(Ok(result)) => result,
        Ok(Err(panic)) => std::panic::resume_unwind(panic),
        Err(error) => Err(Error::new(format!("cannot start a thread: {error}"))),
    };
    match result {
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
