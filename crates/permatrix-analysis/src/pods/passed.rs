//! What users can only bring about by writing a part of the pod's spec themselves.

use permatrix_cond::Dimension;
use permatrix_explore::{Axis, Space};
use permatrix_rbac::pods::PODS;

use crate::caveats::OpenInputLine;

/// The maps that pass through whole, and the fields of a pod within them. They are no choice that the chart offers, so
/// whatever raises an alarm holds them at their defaults.
pub(crate) fn passed_fields(space: &Space, open: &[OpenInputLine]) -> Vec<Dimension> {
    let keys = PODS.keys();
    let is_passed = |axis: &Axis| {
        let Some(path) = axis.path() else { return false };
        let is_filled_map = axis.choices[0].value.as_object().is_some_and(|it| !it.is_empty());
        let is_within = |outer: &OpenInputLine| {
            path.starts_with(&outer.path)
                && (is_filled_map || *path != outer.path && keys.contains(&path.last()))
        };
        open.iter().any(is_within)
    };
    space.axes().filter(|it| is_passed(it.1)).map(|(dimension, _)| dimension).collect()
}
