//! Kubernetes' label selectors.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use crate::gitops::object::{entries, items, text, word};

/// One that is absent or empty selects everything.
pub fn selects(selector: &Json, labels: &BTreeMap<String, String>) -> bool {
    let holds = |expression: &Json| {
        let value = labels.get(text(expression, "/key"));
        let is_listed = items(expression, "/values").iter().any(|it| Some(&word(it)) == value);
        match text(expression, "/operator") {
            "In" => is_listed,
            "NotIn" => !is_listed,
            "Exists" => value.is_some(),
            _ => value.is_none(),
        }
    };
    entries(&selector["matchLabels"]).all(|(key, value)| labels.get(key) == Some(&word(value)))
        && items(selector, "/matchExpressions").iter().all(holds)
}
