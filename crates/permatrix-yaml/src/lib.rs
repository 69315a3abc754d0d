//! YAML as Helm reads and writes it, plain or under conditions.

mod error;
mod guarded;
mod node;
mod plain;
mod released;
mod resolve;
mod select;
mod stray;
mod unreadable;
mod write;

pub use error::{Error, SyntaxError};
pub use guarded::{Document, documents, read};
pub use node::{Entry, Kind, Node, Scalar};
pub use plain::{PrintedFile, parse, parse_first, parse_value};
#[doc(hidden)]
pub use released::*;
pub use resolve::format_float;
pub use select::Select;
pub use stray::Quote;
pub use unreadable::Unreadable;
pub use write::{to_yaml, to_yaml_guarded, to_yaml_pretty};
