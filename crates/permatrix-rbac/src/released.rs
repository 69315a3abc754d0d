//! The paths of earlier releases, for the programs that were written against them.

use permatrix_cond::Cond;
use permatrix_objects::{Collection, Manifest};
use permatrix_yaml::Node;

use crate::interest::PERMISSIONS;
use crate::read::Objects;

#[doc(hidden)]
pub use permatrix_objects::{Field, Meta, Name, ReadOptions, UNDECIDED, Word};

#[doc(hidden)]
pub use crate::{
    model::RoleRule as Rule, risk::RiskLevel as Severity, risk::RiskPattern as Pattern,
    spelling::ResourceTarget as Target,
};

#[doc(hidden)]
pub fn bears_on_permissions(document: &Node) -> bool {
    PERMISSIONS.covers(document)
}

#[doc(hidden)]
impl Objects {
    pub fn add_node(&mut self, node: &Node, when: Cond) {
        self.add(Manifest::Parsed(node), when);
    }
}
