//! Why a part of a document is unknown.

use permatrix_value::{Undecided, UndecidedCause};

use crate::error::{Error, Problem};

/// Like [`Undecided`], but threads can share it, as they do the nodes of a chart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unreadable {
    pub message: Box<str>,
    pub cause: UndecidedCause,
}

impl From<&str> for Unreadable {
    fn from(message: &str) -> Unreadable {
        Unreadable { message: message.into(), cause: UndecidedCause::Other }
    }
}

impl From<Error> for Unreadable {
    fn from(error: Error) -> Unreadable {
        let is_too_large = error.problem == Problem::TooLarge;
        let cause = if is_too_large { UndecidedCause::YamlTooLarge } else { UndecidedCause::Other };
        Unreadable { message: error.message.into(), cause }
    }
}

impl From<&Undecided> for Unreadable {
    fn from(reason: &Undecided) -> Unreadable {
        Unreadable { message: (*reason.0).into(), cause: reason.cause() }
    }
}

impl From<&Unreadable> for Undecided {
    fn from(reason: &Unreadable) -> Undecided {
        Undecided::because(reason.cause, &reason.message)
    }
}
