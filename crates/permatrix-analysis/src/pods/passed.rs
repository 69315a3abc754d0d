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

/// The maps that were made up within an open input, such as a probe's handler. What the open input itself prints
/// of them is judged at its default.
pub(super) fn made_up_parts(space: &Space, open: &[OpenInputLine]) -> Vec<Dimension> {
    let is_made_up = |axis: &Axis| {
        let is_within = |outer: &OpenInputLine| {
            axis.path().is_some_and(|it| it.starts_with(&outer.path) && *it != outer.path)
        };
        axis.choices[0].value.is_null()
            && axis.choices[1..].iter().all(|it| it.is_placeholder && it.value.is_object())
            && open.iter().any(is_within)
    };
    space.axes().filter(|it| is_made_up(it.1)).map(|(dimension, _)| dimension).collect()
}
