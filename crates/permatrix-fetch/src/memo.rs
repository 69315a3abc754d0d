//! Work that several threads may ask for, and that is done once.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub(crate) struct Memo<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    /// Only those who ask for the same key wait for each other.
    pub fn get(&self, key: K, work: impl FnOnce() -> V) -> V {
        self.cell(key).get_or_init(work).clone()
    }

    pub fn has(&self, key: K) -> bool {
        self.cell(key).get().is_some()
    }

    fn cell(&self, key: K) -> Arc<OnceLock<V>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone()
    }
}
