//! The earlier names of what was renamed.

use crate::error::Error;

pub use crate::plain::PrintedFile as Output;

#[doc(hidden)]
impl Error {
    /// [`Unreadable::cause`](crate::Unreadable::cause) tells this without reading the message.
    pub fn is_about_size(reason: &str) -> bool {
        [Error::too_deep(0), Error::too_many_nodes(0)].iter().any(|it| reason.contains(&it.message))
    }
}
