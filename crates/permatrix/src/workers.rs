//! The threads on which charts are rendered.

use crate::error::Result;

/// Templates may recurse as deep as the limits allow.
pub const WORKER_STACK: usize = 64 << 20;

/// Runs work that uses rayon. The workers start only here, so other commands do not pay for them.
pub fn in_parallel<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().stack_size(WORKER_STACK).build()?;
    Ok(pool.install(work))
}
