//! One module for each rule. Each says which symptoms are the chart's fault, and how severe they are.

pub(super) mod dangling_reference;
pub(super) mod dead_value;
pub(super) mod ineffective_value;
pub(super) mod invalid_object;
pub(super) mod render_failure;
