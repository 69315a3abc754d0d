use std::fmt::Display;

use crate::location::Location;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a question about a chart or manifests cannot be answered.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Chart(#[from] permatrix_chart::Error),
    #[error("{location}: {message}")]
    File { location: Location, message: String },
    /// A fault in the flags.
    #[error("{0}")]
    Invalid(String),
}

impl Error {
    pub fn file(file: impl Display, message: impl Display) -> Error {
        Error::at(Location { file: file.to_string(), line: 0 }, message)
    }

    pub fn at(location: Location, message: impl Display) -> Error {
        Error::File { location, message: message.to_string() }
    }

    pub(crate) fn too_many_dimensions() -> Error {
        Error::invalid(
            "the chart passes the limit of 60000 choices and undecided tests; fix some values with --pin",
        )
    }

    pub fn invalid(message: impl Display) -> Error {
        Error::Invalid(message.to_string())
    }
}
