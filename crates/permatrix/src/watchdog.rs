//! The last resort against a chart that is costly in a way that no other limit counts.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use permatrix_chart::Pass;

use crate::error::{Error, Result};
use crate::output::show_progress;

/// Templates may recurse as deep as the limits allow. Only the pages in use cost memory.
const STACK: usize = 128 << 20;
const INTERVAL: Duration = Duration::from_millis(20);
/// Work that takes longer shows progress.
const PATIENCE: Duration = Duration::from_secs(1);
/// An unoptimised build is about ten times as slow.
const SLOWNESS: u64 = if cfg!(debug_assertions) { 10 } else { 1 };

/// The processor time for one run of the templates or one use of a schema, and for a whole command.
const PASS_SECONDS: u64 = 8 * SLOWNESS;
const COMMAND_SECONDS: u64 = 30 * SLOWNESS;

/// The MiB allowed for each core after the first. A render of a large chart takes about 10.
const MEMORY_PER_CORE: usize = 32;

/// The same for each thread that analyses releases of its own.
const MEMORY_PER_WORKER: usize = 384;

static RELEASES: AtomicUsize = AtomicUsize::new(0);
static WORKERS: AtomicUsize = AtomicUsize::new(0);

/// A repository is allowed the time of one analysis for each release, unless the user has set a limit.
pub fn allow_for(releases: usize, workers: usize) {
    RELEASES.fetch_add(releases, Ordering::Relaxed);
    WORKERS.fetch_max(workers, Ordering::Relaxed);
}

/// How much a command has to do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Load {
    OneRender,
    AllValues,
    /// Each core is allowed as much time as one analysis, and a little more memory.
    Parallel,
}

/// The processor time used so far.
#[derive(Default)]
struct Clock {
    total: Duration,
    /// The pass over the chart that was last seen under way.
    pass: Option<usize>,
    /// One core's share since that pass was first seen. Other cores may be in passes of their own.
    in_pass: Duration,
}

impl Clock {
    fn advance(&mut self, total: Duration, waited: Duration, pass: Option<usize>) {
        let goes_on = pass.is_some() && pass == self.pass;
        let in_pass = self.in_pass + total.saturating_sub(self.total).min(waited);
        *self = Clock { total, pass, in_pass: if goes_on { in_pass } else { Duration::ZERO } };
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct Watchdog {
    /// Give up after this much processor time [default: 8 for each render, 30 in all]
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
        let (mut clock, mut last) = (Clock::default(), start);
        while ended.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
            let now = ProcessTime::try_now().map_or(Duration::ZERO, |time| time.as_duration());
            let waited = std::mem::replace(&mut last, Instant::now()).elapsed();
            clock.advance(now, waited, Pass::current());
            self.check_time(load, cores, &clock)?;
            self.check_memory(cores)?;
            if start.elapsed() > PATIENCE {
                show_progress();
            }
        }
        runner.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    fn check_time(&self, load: Load, cores: usize, clock: &Clock) -> Result<()> {
        let passed = |what: &str, limit: u64| {
            Err(Error::new(format!(
                "{what} passes the limit of {limit} s of processor time; raise it with --max-seconds"
            )))
        };
        let usual = if load == Load::OneRender { PASS_SECONDS } else { COMMAND_SECONDS };
        let limit = self
            .max_seconds
            .unwrap_or(usual + COMMAND_SECONDS * RELEASES.load(Ordering::Relaxed) as u64);
        if (clock.total / cores as u32).as_secs() >= limit {
            passed("the work", limit)
        } else if self.max_seconds.is_none() && clock.in_pass.as_secs() >= PASS_SECONDS {
            passed("one run of the chart", PASS_SECONDS)
        } else {
            Ok(())
        }
    }

    fn check_memory(&self, cores: usize) -> Result<()> {
        let workers = WORKERS.load(Ordering::Relaxed).saturating_sub(1);
        let more = (cores - 1) * MEMORY_PER_CORE + workers * MEMORY_PER_WORKER;
        let max_memory = self.max_memory.saturating_add(more);
        let memory = memory_stats::memory_stats().map_or(0, |usage| usage.physical_mem >> 20);
        if memory >= max_memory {
            return Err(Error::new(format!(
                "the work passes the limit of {max_memory} MiB of memory; raise it with --max-memory"
            )));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first refusal, when these passes are seen under way, half a limit apart.
    fn refusal(max_seconds: Option<u64>, passes: &[Option<usize>]) -> Option<String> {
        let (watchdog, mut clock) = (Watchdog { max_seconds, max_memory: 0 }, Clock::default());
        let waited = Duration::from_secs(PASS_SECONDS / 2);
        (0..).zip(passes).find_map(|(step, &pass)| {
            clock.advance(waited * step, waited, pass);
            watchdog.check_time(Load::AllValues, 1, &clock).err().map(|error| error.to_string())
        })
    }

    #[test]
    fn busy_cores_do_not_add_up_within_a_pass() {
        let (mut clock, second) = (Clock::default(), Duration::from_secs(1));
        (0..3).for_each(|step| clock.advance(second * 64 * step, second, Some(1)));
        assert_eq!(clock.in_pass, second * 2);
    }

    #[test]
    fn one_long_pass_is_refused_before_the_whole_limit() {
        let long = [None, Some(1), Some(1), Some(1)];
        assert!(refusal(None, &long).unwrap().starts_with("one run of the chart passes the limit"));
        assert_eq!(refusal(Some(COMMAND_SECONDS), &long), None);
    }

    #[test]
    fn short_passes_count_only_together() {
        let short: Vec<_> = (0..9).map(|step| Some(step / 2)).collect();
        assert_eq!(refusal(None, &short[..8]), None);
        assert!(refusal(None, &short).unwrap().starts_with("the work passes the limit"));
    }
}
