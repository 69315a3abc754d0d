//! The paths of earlier releases, for the programs that were written against them.

#[doc(hidden)]
pub use permatrix_objects::{Field, Meta, Name, ReadOptions, UNDECIDED, Word};

#[doc(hidden)]
pub use crate::{
    model::RoleRule as Rule, risk::RiskLevel as Severity, risk::RiskPattern as Pattern,
    spelling::ResourceTarget as Target,
};

#[doc(hidden)]
pub fn bears_on_permissions(document: &permatrix_yaml::Node) -> bool {
    crate::interest::PERMISSIONS.covers(document)
}
