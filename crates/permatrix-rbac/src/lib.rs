//! Kubernetes permissions: what manifests grant, and what covers what.
//!
//! [`Objects`] reads roles and bindings from guarded text, and [`resolve()`] turns them into
//! [`Permission`]s, each with its condition. For one configuration every condition is `TRUE`.

mod builtin;
mod catalogue;
mod coverage;
mod fold;
mod interest;
mod model;
pub mod needs;
pub mod paths;
mod permission;
pub mod pods;
mod read;
mod released;
mod resolve;
mod risk;
mod spelling;
#[cfg(test)]
mod tests;

pub use builtin::{BuiltinBinding, BuiltinRole};
pub use catalogue::{Availability, Catalogue, Resource};
pub use coverage::Coverage;
pub use fold::{Row, fold, policy_rules, verb_order};
pub use interest::{PERMISSIONS, PERMISSIONS_AND_WORKLOADS, RBAC_GROUP};
pub use k8s_openapi::api::rbac::v1::PolicyRule;
pub use model::{
    Binding, BoundSubject, Crd, Label, Policy, Requirement, Role, RoleRule, SecurityConstraint,
    Selector, ServiceAccount, TokenMount, Workload,
};
pub use permission::{Permission, Subject, qualified};
pub use read::Objects;
#[doc(hidden)]
pub use released::*;
pub use resolve::{Grant, Grants, Link, MAX_WAYS, OutsideRole, Unseen, UnseenRules, Way, resolve};
pub use risk::{Exposure, RISKS, Reach, Risk, RiskLevel, RiskPattern, label_risks, risks};
pub use spelling::{ResourceTarget, UnknownResource, did_you_mean};
