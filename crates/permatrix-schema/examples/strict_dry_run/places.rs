//! Puts the crate's examples in the places that charts commonly leave to their values.

use permatrix_schema::{Schemas, Step};
use serde_json::Value as Json;

use crate::comparison::Case;
use crate::manifests::Manifest;
use crate::server::{Result, text};

const PLACES: &str = include_str!("places.txt");

/// Uses the objects that are named `plain`. A list gets two examples at once, which must not collide.
pub fn cases(schemas: &Schemas, accepted: &[&Manifest]) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for line in PLACES.lines().filter(|line| !line.starts_with('#')) {
        let [kind, above, fields @ ..] = &line.split(' ').collect::<Vec<_>>()[..] else { continue };
        let is_base =
            |it: &&&Manifest| it.json["kind"] == *kind && it.json["metadata"]["name"] == "plain";
        let Some(base) = accepted.iter().find(is_base) else { continue };
        for field in fields {
            let place = format!("{above}.{field}");
            let step = |it: &str| it.parse().map_or(Step::Key(it.into()), Step::Item);
            let path: Vec<Step> = place.split('.').filter(|it| !it.is_empty()).map(step).collect();
            let example = |nth| {
                let found = schemas.example(text(&base.json["apiVersion"]), kind, &path, nth);
                found.ok_or_else(|| format!("{kind} has no example for {place}"))
            };
            let mut values = vec![example(0)?, example(1)?];
            if let [Json::Array(one), Json::Array(other)] = &values[..]
                && one != other
            {
                values.push(one.iter().chain(other).cloned().collect());
            }
            values.dedup();
            for value in values {
                let (label, mut json) = (format!("{kind} {place}: {value}"), base.json.clone());
                *path.iter().fold(&mut json, descend) = value;
                cases.push(Case {
                    label,
                    text: json.to_string(),
                    is_yaml: false,
                    json,
                    must_pass: true,
                });
            }
        }
    }
    Ok(cases)
}

fn descend<'a>(value: &'a mut Json, step: &Step) -> &'a mut Json {
    match step {
        Step::Key(key) => &mut value[key],
        Step::Item(index) => &mut value[index],
    }
}
