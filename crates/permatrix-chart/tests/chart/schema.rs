use permatrix_chart::{Chart, Hints};
use permatrix_value::Str;
use serde_json::{Value as Json, json};

use crate::support::{ROOT, assert_fails, load, plan};

fn with_schema(schema: Json) -> Chart {
    load(&[ROOT, ("values.schema.json", &schema.to_string())])
}

#[test]
fn violations_are_leaves_and_quote_no_value() {
    let chart = with_schema(json!({
        "required": ["name"],
        "properties": {"list": {"items": {"$ref": "#/$defs/word"}}, "count": {"type": "integer"}},
        "$defs": {"word": {"pattern": "^[a-z]+$"}},
    }));
    let values = json!({"list": ["ok", "hunter2"], "count": 1.0});
    let violations = chart.schema.unwrap().violations(&values).unwrap();
    assert_eq!(Vec::from_iter(violations.iter().map(|v| v.keyword)), ["required", "pattern"]);
    assert_eq!(violations[1].to_string(), "list.1: does not match the pattern ^[a-z]+$");
}

#[test]
fn patterns_are_read_as_go_reads_them() {
    for (pattern, accepted, refused) in [
        (r"^[\w-.]+$", "a-b.c", "a/b"),
        ("^{{.*}}$", "{{x}}", "x"),
        (r"^[^[\]]+$", "a", "["),
        ("^[a&&b]$", "&", "c"),
        (r"^\s$", " ", "\u{a0}"),
        ("(?ii)^a(?i-i)b$", "Ab", "AB"),
    ] {
        let chart = with_schema(json!({"properties": {
            "default": {"pattern": pattern},
            "keys": {"patternProperties": {pattern: true}, "additionalProperties": false},
            "fixed": {"const": {"pattern": pattern}},
        }}));
        let schema = chart.schema.unwrap();
        let violations = |text: &str| {
            let values = json!({"default": text, "keys": {text: 1}, "fixed": {"pattern": pattern}});
            schema.violations(&values).unwrap()
        };
        assert_eq!(violations(accepted), []);
        let found = violations(refused);
        assert_eq!(Vec::from_iter(found.iter().map(|it| &it.path[0])), ["default", "keys"]);
        assert_eq!(found[0].message, format!("does not match the pattern {pattern}"));
    }
}

#[test]
fn a_pattern_that_go_refuses_breaks_the_schema() {
    let chart = with_schema(json!({"properties": {"a": {"pattern": "a{1,1024}"}}}));
    assert_fails(plan(&chart, "").validate(), "invalid repeat count: `a{1,1024}`");
    let elsewhere = with_schema(json!({"x-note": {"pattern": "a{1,1024}"}, "multipleOf": 1}));
    assert!(plan(&elsewhere, "").validate().is_ok());
}

#[test]
fn a_subchart_is_checked_with_its_globals() {
    let chart = load(&[
        ROOT,
        ("charts/sub/Chart.yaml", "{name: sub, version: 1}"),
        ("charts/sub/values.schema.json", r#"{"additionalProperties": false}"#),
    ]);
    let mut plan = plan(&chart, "");
    assert_fails(plan.validate(), "sub: additionalProperties 'global' not allowed");
    plan.settings.skip_schema_validation = true;
    assert!(plan.validate().is_ok());
}

#[test]
fn the_draft_decides_whether_formats_count() {
    let mut schema = json!({"properties": {"a": {"format": "ipv4"}}});
    assert!(plan(&with_schema(schema.clone()), "a=x").validate().is_ok());
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    assert_fails(plan(&with_schema(schema), "a=x").validate(), "a: is not a valid ipv4");
}

#[test]
fn a_broken_schema_fails() {
    for text in ["", "{", r#"{"items": [{}]}"#, r#"{"pattern": "(?=a)"}"#, r#"{"type": "text"}"#] {
        let chart = load(&[ROOT, ("values.schema.json", text)]);
        assert_fails(plan(&chart, "").validate(), "app/values.schema.json");
    }
}

#[test]
fn other_documents_are_reported_and_not_read() {
    let chart = with_schema(json!({"properties": {
        "a": {"$ref": "other.json#/definitions/a"},
        "b": {"type": "string"},
    }}));
    let passing = plan(&chart, "a=1");
    assert!(passing.validate().is_ok());
    assert!(passing.unchecked_schemas()[0].contains("other.json is not fetched"));
    assert_fails(plan(&chart, "b=1").validate(), "b: want string");
}

#[test]
fn hints_pool_references_and_alternatives() {
    let chart = with_schema(json!({
        "allOf": [{"$ref": "#"}, {"properties": {"mode": {"oneOf": [{"enum": ["a"]}, {"const": 1}]}}}],
        "additionalProperties": {"type": ["array", "null"], "items": {"$ref": "#/$defs/role"}},
        "properties": {"mode": {"type": "string"}},
        "$defs": {"role": {"required": ["name"], "properties": {"name": {"type": "string"}}}},
    }));
    let hints = |key: &str| chart.schema.as_ref().unwrap().hints(&[Str::from(key)]);
    let members = vec![json!("a"), json!(1)];
    assert_eq!(hints("mode"), Hints { types: vec!["string".into()], members, ..Hints::default() });
    assert_eq!(hints("roles").types, ["array", "null"]);
    let role = hints("roles").items.unwrap();
    assert_eq!([role.required, role.properties], [["name"], ["name"]]);
}
