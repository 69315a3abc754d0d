//! Most files of a chart print the same in many configurations, and so need to be read only once.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

use permatrix_chart::{FileTable, RenderedFile};
use permatrix_value::Body;
use sha2::{Digest, Sha256};

/// Stands for an output, which may be large. A chart must not be able to make two of them collide.
pub type Fingerprint = [u8; 32];

/// Covers the bytes, and the lines that they come from.
pub fn fingerprint(file: &RenderedFile, sources: &FileTable) -> Fingerprint {
    let mut hash = Sha256::new();
    let numbers = |numbers: [u32; 3]| numbers.map(u32::to_le_bytes);
    for run in file.text.pieces().chunk_by(|one, next| one.site.file == next.site.file) {
        let (id, path) = (run[0].site.file, &sources.get(run[0].site.file).path);
        hash.update(numbers([id.0, path.len() as u32, run.len() as u32]).as_flattened());
        hash.update(path);
        for piece in run {
            let text = piece.literal().map_or(&[][..], |text| text);
            let is_source = matches!(piece.body, Body::Source(_));
            hash.update(
                numbers([piece.site.line, is_source.into(), text.len() as u32]).as_flattened(),
            );
            hash.update(text);
        }
    }
    hash.finalize().into()
}

/// Results that threads share.
pub struct Memo<K, V>(Mutex<HashMap<K, V>>);

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    /// Nothing is locked during `make`, so two threads may both run it.
    pub fn get_or<E>(&self, key: K, make: impl FnOnce() -> Result<V, E>) -> Result<V, E> {
        let map = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = map().get(&key) {
            return Ok(known.clone());
        }
        let made = make()?;
        Ok(map().entry(key).or_insert(made).clone())
    }
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo(Mutex::default())
    }
}
