//! What all objects have.

use permatrix_value::{Cond, Site};

use crate::field::{Field, Word};
use crate::interest::ObjectScope;

/// Each condition here includes those of the document and the file. A document whose kind depends on the
/// configuration gives one object for each kind.
#[derive(Clone, Debug)]
pub struct Meta {
    pub when: Cond,
    pub site: Site,
    pub kind: Word,
    pub api_version: Field,
    pub name: Field,
    /// The release's where none is written. Without words if the kind is cluster-scoped.
    pub namespace: Field,
    /// Where the object is a Helm hook.
    pub hook: Cond,
    pub helm: HelmAnnotations,
    pub(crate) scope: ObjectScope,
}

/// The annotations that tell Helm when to create and delete an object, as they are written.
#[derive(Clone, Debug, Default)]
pub struct HelmAnnotations {
    pub hook: Field,
    pub weight: Field,
    pub delete_policy: Field,
    pub log_policy: Field,
    pub resource_policy: Field,
}

impl Meta {
    pub fn is_cluster_scoped(&self) -> bool {
        self.scope == ObjectScope::Cluster
    }
}
