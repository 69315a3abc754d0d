//! Tells stores apart, so that a handle is never read in a store that did not make it.

use std::cell::Cell;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicU32, Ordering};

/// One thread's store between two resets. No two in a process have the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct StoreId(u32);

static LATEST: AtomicU32 = AtomicU32::new(0);

thread_local! {
    /// Kept apart from the store, which takes longer to reach.
    static CURRENT: Cell<StoreId> = const { Cell::new(StoreId::ANY) };
}

impl StoreId {
    /// Marks what is valid in every store.
    pub const ANY: StoreId = StoreId(0);

    /// That of this thread's store.
    #[inline]
    pub fn current() -> StoreId {
        match CURRENT.get() {
            StoreId::ANY => StoreId::renew(),
            current => current,
        }
    }

    /// Gives this thread's store an identity that no handle has yet.
    #[cold]
    pub fn renew() -> StoreId {
        let latest =
            LATEST.try_update(Ordering::Relaxed, Ordering::Relaxed, |it| it.checked_add(1));
        let fresh = StoreId(latest.expect("a process makes fewer than 2^32 stores") + 1);
        CURRENT.set(fresh);
        fresh
    }

    /// Panics unless what bears this mark may be used here and now. No input can cause that.
    #[inline]
    pub fn check(self, what: &str) {
        if self != StoreId::ANY && self != CURRENT.get() {
            refuse(what);
        }
    }

    /// Ties what remembers nodes to the store in which it is first used.
    pub fn bind(&mut self, what: &str) {
        self.check(what);
        *self = StoreId::current();
    }
}

/// A number together with the store in which it has its meaning, in one word so that it is as quick to
/// pass and compare as the number alone. The store comes first in the order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Handle(u64);

impl Handle {
    #[inline]
    pub const fn new(store: StoreId, number: u32) -> Handle {
        Handle((store.0 as u64) << 32 | number as u64)
    }

    #[inline]
    pub fn store(self) -> StoreId {
        StoreId((self.0 >> 32) as u32)
    }

    /// It means something only once the store is checked.
    #[inline]
    pub fn number(self) -> u32 {
        self.0 as u32
    }
}

/// Leaves out the store, so that the order of a hash map does not depend on what else the process did.
impl Hash for Handle {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.number().hash(state);
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} of store {}", self.number(), self.store().0)
    }
}

#[cold]
#[inline(never)]
fn refuse(what: &str) -> ! {
    panic!(
        "this {what} belongs to another store: it comes from another thread, or from before a reset"
    )
}
