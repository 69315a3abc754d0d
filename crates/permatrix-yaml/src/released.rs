//! The earlier names of what was renamed.

pub use crate::plain::PrintedFile as Output;
