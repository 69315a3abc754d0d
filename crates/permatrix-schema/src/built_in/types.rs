//! Reads the generated types, once per process.

use std::sync::LazyLock;

use super::constraint::Constraint;
use super::model::{Field, Leaf, Model, Resource, Shape, Type};
use super::table;

/// The server that the types are from.
pub const MINOR: u32 = 34;
/// The last version whose fields and kinds are known.
pub const NEWEST_MINOR: u32 = 37;

const TYPES: &str = include_str!("../../data/types.txt");
/// Fields that went before [`MINOR`], in the same form.
const FORMER_FIELDS: &str = include_str!("../../data/former-fields.txt");
const CONSTRAINTS: [&str; 4] = [
    include_str!("../../data/constraints/pods.txt"),
    include_str!("../../data/constraints/volumes.txt"),
    include_str!("../../data/constraints/workloads.txt"),
    include_str!("../../data/constraints/others.txt"),
];

pub static MODEL: LazyLock<Model> = LazyLock::new(|| read().0);

/// Also gives the lines that make no sense, of which a test wants none.
fn read() -> (Model, Vec<&'static str>) {
    let mut model = Model::default();
    let rows =
        |tag| TYPES.lines().chain(FORMER_FIELDS.lines()).filter_map(move |it| it.strip_prefix(tag));
    let types: Vec<_> = rows("type ").map(|row| row.split_once(' ').unwrap_or((row, ""))).collect();
    for &(name, _) in &types {
        model.ids.entry(name).or_insert_with(|| {
            model.types.push(Type { name, ..Type::default() });
            model.types.len() - 1
        });
    }
    let mut senseless = Vec::new();
    for (name, fields) in types {
        for word in fields.split_ascii_whitespace() {
            match field(&model, word).zip(model.ids.get(name)) {
                Some((field, &id)) => model.types[id].fields.push(field),
                None => senseless.push(word),
            }
        }
    }
    for row in rows("kind ") {
        match resource(&model, row) {
            Some(resource) => model.resources.entry(resource.kind).or_default().push(resource),
            None => senseless.push(row),
        }
    }
    senseless.extend(table::apply(&mut model, &CONSTRAINTS));
    (model, senseless)
}

fn resource(model: &Model, row: &'static str) -> Option<Resource> {
    let mut words = row.split(' ');
    Some(Resource {
        api_version: words.next()?,
        kind: words.next()?,
        is_namespaced: words.next()? == "namespaced",
        of: *model.ids.get(words.next()?)?,
        first_minor: words.next().map_or(Ok(0), str::parse).ok()?,
    })
}

fn field(model: &Model, word: &'static str) -> Option<Field> {
    let (name, rest) = word.split_once(':')?;
    let (rest, minors) = match rest.split_once('@') {
        Some((rest, minors)) => match minors.split_once('-') {
            Some((first, last)) => (rest, first.parse().ok()?..=last.parse().ok()?),
            None => (rest, minors.parse().ok()?..=u32::MAX),
        },
        None => (rest, 0..=u32::MAX),
    };
    let (written, members) = rest.split_once('=').unwrap_or((rest, ""));
    let shape = written.trim_start_matches('!');
    let (layers, leaf) = shape.split_at(shape.find(|it| !matches!(it, '[' | ']' | '{' | '}'))?);
    Some(Field {
        name,
        shape: Shape { layers, leaf: leaf_named(model, leaf)? },
        minors,
        is_documented_as_required: written.starts_with('!'),
        constraint: (!members.is_empty())
            .then(|| Box::new(Constraint { members, ..*Constraint::NONE })),
    })
}

fn leaf_named(model: &Model, name: &str) -> Option<Leaf> {
    Some(match name {
        "any" => Leaf::Any,
        "bool" => Leaf::Bool,
        "int32" => Leaf::Int32,
        "int64" => Leaf::Int64,
        "number" => Leaf::Number,
        "string" => Leaf::String,
        "bytes" => Leaf::Bytes,
        "time" => Leaf::Time,
        "quantity" => Leaf::Quantity,
        "int-or-string" => Leaf::IntOrString,
        _ => match name.strip_prefix('?') {
            Some(name) => Leaf::StructOrOther(*model.ids.get(name)?),
            None => Leaf::Struct(*model.ids.get(name)?),
        },
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_of_the_data_makes_sense() {
        assert_eq!(read().1, [""; 0]);
    }

    #[test]
    fn the_versions_are_those_of_the_data() {
        let heading = TYPES.lines().next().unwrap();
        assert!(heading.contains(&format!("kube-apiserver v1.{MINOR}.")));
        assert!(heading.ends_with(&format!("up to 1.{NEWEST_MINOR}.")));
    }
}
