//! What all questions about permissions share.

pub(crate) mod collisions;
mod definitions;
pub(crate) mod holders;
mod placeholders;
mod question;
mod reason;
mod snapshot;
mod supplied;
mod usual_names;

pub use definitions::definitions;
pub(crate) use placeholders::explained;
pub(crate) use question::openings;
pub use question::{PermissionModel, Permissions};
pub use reason::reason_above;
pub use snapshot::Snapshot;
pub(crate) use snapshot::accounts;
pub use usual_names::UsualNames;
