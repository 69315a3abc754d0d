//! Lets one render use a second core.

use std::thread;

use crate::error::{Error, Result};

/// Parsing and validation recurse as deep as the limits allow.
const STACK: usize = 64 << 20;
/// On fewer bytes, a thread costs more than it saves.
const WORTH_SHARING: usize = 256 << 10;

/// Runs `aside` on another thread, while `work` runs on this one.
pub fn alongside<A: Send, T>(
    aside: impl FnOnce() -> A + Send,
    work: impl FnOnce() -> T,
) -> Result<(A, T)> {
    thread::scope(|scope| {
        let other = thread::Builder::new()
            .stack_size(STACK)
            .spawn_scoped(scope, aside)
            .map_err(|error| Error::Invalid(format!("cannot start a thread: {error}")))?;
        let result = work();
        Ok((other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), result))
    })
}

/// Reads texts of `bytes` in all from both ends. `read` must remember its result for each.
pub(crate) fn from_both_ends<T: Sync>(
    texts: &[T],
    bytes: usize,
    read: impl Fn(&T) + Sync,
) -> Result<()> {
    if bytes >= WORTH_SHARING {
        alongside(|| texts.iter().rev().for_each(&read), || texts.iter().for_each(&read))?;
    }
    Ok(())
}
