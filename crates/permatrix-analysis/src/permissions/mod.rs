//! What all questions about permissions share.

pub(crate) mod collisions;
pub(crate) mod holders;
mod placeholders;
mod question;
mod reason;
mod renames;
mod snapshot;
mod supplied;

pub(crate) use placeholders::explained;
pub use question::{PermissionModel, Permissions};
pub use reason::reason_above;
pub use renames::Renames;
pub(crate) use snapshot::accounts;
pub use snapshot::{Snapshot, definitions};
