//! What the commands share when they are given a GitOps repository.

mod args;
mod jobs;
mod joined;
mod report;
mod survey;

pub use args::{ReadArgs, RepositoryArgs, Selection, refuse_values};
pub use jobs::{Worker, for_each};
pub use joined::join;
pub use report::{Part, RepositoryReport};
pub use survey::{Missed, ReleaseEntry, Survey};
