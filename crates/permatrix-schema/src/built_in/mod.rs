//! The kinds that Kubernetes itself serves.

mod conditional;
mod constraint;
mod example;
mod hint;
mod history;
mod model;
mod object;
mod table;
mod types;
mod walk;

pub use example::{example, metadata_example};
pub use history::{Service, service};
pub use object::{check, check_embedded_metadata, check_metadata};
pub use types::MINOR;
