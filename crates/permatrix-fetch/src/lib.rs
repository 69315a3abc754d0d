//! Gets charts that are not simply on disk: from a git revision through `git`, and from a remote
//! repository through the user's own `helm`. [`gitops`] finds the releases that a repository declares.

mod base;
mod cache;
mod dependencies;
mod error;
mod git;
mod git_remote;
pub mod gitops;
mod helm;
mod lfs;
mod memo;
mod plugin;
mod program;
mod released;
mod remote;
mod revision;
mod work_tree;

pub use base::{Base, History, Target};
pub use error::{Error, Result};
pub use plugin::calling_helm;
pub use remote::{Access, Remote};
