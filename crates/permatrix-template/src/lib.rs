//! Go templates, run for one set of values or for all at once.
