//! One random change to an object, chosen with no knowledge of its type.

use fastrand::Rng;
use serde_json::{Map, Value as Json, json};

use crate::comparison::Case;
use crate::manifests::Manifest;
use crate::server::text;

/// Ends a key that is a duplicate, which a JSON value cannot hold.
const AGAIN: &str = "#again";

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "", "plain", "Capital", "a.b", "a_b", "a b", "a:b", "a/b", "a/b/c", "A.io/b", "/a", "-a", "a-", "a--b",
    ".", "..", "../a", "50%", "150%", "*", "true", "80", "1a", "1.2.3+build", "1Gi", "1GB", "é", " a",
    "a-name-of-20-letters", "None", "Always", "Never", "Exists", "UDP", "10.0.0.0/8", "YQ==",
];
const NUMBERS: &[i64] = &[-1, 0, 1, 2, 80, 101, 1000, 65535, 65536, 1_000_000, 3_000_000_000];
const VERSIONS: &[&str] = &["v1", "v2", "v1beta1", "v2beta2", "v3"];

pub fn case(accepted: &[&Manifest], rng: &mut Rng) -> Case {
    let original = accepted[rng.usize(..accepted.len())];
    let relatives = accepted.iter().filter(|other| other.json["kind"] == original.json["kind"]);
    let relative = rng.choice(relatives.collect::<Vec<_>>()).unwrap_or(&original);
    let mut json = original.json.clone();
    let change = loop {
        if let Some(change) = damage(&mut json, &relative.json, rng) {
            break change;
        }
    };
    let text = json.to_string();
    let is_yaml = text.contains(AGAIN);
    let label = format!("{}: {change:.400}", original.label);
    Case { label, text: text.replace(AGAIN, ""), is_yaml, json, must_pass: false }
}

/// Says what it changed, or changes nothing. The kind and group stay, since they route the request.
fn damage(object: &mut Json, relative: &Json, rng: &mut Rng) -> Option<String> {
    let pointer = random_pointer(object, rng)?;
    let (above, key) = pointer.rsplit_once('/')?;
    let key = key.replace("~1", "/").replace("~0", "~");
    let value = object.pointer(&pointer)?.clone();
    match rng.u8(..100) {
        0 => {
            let group =
                text(&object["apiVersion"]).split_inclusive('/').find(|it| it.ends_with('/'));
            object["apiVersion"] =
                format!("{}{}", group.unwrap_or_default(), rng.choice(VERSIONS)?).into();
            Some(format!("set apiVersion to {}", object["apiVersion"]))
        }
        1..15 => {
            match object.pointer_mut(above)? {
                Json::Array(items) => drop(items.remove(key.parse().ok()?)),
                other => drop(other.as_object_mut()?.remove(&key)),
            }
            Some(format!("delete {pointer}"))
        }
        15..30 => set(object, &pointer, retyped(&value, rng)),
        30..60 => match value {
            Json::String(old) => set(object, &pointer, reworded(&old, rng).into()),
            Json::Number(_) => set(object, &pointer, (*rng.choice(NUMBERS)?).into()),
            Json::Bool(truth) => set(object, &pointer, (!truth).into()),
            _ => None,
        },
        60..70 => {
            let (new, entries) = (reworded(&key, rng), mapping(object, above)?);
            entries.remove(&key);
            entries.insert(new.clone(), value);
            Some(format!("rename {pointer} to {new:?}"))
        }
        70..78 => {
            let target = random_pointer(object, rng).filter(|it| !it.starts_with(&pointer))?;
            let (target, _) = target.rsplit_once('/')?;
            mapping(object, above)?;
            mapping(object, target).filter(|it| !it.contains_key(&key))?.insert(key.clone(), value);
            mapping(object, above)?.remove(&key);
            Some(format!("move {pointer} to {target}"))
        }
        78..82 => {
            mapping(object, above)?.insert(key + AGAIN, value);
            Some(format!("repeat the key {pointer}"))
        }
        82..92 => repeat_item(object, &pointer, rng),
        _ => {
            let pointer = random_pointer(relative, rng)?;
            let ((above, key), value) = (pointer.rsplit_once('/')?, relative.pointer(&pointer)?);
            let old = mapping(object, above)?.insert(key.replace("~1", "/"), value.clone());
            (old.as_ref() != Some(value)).then(|| format!("borrow {pointer}: {value}"))
        }
    }
}

fn set(object: &mut Json, pointer: &str, value: Json) -> Option<String> {
    let place = object.pointer_mut(pointer).filter(|place| **place != value)?;
    *place = value;
    Some(format!("set {pointer} to {place}"))
}

fn mapping<'a>(object: &'a mut Json, pointer: &str) -> Option<&'a mut Map<String, Json>> {
    object.pointer_mut(pointer)?.as_object_mut()
}

/// Half of the copies get a new name, so that they repeat only something else.
fn repeat_item(object: &mut Json, pointer: &str, rng: &mut Rng) -> Option<String> {
    let mut item = object.pointer(pointer)?.clone();
    if let Some(name) = item.get_mut("name").filter(|_| rng.bool()) {
        *name = "another".into();
    }
    let change = format!("repeat the item {pointer} as {item}");
    object.pointer_mut(pointer.rsplit_once('/')?.0)?.as_array_mut()?.push(item);
    Some(change)
}

fn retyped(value: &Json, rng: &mut Rng) -> Json {
    match rng.u8(..11) {
        0 | 1 => Json::Null,
        2 => json!(rng.bool()),
        3 => json!(rng.i64(0..3)),
        4 => json!(1.5),
        5 => json!([]),
        6 => json!({}),
        7 => json!([value]),
        8 => value.get(0).cloned().unwrap_or(json!({"key": "value"})),
        9 if !value.is_object() && !value.is_array() => json!(value.to_string()),
        _ => json!("text"),
    }
}

fn reworded(old: &str, rng: &mut Rng) -> String {
    let mut letters: Vec<char> = old.chars().collect();
    match rng.u8(..10) {
        0 => old.to_uppercase(),
        1 => old.to_lowercase() + "s",
        2 if !letters.is_empty() => {
            letters.remove(rng.usize(..letters.len()));
            letters.into_iter().collect()
        }
        3 => "x".repeat([53, 63, 64, 254][rng.usize(..4)]),
        _ => WORDS[rng.usize(..WORDS.len())].to_owned(),
    }
}

fn random_pointer(object: &Json, rng: &mut Rng) -> Option<String> {
    let mut all = Vec::new();
    pointers(object, "", &mut all);
    all.retain(|pointer| pointer != "/kind" && pointer != "/apiVersion");
    rng.choice(all)
}

fn pointers(value: &Json, above: &str, all: &mut Vec<String>) {
    let entries = value.as_object().into_iter().flatten();
    let entries = entries.map(|(key, value)| (key.replace('~', "~0").replace('/', "~1"), value));
    let items = value.as_array().into_iter().flatten().enumerate();
    for (step, value) in entries.chain(items.map(|(index, item)| (index.to_string(), item))) {
        let pointer = format!("{above}/{step}");
        pointers(value, &pointer, all);
        all.push(pointer);
    }
}
