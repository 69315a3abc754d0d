//! Valid values for the places of built-in kinds.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde_json::{Map, Value as Json, json};

use super::model::{Field, Layer, Leaf, Shape, Type, TypeId};
use super::types::MODEL;
use crate::fault::Step;
use crate::format;

/// Ends the descent into a type that contains itself.
const DEEPEST: usize = 12;

/// JSON by `Type` and by `Type.field`, where the types and constraints alone give nothing valid.
static WRITTEN: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    let lines = include_str!("../../data/examples.txt").lines().filter(|it| !it.starts_with('#'));
    let rows = lines.filter_map(|line| line.split_once(' '));
    rows.flat_map(|(places, json)| places.split(',').map(move |place| (place, json))).collect()
});

pub fn example(of: TypeId, path: &[Step], nth: usize) -> Option<Json> {
    let (mut shape, mut slot) = (Shape::of(of), None);
    for step in path {
        shape = match (shape.outermost(), step) {
            (Layer::List(inner), Step::Item(_)) | (Layer::Map(inner), Step::Key(_)) => inner,
            (Layer::Leaf(Leaf::Struct(id) | Leaf::StructOrOther(id)), Step::Key(key)) => {
                let field = MODEL.types[id].field(key.as_bytes())?;
                slot = Some((&MODEL.types[id], field));
                field.shape
            }
            _ => return None,
        };
    }
    build(shape, slot, nth, 0)
}

/// `path` starts below `metadata`.
pub fn metadata_example(path: &[Step], nth: usize) -> Option<Json> {
    example(*MODEL.ids.get("ObjectMeta")?, path, nth)
}

fn written(place: &str, nth: usize) -> Option<Json> {
    serde_json::from_str(&format::fill(WRITTEN.get(place)?, nth)).ok()
}

/// `slot` is the field that the shape is, or is inside of.
fn build(shape: Shape, slot: Option<(&Type, &Field)>, nth: usize, depth: usize) -> Option<Json> {
    let special = slot.and_then(|(owner, field)| {
        let whole = written(&format!("{}.{}", owner.short_name(), field.name), nth)?;
        let layers = (field.shape.layers.len() - shape.layers.len()) / 2;
        (0..layers).try_fold(whole, |outer, _| match outer {
            Json::Array(items) => items.into_iter().next(),
            Json::Object(entries) => entries.into_values().next(),
            _ => None,
        })
    });
    if special.is_some() || depth > DEEPEST {
        return special;
    }
    Some(match shape.outermost() {
        Layer::List(inner) => json!([build(inner, slot, nth, depth)?]),
        Layer::Map(inner) => json!({format::fill("$NAME", nth): build(inner, slot, nth, depth)?}),
        Layer::Leaf(Leaf::Struct(id) | Leaf::StructOrOther(id)) => {
            structure(&MODEL.types[id], nth, depth)
        }
        Layer::Leaf(leaf) => scalar(leaf, slot?.1, nth)?,
    })
}

fn structure(of: &Type, nth: usize, depth: usize) -> Json {
    written(of.short_name(), nth).unwrap_or_else(|| {
        let entry = |field: &Field| {
            Some((field.name.to_owned(), build(field.shape, Some((of, field)), nth, depth + 1)?))
        };
        let is_required = |it: &&Field| it.is_documented_as_required || it.constraint().is_required;
        let mut entries: Map<_, _> =
            of.fields.iter().filter(is_required).filter_map(entry).collect();
        if entries.is_empty() {
            let lasting = of.fields.iter().filter(|field| field.minors == (0..=u32::MAX));
            entries.extend(of.field(b"name").into_iter().chain(lasting).find_map(entry));
        }
        entries.into()
    })
}

fn scalar(leaf: Leaf, field: &Field, nth: usize) -> Option<Json> {
    let constraint = field.constraint();
    let offset = (nth % 1000) as i64;
    Some(match leaf {
        Leaf::Bool => true.into(),
        Leaf::Int32 | Leaf::Int64 | Leaf::Number | Leaf::IntOrString => match constraint.range {
            Some((_, 65535)) => 8080 + offset,
            Some((least, most)) => (least.max(1) + offset).min(most),
            None => 1 + offset,
        }
        .into(),
        Leaf::String => match constraint.members.split('|').find(|member| !member.is_empty()) {
            Some(member) => member.into(),
            None => format::fill(constraint.format.map_or("$NAME", |it| it.example), nth).into(),
        },
        Leaf::Bytes => "ZXhhbXBsZQ==".into(),
        Leaf::Time => "2006-01-02T15:04:05Z".into(),
        Leaf::Quantity => "1".into(),
        Leaf::Any | Leaf::Struct(_) | Leaf::StructOrOther(_) => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_written_example_is_json_for_a_known_place() {
        for place in WRITTEN.keys() {
            let (name, field) = place.split_once('.').unwrap_or((place, ""));
            let has_field = |it: &Type| field.is_empty() || it.field(field.as_bytes()).is_some();
            assert!(
                MODEL.types.iter().any(|it| it.short_name() == name && has_field(it)),
                "{place}"
            );
            assert!(written(place, 0).is_some(), "{place}");
        }
    }
}
