//! What all questions about pods share.

mod borrowed;
mod grounded;
mod question;
mod summary;
mod workloads;

pub(crate) use borrowed::is_built_in;
pub use borrowed::{Borrowed, Borrowing};
pub use grounded::Grounded;
pub use question::{PodModel, Pods, pod_interest};
pub use summary::{PodDetail, PodSummary};
pub(crate) use workloads::rendered_workloads;
pub use workloads::{Workload, WorkloadName, Workloads, workloads};
