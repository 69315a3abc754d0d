//! Why a call gives no value.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// Helm fails here too.
    #[error("{0}")]
    Failed(String),
    /// The same, for a fault of an argument that callers treat differently.
    #[error("{1}")]
    Argument(ArgumentFault, String),
    /// The call passes one of permatrix's limits, or is not supported. The message says which.
    #[error("{0}")]
    Limit(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentFault {
    Nil,
    OutOfRange,
    WrongType,
}

impl Error {
    pub(crate) fn argument(fault: ArgumentFault, cause: impl ToString) -> Error {
        Error::Argument(fault, cause.to_string())
    }

    pub(crate) fn failed(cause: impl ToString) -> Error {
        Error::Failed(cause.to_string())
    }

    /// For what Helm may well do: as a failure it would hide the rest of the branch.
    pub(crate) fn unsupported(what: &str) -> Error {
        Error::Limit(format!("{what} is not supported"))
    }

    /// The message, for a function that swallows Helm's errors. A limit is never swallowed.
    pub(crate) fn unless_limit(self) -> Result<String> {
        match self {
            Error::Failed(message) | Error::Argument(_, message) => Ok(message),
            limit => Err(limit),
        }
    }

    pub(crate) fn into_default<T: Default>(self) -> Result<T> {
        self.unless_limit().map(|_| T::default())
    }
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;
