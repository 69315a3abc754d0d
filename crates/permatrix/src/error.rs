use std::fmt;

use permatrix_chart::TemplateError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A fault in the input or the call. Any error converts to one with `?`.
#[derive(Debug)]
pub struct Error(Box<dyn std::error::Error + Send + Sync>);

impl Error {
    pub fn new(message: impl fmt::Display) -> Error {
        Error(message.to_string().into())
    }

    /// The failing template, if that is the cause.
    pub fn template(&self) -> Option<&TemplateError> {
        match self.0.downcast_ref()? {
            permatrix_chart::Error::Template(error) => Some(error),
            _ => None,
        }
    }
}

impl<E: std::error::Error + Send + Sync + 'static> From<E> for Error {
    fn from(error: E) -> Error {
        Error(Box::new(error))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
