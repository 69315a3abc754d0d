//! The three ways in which an Application names its sources.

use serde_json::Value as Json;

use crate::gitops::object::items;

pub fn sources_of(spec: &Json) -> &[Json] {
    match (
        items(spec, "/sources"),
        spec.pointer("/sourceHydrator/drySource").or(spec.get("source")),
    ) {
        ([], Some(only)) => std::slice::from_ref(only),
        (several, _) => several,
    }
}
