//! Runs the binary as a user would. One module for each command.

mod analyze;
mod by_cause;
mod check;
mod check_base;
mod check_errors;
mod cli;
mod computed_tests;
mod confinement;
mod contract;
mod diff;
mod diff_inputs;
mod diff_unseen;
mod docs;
mod gates;
mod install;
mod limits;
mod list;
mod matrix;
mod minimize;
mod presets;
mod readme;
mod relevance;
mod render;
mod support;
mod why;
mod width;
