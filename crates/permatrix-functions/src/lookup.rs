//! Finds a function or a method by its name.

use permatrix_value::{Data, Helm, ListKind, MapKind, Value};

use crate::function::Function;
use crate::table::Table;
use crate::{
    convert, crypto, encoding, files, format, json, lists, logic, maps, math, paths, random, regex,
    semver, text, time, toml, types, url, yaml,
};

/// The function with this name, if that version of Helm has it.
pub fn lookup(name: &str, helm: Helm) -> Option<&'static Function> {
    const FAMILIES: &[Table] = &[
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
