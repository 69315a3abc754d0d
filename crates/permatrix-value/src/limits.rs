//! The limits on the size of values, which every crate above keeps to.

/// How deep values, YAML, JSON and template syntax may nest.
pub const MAX_DEPTH: usize = 500;
/// The most bytes in one string, or in the output of one template.
pub const MAX_STRING: usize = 64 << 20;
/// The most items in one list, or nodes in one value.
pub const MAX_ITEMS: usize = 2_000_000;
