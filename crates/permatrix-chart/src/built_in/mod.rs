//! The built-in objects of templates.

mod capabilities;
mod chart;

use permatrix_value::{Map, Value};

use crate::settings::Settings;

pub use capabilities::{built_in_api_versions, capabilities, kube_version};
pub(crate) use chart::chart;

/// `.Release`
pub fn release_object(settings: &Settings) -> Map {
    Map::from_iter([
        ("IsInstall", Value::from(!settings.is_upgrade)),
        ("IsUpgrade", settings.is_upgrade.into()),
        ("Name", settings.release.as_str().into()),
        ("Namespace", settings.namespace.as_str().into()),
        ("Revision", Value::int(1)),
        ("Service", "Helm".into()),
    ])
}
