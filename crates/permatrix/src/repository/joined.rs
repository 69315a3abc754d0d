//! JSON reports on several releases as one.

use serde_json::{Map, Value as Json};

/// Names the release in each entry of each list.
pub fn tagged(mut report: Json, id: &str) -> Json {
    let lists = report.as_object_mut().into_iter().flatten().filter(|it| it.0 != "conditions");
    for entry in lists.filter_map(|(_, list)| list.as_array_mut()).flatten() {
        match entry {
            Json::Object(fields) => _ = fields.insert("release".into(), id.into()),
            Json::String(text) => *text = format!("{id}: {text}"),
            _ => {}
        }
    }
    report
}

/// Lists are joined, and the diagram's indices move along. Of any other field the first counts.
pub fn join(all: &mut Map<String, Json>, mut report: Json) {
    let [nodes, dimensions] = ["conditions", "dimensions"]
        .map(|key| all.get(key).and_then(Json::as_array).map_or(0, Vec::len));
    if report["conditions"].is_array() {
        shift(&mut report, "", [nodes, dimensions]);
    }
    let Json::Object(fields) = report else { return };
    for (key, value) in fields {
        match (all.get_mut(&key), value) {
            (Some(Json::Array(list)), Json::Array(more)) => list.extend(more),
            (Some(Json::Bool(is_decided)), Json::Bool(other)) => *is_decided &= other,
            (Some(Json::Number(sum)), Json::Number(more)) if key == "alreadyInBase" => {
                *sum = sum.as_u64().unwrap_or(0).saturating_add(more.as_u64().unwrap_or(0)).into();
            }
            (Some(_), _) => {}
            (None, value) => _ = all.insert(key, value),
        }
    }
}

fn shift(json: &mut Json, key: &str, by @ [nodes, dimensions]: [usize; 2]) {
    match json {
        Json::Array(items) => items.iter_mut().for_each(|it| shift(it, key, by)),
        // An edit holds a chart's own keys.
        Json::Object(fields) if key != "edit" => {
            fields.iter_mut().for_each(|(key, it)| shift(it, key, by))
        }
        Json::Number(index) if matches!(key, "when" | "fails" | "next" | "dimension") => {
            let more = if key == "dimension" { dimensions } else { nodes };
            *index = index.as_u64().unwrap_or(0).saturating_add(more as u64).into();
        }
        _ => {}
    }
}
