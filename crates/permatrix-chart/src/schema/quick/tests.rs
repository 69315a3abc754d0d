//! Whatever the quick validator accepts, the full one accepts too.

use fastrand::Rng;
use serde_json::{Value as Json, json};

use super::QuickValidator;
use crate::schema::Schema;

const SCHEMAS: u64 = 8_000;
const KEYS: [&str; 3] = ["a", "b", "c1"];

fn value(rng: &mut Rng, depth: usize) -> Json {
    let inner = |rng: &mut Rng| value(rng, depth - 1);
    match rng.usize(..if depth == 0 { 3 } else { 6 }) {
        0 => json!(["", "a", "é1", "١", "a@b.example"][rng.usize(..5)]),
        1 => json!([0, 1, 1.0, 1.5, 2, -1, u64::MAX, u64::MAX - 1])[rng.usize(..8)].clone(),
        2 => json!([null, true, false])[rng.usize(..3)].clone(),
        3 => (0..rng.usize(..3)).map(|_| inner(rng)).collect(),
        _ => (0..rng.usize(..3)).map(|_| (KEYS[rng.usize(..3)], inner(rng))).collect(),
    }
}

/// Each simple keyword with arguments that it may have, and some that it may not.
fn arguments() -> Json {
    json!({
        "type": ["object", "string", "integer", ["array", "null"], ["number", "boolean"], ["null", "null"], [], "text"],
        "enum": [[1, "a"], [1.0, [1], {"a": 1}], [u64::MAX], [1, 1.0], []],
        "const": [1, 1.0, "a", [1.0], null],
        "required": [["a"], ["a", "b"], [], ["a", "a"]],
        "minimum": [1], "maximum": [1.0], "exclusiveMinimum": [1], "exclusiveMaximum": [1, true],
        "minLength": [1, 2], "maxLength": [2, -1], "minItems": [1, 1.5], "maxItems": [1],
        "minProperties": [1], "maxProperties": [1], "uniqueItems": [true, false], "multipleOf": [2],
        "pattern": ["^a", "\\.", "\\d", "^\\w+$", "("], "format": ["email", "unheard-of"],
        "$ref": ["#/$defs/a", "#/$defs/a", "#/definitions/b", "#/definitions/b", "#/$defs/z", "#/properties/a", "#/properties", "#/allOf/0", "#/not", "#", "other.json"],
        "$id": ["https://example.com/a.json", "https://json-schema.org/draft-07/schema", "a b", "#a"],
        "description": ["text"], "examples": [[]], "deprecated": [true], "default": [1], "form": [true],
    })
}

fn schema(rng: &mut Rng, arguments: &Json, depth: usize) -> Json {
    if rng.usize(..10) == 0 {
        return rng.bool().into();
    }
    let simple = arguments.as_object().unwrap();
    let keyword = |rng: &mut Rng| {
        let inner = |rng: &mut Rng| schema(rng, arguments, depth - 1);
        let name = |rng: &mut Rng, names: &str| {
            rng.choice(names.split(' ').collect::<Vec<_>>()).unwrap().to_owned()
        };
        let (name, argument) = match rng.usize(..if depth == 0 { 1 } else { 5 }) {
            0 | 1 => {
                let (name, choices) = rng.choice(simple).unwrap();
                (name.clone(), rng.choice(choices.as_array().unwrap()).unwrap().clone())
            }
            2 => (name(rng, "items additionalProperties not if if then else contains"), inner(rng)),
            3 => (name(rng, "allOf anyOf oneOf"), json!([inner(rng), inner(rng)])),
            _ => (
                name(rng, "properties properties patternProperties"),
                json!({ KEYS[rng.usize(..3)]: inner(rng), ".1": inner(rng) }),
            ),
        };
        (name, if rng.usize(..40) == 0 { value(rng, 1) } else { argument })
    };
    (0..rng.usize(1..4)).map(|_| keyword(rng)).collect()
}

#[test]
fn it_accepts_nothing_that_the_full_validator_refuses() {
    let (arguments, mut accepted, mut valid) = (arguments(), 0, 0);
    for seed in 0..SCHEMAS {
        let rng = &mut Rng::with_seed(seed);
        let mut document = schema(rng, &arguments, 2);
        let Some(top) = document.as_object_mut() else { continue };
        top.insert("$defs".into(), json!({ "a": schema(rng, &arguments, 0) }));
        top.insert("definitions".into(), json!({ "b": schema(rng, &arguments, 0) }));
        let draft = ["draft-07/schema#", "schema#", "draft/2020-12/schema", "draft-04/schema"];
        if let Some(draft) = draft.get(rng.usize(..5)) {
            top.insert("$schema".into(), format!("http://json-schema.org/{draft}").into());
        }
        let Some(quick) = QuickValidator::new(&document) else { continue };
        let full = Schema::new(String::new(), document.to_string().into()).compile();
        let full = full.unwrap_or_else(|error| panic!("{document}: {error}"));
        assert!(full.unchecked.is_empty(), "{document}");
        for _ in 0..30 {
            let values = value(rng, 2);
            let is_valid = full.schemas.validate(&values, full.root).is_ok();
            assert!(is_valid || !quick.accepts(&values), "{values} against {document}");
            accepted += usize::from(quick.accepts(&values));
            valid += usize::from(is_valid);
        }
    }
    assert!(accepted > 10_000 && accepted * 10 > valid * 9, "{accepted} of {valid}");
}
