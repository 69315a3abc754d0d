//! What was fetched or built before. Content is stored under its digest, and a key points to a digest.
//! Each file appears whole or not at all, so that several runs can share the folder.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

pub(crate) struct Cache(PathBuf);

/// A digest that also tells where each part ends.
pub(crate) fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut sum = Sha256::new();
    for part in parts {
        sum.update(part.as_ref().len().to_le_bytes());
        sum.update(part);
    }
    format!("{:x}", sum.finalize())
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

impl Cache {
    pub fn lasting() -> Option<Cache> {
        let shared =
            || variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
        variable("PERMATRIX_CACHE").or_else(|| Some(shared()?.join("permatrix"))).map(Cache)
    }

    pub fn of_job() -> Option<Cache> {
        variable("PERMATRIX_JOB_CACHE").map(Cache)
    }

    /// Content that does not match its digest counts as absent.
    pub fn get(&self, key: &str) -> Option<Vec<u8>> {
        let sum = fs::read_to_string(self.0.join("keys").join(key)).ok()?;
        let content = fs::read(self.0.join("sha256").join(&sum)).ok()?;
        (format!("{:x}", Sha256::digest(&content)) == sum).then_some(content)
    }

    /// A cache that cannot be written only costs the next run its time.
    pub fn put(&self, key: &str, content: &[u8]) {
        let sum = format!("{:x}", Sha256::digest(content));
        let _ = store(&self.0.join("sha256"), &sum, content)
            .and_then(|()| store(&self.0.join("keys"), key, sum.as_bytes()));
    }
}

fn store(folder: &Path, name: &str, content: &[u8]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let staged = NamedTempFile::new_in(folder)?;
    fs::write(&staged, content)?;
    staged.persist(folder.join(name))?;
    Ok(())
}
