//! The pure functions that Helm templates can call: Go's built-ins, Sprig's and Helm's own.
//!
//! Each family has a module of plain typed functions and a table that gives their names and Go signatures.

#[macro_use]
mod table;

mod convert;
mod crypto;
mod encoding;
mod files;
mod format;
mod json;
mod limits;
mod lists;
mod logic;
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

use permatrix_value::{Data, Helm, ListKind, MapKind, Value};

pub use format::display;
pub use regex::rust_pattern;
pub use types::{kind_name, type_name};

/// The Go type of a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Param {
    Any,
    Bool,
    Int,
    Int64,
    Uint32,
    Float,
    Str,
    /// `map[string]interface {}`
    Map,
    /// `[]interface {}`
    List,
    /// `[]string`
    Strings,
    /// A struct or another named type, by its Go name.
    Record(&'static str),
}

/// A function with its Go signature. The caller checks the arguments against it.
#[derive(Debug)]
pub struct Function {
    pub name: &'static str,
    pub params: &'static [Param],
    pub variadic: Option<Param>,
    pub call: fn(&Env, &[Value]) -> Result<Value, Error>,
}

/// What a function knows apart from its arguments.
#[derive(Clone, Copy, Debug, Default)]
pub struct Env {
    pub helm: Helm,
    /// Random, clock, key, certificate and slow hash functions give cheap constants of the right shape.
    pub stand_ins: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// Helm fails here too.
    #[error("{0}")]
    Failed(String),
    /// The call passes one of permatrix's limits, or is not supported. The message says which.
    #[error("{0}")]
    Limit(String),
}

impl Error {
    fn failed(cause: impl ToString) -> Error {
        Error::Failed(cause.to_string())
    }

    /// For what Helm may well do: as a failure it would hide the rest of the branch.
    fn unsupported(what: &str) -> Error {
        Error::Limit(format!("{what} is not supported"))
    }

    /// The message, for a function that swallows Helm's errors. A limit is never swallowed.
    fn unless_limit(self) -> Result<String> {
        match self {
            Error::Failed(message) => Ok(message),
            limit => Err(limit),
        }
    }

    fn into_default<T: Default>(self) -> Result<T> {
        self.unless_limit().map(|_| T::default())
    }
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The function with this name, if that version of Helm has it.
pub fn lookup(name: &str, helm: Helm) -> Option<&'static Function> {
    const FAMILIES: &[table::Table] = &[
        logic::functions,
        text::layout::functions,
        text::edit::functions,
        text::split::functions,
        format::functions,
        maps::functions,
        yaml::functions,
        lists::functions,
        types::functions,
        convert::functions,
        semver::functions,
        json::functions,
        regex::functions,
        text::case::functions,
        math::functions,
        encoding::functions,
        paths::functions,
        text::escape::functions,
        url::functions,
        random::functions,
        time::functions,
        time::duration::functions,
        time::duration_units::functions,
        toml::functions,
        crypto::password::functions,
        crypto::key::functions,
        crypto::certificate::functions,
    ];
    if helm == Helm::V3 && (matches!(name, "mustToYaml" | "mustToToml") || needs_helm_4_3(name)) {
        return None;
    }
    FAMILIES.iter().find_map(|family| family(name))
}

/// Whether this is one of the functions that Helm 4.2 lacks.
pub fn needs_helm_4_3(name: &str) -> bool {
    time::duration_units::functions(name).is_some()
}

/// Stands for the methods that Go has and permatrix lacks.
fn unsupported_method(_: &Value, _: &[Value]) -> Result<Value> {
    Err(Error::unsupported("this method"))
}

/// The receiver's method with this name. It takes the receiver as its first argument.
pub fn method(receiver: &Value, name: &str) -> Option<&'static Function> {
    match &receiver.data {
        Data::Map(map) if map.kind() == MapKind::Files => files::methods(name),
        Data::Map(map) if map.kind() == MapKind::Values => maps::methods(name),
        Data::List(list) if list.kind() == ListKind::ApiVersions => {
            files::api_version_methods(name)
        }
        Data::Record(record) => match record.type_name {
            // Only a pointer has `Original`.
            "semver.Version" if name == "Original" => None,
            "*semver.Version" | "semver.Version" => semver::methods(name),
            time::GO_TYPE => time::methods::of_time(name),
            time::duration::GO_TYPE => time::duration::methods(name),
            "time.Month" | "time.Weekday" => time::methods::of_month_or_weekday(name),
            _ => None,
        },
        _ => None,
    }
}
