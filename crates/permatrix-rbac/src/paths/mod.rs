//! The chains of allowed steps from a subject to cluster-admin, to a node, or to all secrets.

mod cluster;
mod edges;
mod escapes;
mod graph;
mod step;
mod steps;
#[cfg(test)]
mod tests;

use std::fmt;

use serde::Serialize;

pub use cluster::{BoundRole, Cluster, Pod};
pub use edges::{Actor, Edge, Means};
pub use escapes::ESCAPES;
pub use graph::Graph;
pub use step::{Names, Need, Outcome, Place, Step};
pub use steps::STEPS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Target {
    ClusterAdmin,
    /// Root on a node, or a node's credentials. What that leads to is not followed.
    Node,
    AllSecrets,
}

impl Target {
    pub const ALL: [Target; 3] = [Target::ClusterAdmin, Target::Node, Target::AllSecrets];
}

impl fmt::Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Target::ClusterAdmin => "cluster-admin",
            Target::Node => "node",
            Target::AllSecrets => "all-secrets",
        })
    }
}
