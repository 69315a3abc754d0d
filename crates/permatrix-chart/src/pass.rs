//! Tells a watchdog whether the process is in one pass over a chart, which can have a tighter limit than a
//! whole analysis.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

static STARTED: AtomicUsize = AtomicUsize::new(0);
static OPEN: AtomicUsize = AtomicUsize::new(0);

/// One run of the templates, or one use of a schema. It lasts until it is dropped.
pub struct Pass(());

impl Pass {
    pub fn start() -> Pass {
        OPEN.fetch_add(1, Relaxed);
        STARTED.fetch_add(1, Relaxed);
        Pass(())
    }

    /// The number of the latest pass, while any is under way.
    pub fn current() -> Option<usize> {
        (OPEN.load(Relaxed) > 0).then(|| STARTED.load(Relaxed))
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        OPEN.fetch_sub(1, Relaxed);
    }
}
