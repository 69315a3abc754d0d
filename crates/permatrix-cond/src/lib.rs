//! Conditions over finite dimensions, as decision diagrams.
