//! What all questions about permissions share.

pub(crate) mod collisions;
pub(crate) mod holders;
mod placeholders;
mod question;
mod reason;
mod snapshot;
mod supplied;
mod usual_names;

pub(crate) use placeholders::explained;
pub use question::{PermissionModel, Permissions};
pub use reason::reason_above;
pub(crate) use snapshot::accounts;
pub use snapshot::{Snapshot, definitions};
pub use usual_names::UsualNames;
