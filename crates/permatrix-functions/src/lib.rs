//! The functions that Helm templates can call.
