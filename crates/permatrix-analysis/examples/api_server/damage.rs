//! Small random changes to an object, of which some make it invalid.

use fastrand::Rng;
use serde_json::{Value as Json, json};

use crate::pick;

/// Ends a key that is a duplicate, which a JSON value cannot hold.
const AGAIN: &str = "#again";

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "", "plain", "Capital", "a.b", "a_b", "a b", "a:b", "a/b", "a/b/c", "A.io/b", "/a", "-a", "a-",
    ".", "..", "50%", "*", "true", "1.2.3+build", "Role", "ClusterRole", "ServiceAccount", "User",
    "Group", "In", "Exists", "v1", "rbac.authorization.k8s.io", "rbac.authorization.k8s.io/v1beta1",
    "rbac.authorization.k8s.io/v2", "é",
];
#[rustfmt::skip]
const KEYS: &[&str] = &[
    "rules", "subjects", "roleRef", "aggregationRule", "apiGroup", "apiGroups", "namespace", "name",
    "labels", "resourceNames", "nonResourceURLs", "values", "secrets", "spec", "Verbs",
];
const VERSIONS: &[&str] =
    &["v1", "rbac.authorization.k8s.io/v1", "rbac.authorization.k8s.io/v1beta1"];

pub fn text(object: &Json) -> String {
    object.to_string().replace(AGAIN, "")
}

/// Keeps the object's kind and its API group, which tell a client where to send it.
pub fn damage(object: &mut Json, rng: &mut Rng) {
    if rng.u8(..50) == 0 {
        object["apiVersion"] = pick(rng, VERSIONS).into();
        return;
    }
    let mut places = Vec::new();
    pointers(object, "", &mut places);
    places.retain(|pointer| pointer != "/kind" && pointer != "/apiVersion");
    let pointer = rng.choice(places).unwrap_or_default();
    let Some(place) = object.pointer_mut(&pointer) else { return };
    let is_whole = pointer.is_empty();
    match place {
        Json::Object(entries) if is_whole || rng.u8(..4) > 0 => {
            let keys = entries
                .keys()
                .filter(|key| !is_whole || !["kind", "apiVersion"].contains(&key.as_str()));
            let old = rng.choice(keys.cloned().collect::<Vec<_>>()).unwrap_or_default();
            let value = entries.get(&old).cloned().unwrap_or_default();
            match rng.u8(..6) {
                0 | 1 => entries.remove(&old),
                2 => entries.insert(old + AGAIN, value),
                3 => entries.insert(word(rng), "plain".into()),
                _ => entries.insert(pick(rng, KEYS).into(), junk(rng)),
            };
        }
        Json::Array(items) if rng.bool() => items.push(junk(rng)),
        Json::String(text) if rng.u8(..4) > 0 => *text = word(rng),
        _ => *place = junk(rng),
    }
}

fn pointers(value: &Json, here: &str, all: &mut Vec<String>) {
    all.push(here.to_owned());
    for (key, inner) in value.as_object().into_iter().flatten() {
        pointers(inner, &format!("{here}/{}", key.replace('/', "~1")), all);
    }
    for (index, inner) in value.as_array().into_iter().flatten().enumerate() {
        pointers(inner, &format!("{here}/{index}"), all);
    }
}

fn word(rng: &mut Rng) -> String {
    match rng.u8(..8) {
        0 => "x".repeat(pick(rng, &[63, 64, 253, 254])),
        _ => pick(rng, WORDS).to_owned(),
    }
}

fn junk(rng: &mut Rng) -> Json {
    match rng.u8(..10) {
        0 | 1 => Json::Null,
        2 => json!(true),
        3 => json!(7),
        4 => json!([]),
        5 => json!({}),
        6 => json!([word(rng)]),
        7 => json!({"name": word(rng)}),
        _ => word(rng).into(),
    }
}
