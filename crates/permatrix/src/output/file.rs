//! Files that appear whole or not at all.

use std::io::{self, Write};
use std::path::Path;

use tempfile::{Builder, NamedTempFile};

/// Writes through a link, and keeps the file's permissions.
pub fn replace_file(path: &Path, content: &[u8]) -> io::Result<()> {
    let Ok(path) = path.canonicalize() else { return create_file(path, content) };
    let staged = stage(&path, content)?;
    staged.as_file().set_permissions(path.metadata()?.permissions())?;
    staged.persist(path)?;
    Ok(())
}

/// Fails with `AlreadyExists` if anything has that name.
pub fn create_file(path: &Path, content: &[u8]) -> io::Result<()> {
    stage(path, content)?.persist_noclobber(path)?;
    Ok(())
}

fn stage(path: &Path, content: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new("."));
    // Opened as any new file is, so that the umask decides who may read it.
    let mut staged = Builder::new().make_in(folder, |name| std::fs::File::create_new(name))?;
    staged.write_all(content)?;
    staged.as_file().sync_all()?;
    Ok(staged)
}
