//! The last resort against a chart that is costly in a way that no other limit counts.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;

use crate::error::{Error, Result};
use crate::output::{end_progress, show_progress};

/// Templates may recurse as deep as the limits allow. Only the pages in use cost memory.
const STACK: usize = 128 << 20;
const INTERVAL: Duration = Duration::from_millis(20);
/// Work that takes longer shows progress.
const PATIENCE: Duration = Duration::from_secs(1);
/// An unoptimised build is about ten times as slow.
const SLOWNESS: u64 = if cfg!(debug_assertions) { 10 } else { 1 };

/// How much a command has to do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Load {
    OneRender,
    AllValues,
    /// Each core is allowed as much as one analysis.
    Parallel,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct Watchdog {
    /// Give up after this much processor time [default: 8 for render and list, else 30]
    #[arg(long, global = true, value_name = "SECONDS", env = "PERMATRIX_MAX_SECONDS")]
    max_seconds: Option<u64>,

    /// Give up on using this much memory
    #[arg(long, global = true, value_name = "MIB", default_value_t = 640)]
    #[arg(env = "PERMATRIX_MAX_MEMORY")]
    max_memory: usize,
}

impl Watchdog {
    /// Runs `work` on its own thread. After an error that thread may still be running.
    pub fn run<T: Send + 'static>(
        &self,
        load: Load,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let start = Instant::now();
        let (running, ended) = channel::<()>();
        let runner = thread::Builder::new().stack_size(STACK).spawn(move || {
            let _running = running;
            work()
        });
        let runner =
            runner.map_err(|error| Error::new(format!("cannot start a thread: {error}")))?;
        let cores = if load == Load::Parallel {
            thread::available_parallelism().map_or(1, Into::into)
        } else {
            1
        };
        while ended.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
            self.check(load, cores)?;
            if start.elapsed() > PATIENCE {
                show_progress();
            }
        }
        end_progress();
        runner.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    fn check(&self, load: Load, cores: usize) -> Result<()> {
        let usual = SLOWNESS * if load == Load::OneRender { 8 } else { 30 };
        let (max_seconds, max_memory) = (self.max_seconds.unwrap_or(usual), self.max_memory);
        let seconds = ProcessTime::try_now().map_or(0, |time| time.as_duration().as_secs());
        if seconds / cores as u64 >= max_seconds {
            return Err(Error::new(format!(
                "the work passes the limit of {max_seconds} s of processor time; raise it with --max-seconds"
            )));
        }
        let memory = memory_stats::memory_stats().map_or(0, |usage| usage.physical_mem >> 20);
        if memory / cores >= max_memory {
            return Err(Error::new(format!(
                "the work passes the limit of {max_memory} MiB of memory; raise it with --max-memory"
            )));
        }
        Ok(())
    }
}
