//! Versions and version ranges, as Masterminds/semver reads them.

mod constraint;
mod template;
mod version;

pub use constraint::Constraint;
pub(crate) use template::{functions, methods};
pub use version::Version;
