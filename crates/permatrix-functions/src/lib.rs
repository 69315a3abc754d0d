//! The pure functions that Helm templates can call: Go's built-ins, Sprig's and Helm's own.
//!
//! Each family has a module of plain typed functions and a table that gives their names and Go signatures.

#[macro_use]
mod table;

mod convert;
mod crypto;
mod encoding;
mod error;
mod files;
mod format;
mod function;
mod json;
mod limits;
mod lists;
mod logic;
mod lookup;
mod maps;
mod math;
mod paths;
mod random;
mod regex;
pub mod semver;
#[cfg(test)]
mod tests;
mod text;
mod time;
mod toml;
mod types;
mod url;
mod yaml;

pub use error::{ArgumentFault, Error};
pub use format::display;
pub use function::{Env, Function, Param};
pub use lookup::{lookup, method, needs_helm_4_3};
pub use regex::rust_pattern;
pub use types::{kind_name, type_name};
