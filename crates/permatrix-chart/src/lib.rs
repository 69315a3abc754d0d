//! Loads Helm charts, merges their values and renders them.
