use std::fmt::Display;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a chart cannot be had.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Chart(#[from] permatrix_chart::Error),
    #[error("{0}")]
    Unavailable(String),
    /// This clone lacks the files: those of a submodule, or of Git LFS.
    #[error("{0}")]
    Absent(String),
}

impl Error {
    pub(crate) fn about(what: impl Display, cause: impl Display) -> Error {
        Error::Unavailable(format!("{what}: {cause}"))
    }
}
