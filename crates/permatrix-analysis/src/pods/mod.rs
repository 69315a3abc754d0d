//! What all questions about pods share.

mod borrowed;
mod counterparts;
mod exploration;
mod grounded;
mod passed;
mod privilege;
mod question;
mod summary;
mod workloads;

pub(crate) use borrowed::is_built_in;
pub use borrowed::{Borrowed, Borrowing};
pub use grounded::Grounded;
pub use question::{PodModel, Pods, pod_interest};
pub use summary::{PodDetail, PodSummary};
pub(crate) use workloads::replayed_workloads;
pub use workloads::{Workload, WorkloadName, Workloads, workloads};

pub(crate) use exploration::PodExploration;
pub use privilege::{Privilege, deed};

pub(crate) use summary::open_inputs;

pub(crate) use counterparts::counterparts;

pub(crate) use passed::passed_fields;
