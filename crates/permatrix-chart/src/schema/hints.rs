//! What a schema suggests about a value. Alternatives are pooled, so only validation is exact.

use permatrix_value::Str;
use serde_json::Value as Json;

/// How many levels of lists within lists are described. A schema may refer to itself.
const ITEM_DEPTH: usize = 4;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hints {
    /// JSON Schema's type names, such as `string` and `null`.
    pub types: Vec<String>,
    /// The members of `enum`, and `const`.
    pub members: Vec<Json>,
    pub properties: Vec<String>,
    pub required: Vec<String>,
    pub required_fields: Vec<(String, Hints)>,
    pub items: Option<Box<Hints>>,
    pub patterns: Vec<String>,
    pub formats: Vec<String>,
    /// The least and the greatest numbers.
    pub bounds: Vec<f64>,
    pub min_length: usize,
    pub min_items: usize,
    /// Other values decide which rules it must meet.
    pub is_conditional: bool,
}

/// A step of the path into a list, whatever it is called, leads to the list's items.
pub(super) fn at(root: &Json, path: &[Str]) -> Hints {
    let (mut schemas, mut conditional) = (expand(root, vec![root]), Vec::new());
    for key in path {
        let branches = schemas.iter().chain(&conditional).flat_map(|schema| {
            let dependents =
                ["dependentSchemas", "dependencies"].map(|key| schema[key].as_object());
            let dependents = dependents.into_iter().flatten().flat_map(|it| it.values());
            many(&schema["then"]).iter().chain(many(&schema["else"])).chain(dependents)
        });
        let branches = expand(root, branches.chain(conditional.iter().copied()).collect());
        [schemas, conditional] = [schemas, branches].map(|all| {
            expand(root, all.into_iter().filter_map(|schema| child(schema, &key.text())).collect())
        });
    }
    Hints { is_conditional: !conditional.is_empty(), ..describe(root, &schemas, ITEM_DEPTH) }
}

fn child<'a>(schema: &'a Json, key: &str) -> Option<&'a Json> {
    [&schema["properties"][key], &schema["additionalProperties"], &schema["items"]]
        .into_iter()
        .find(|child| child.is_object())
}

/// The schemas, and all that they bring in for the same value.
fn expand<'a>(root: &'a Json, mut schemas: Vec<&'a Json>) -> Vec<&'a Json> {
    let mut next = 0;
    while let Some(&schema) = schemas.get(next) {
        let target = schema["$ref"].as_str().and_then(|to| root.pointer(to.strip_prefix('#')?));
        let branches = ["allOf", "anyOf", "oneOf"].into_iter().flat_map(|key| many(&schema[key]));
        for found in target.into_iter().chain(branches) {
            if !schemas.iter().any(|known| std::ptr::eq(*known, found)) {
                schemas.push(found);
            }
        }
        next += 1;
    }
    schemas
}

fn describe(root: &Json, schemas: &[&Json], depth: usize) -> Hints {
    let all = |key: &'static str| schemas.iter().flat_map(move |schema| many(&schema[key]));
    let names = |key| distinct(all(key).filter_map(Json::as_str).map(str::to_owned));
    let constants = schemas.iter().filter_map(|schema| schema.get("const"));
    let properties = all("properties").filter_map(Json::as_object).flat_map(|map| map.keys());
    let items = expand(root, all("items").collect());
    let least = |key| all(key).filter_map(Json::as_u64).max().unwrap_or(0) as usize;
    let bounds = ["minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf"];
    let field = |key: String| {
        let field = expand(root, schemas.iter().filter_map(|it| child(it, &key)).collect());
        (key, describe(root, &field, depth / 2))
    };
    Hints {
        is_conditional: false,
        patterns: names("pattern"),
        formats: names("format"),
        bounds: bounds.into_iter().flat_map(all).filter_map(Json::as_f64).collect(),
        min_length: least("minLength"),
        min_items: least("minItems"),
        required_fields: names("required").into_iter().filter(|_| depth > 0).map(field).collect(),
        types: names("type"),
        members: distinct(all("enum").chain(constants).cloned()),
        properties: distinct(properties.cloned()),
        required: names("required"),
        items: (depth > 0 && !items.is_empty()).then(|| describe(root, &items, depth - 1).into()),
    }
}

/// A keyword's value as a list, since several take either one or many.
fn many(value: &Json) -> &[Json] {
    match value {
        Json::Null => &[],
        Json::Array(items) => items,
        single => std::slice::from_ref(single),
    }
}

fn distinct<T: Clone + Eq + std::hash::Hash>(items: impl Iterator<Item = T>) -> Vec<T> {
    items.collect::<indexmap::IndexSet<T>>().into_iter().collect()
}
