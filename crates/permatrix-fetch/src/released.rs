//! What earlier releases offered, and the product no longer uses.

use std::collections::BTreeSet;

use permatrix_chart::Source;

use crate::base::Base;
use crate::error::Result;
use crate::revision::join;

impl Base {
    /// The changed files with RBAC objects that lie beside the charts.
    #[doc(hidden)]
    pub fn changed_manifests(&self) -> Result<Vec<String>> {
        let Some((target, [Source::Manifests(old), Source::Manifests(new)])) =
            self.beside_charts()?
        else {
            return Ok(Vec::new());
        };
        let changed = old.iter().chain(&new).filter(|it| !old.contains(it) || !new.contains(it));
        let with_rbac = changed.filter(|(_, it)| it.text().contains("rbac.authorization.k8s.io/v"));
        let paths = with_rbac.map(|(name, _)| join(target.path(), name));
        Ok(BTreeSet::from_iter(paths).into_iter().collect())
    }
}
