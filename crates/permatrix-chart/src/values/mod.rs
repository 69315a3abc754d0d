//! Values from files and flags.

mod conceal;
mod file;
mod input;
mod set;
mod user;

use permatrix_value::{Map, Value};

pub(crate) use conceal::PassedTexts;
pub(crate) use file::ValuesFile;
pub use user::{UserValues, ValueFlags};

/// The key of the values that a chart shares with all its subcharts.
pub const GLOBAL: &str = "global";

/// The value at a path of keys.
pub(crate) fn lookup<K: AsRef<[u8]>>(
    values: &Map,
    path: impl IntoIterator<Item = K>,
) -> Option<Value> {
    path.into_iter().try_fold(values.clone().into(), |value: Value, key| value.as_map()?.get(key))
}

pub(crate) fn deep_copy(values: &Map) -> Map {
    values.entries().iter().map(|(key, value)| (key.clone(), value.deep_copy())).collect()
}

/// Lays one values file over another: maps merge, and anything else replaces.
fn lay_over(below: &Map, above: &Map) {
    for (key, value) in above.entries().iter() {
        match (below.get(key).as_ref().and_then(Value::as_map), value.as_map()) {
            (Some(below), Some(above)) => lay_over(below, above),
            _ => below.insert(key.clone(), value.clone()),
        }
    }
}
