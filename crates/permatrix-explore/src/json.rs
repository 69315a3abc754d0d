//! Values in the form of JSON, as Helm merges them and as templates see them.

use serde_json::Value as Json;

/// Lays one values document over another, as Helm does with two files.
pub(crate) fn lay_over(under: &mut Json, over: Json) {
    match (under, over) {
        (Json::Object(under), Json::Object(over)) => {
            over.into_iter()
                .for_each(|(key, value)| lay_over(under.entry(key).or_insert(Json::Null), value));
        }
        (under, over) => *under = over,
    }
}

/// What a value becomes when a values file sets it. `None` if that deletes it.
pub(crate) fn applied(default: &Json, over: &Json) -> Option<Json> {
    let Json::Object(changes) = over else { return Some(over.clone()).filter(|it| !it.is_null()) };
    let mut entries = default.as_object().cloned().unwrap_or_default();
    for (key, change) in changes {
        match applied(entries.get(key).unwrap_or(&Json::Null), change) {
            Some(value) => entries.insert(key.clone(), value),
            None => entries.remove(key),
        };
    }
    Some(entries.into())
}

/// As a template's `if` sees it.
pub(crate) fn is_empty(value: &Json) -> bool {
    !permatrix_value::Value::from(value).is_truthy()
}
