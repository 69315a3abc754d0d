use permatrix_chart::{UserValues, ValueFlags};
use permatrix_value::{Data, Helm, Str};
use serde_json::json;

use crate::support::{ROOT, assert_fails, json, load, plan, plan_with, set, try_load};

#[test]
fn set_follows_helms_grammar() {
    for (argument, expected) in [
        ("a.b=1,c=TRUE,d=null,", json!({"a": {"b": 1}, "c": true, "d": null})),
        ("a=007,b=+5,c=-007,d=1.5,e=", json!({"a": "007", "b": 5, "c": -7, "d": "1.5", "e": ""})),
        (r"a\.b=x\,y\n", json!({"a.b": "x,yn"})),
        ("a={x,2},b={}", json!({"a": ["x", 2], "b": [""]})),
        ("a[1].b=x,a[1].c[0][1]=y", json!({"a": [null, {"b": "x", "c": [[null, "y"]]}]})),
        ("a[0].b=", json!({"a": []})),
        ("a[0]=x,a[0].b=y", json!({"a": [{"b": "y"}]})),
    ] {
        assert_eq!(json(&set(argument).unwrap().to_map()), expected, "{argument}");
    }
    assert!(matches!(set("a=1").unwrap().to_map().get("a").unwrap().data, Data::Int64(1)));
}

#[test]
fn set_refuses_what_it_cannot_read() {
    assert_fails(set("a=x,y"), "--set y: expected PATH=VALUE");
    assert_fails(set("a=1,a.b=2"), "not a map");
    assert_fails(set("a=1,a[0]=2"), "not a list");
    assert_fails(set("a={x"), "closing }");
    assert_fails(set("a[65537]=1"), "0 to 65536");
    assert_fails(set(&format!("{}a=1", "a.".repeat(31))), "30 dots");
    assert_fails(set(&format!("a{}=1", "[65536]".repeat(40))), "limit of 2000000 items");
}

#[test]
fn flags_apply_in_a_fixed_order() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("values.yaml").to_str().unwrap().to_owned();
    let content = "\u{feff}{a: file, b: file, list: [1, 2]}";
    std::fs::write(&file, content).unwrap();
    let flags = ValueFlags {
        set_literal: vec![r"f=x,y\=z".into()],
        set_file: vec![format!("e={file},f={file}")],
        set_string: vec!["d=1,e=1".into()],
        set: vec!["c=1,d=1,list[1]=z".into()],
        set_json: vec![r#"b={"x":[1]} ,c=2,g="#.into(), r#"{"b":{"y":2}}"#.into()],
        files: vec![file],
    };
    assert_eq!(
        json(&UserValues::new(&flags, Helm::V4).unwrap().to_map()),
        json!({"a": "file", "b": {"x": [1], "y": 2}, "c": 1, "d": "1", "e": content,
               "f": r"x,y\=z", "g": null, "list": [1, "z"]})
    );
}

#[test]
fn a_file_can_be_laid_on_top() {
    let values = set("a.b=1,a.c={x}").unwrap().with_file("top", "a: {b: 2}\nd: {}".into()).unwrap();
    assert_eq!(json(&values.to_map()), json!({"a": {"b": 2, "c": ["x"]}, "d": {}}));
    assert_eq!(values.paths(), [["a", "b"].map(Str::from), ["a", "c"].map(Str::from)]);
}

#[test]
fn urls_are_not_fetched() {
    let flags = ValueFlags { files: vec!["file:///values.yaml".into()], ..ValueFlags::default() };
    assert_fails(UserValues::new(&flags, Helm::V4), "no URLs");
}

#[test]
fn only_helm_4_reads_later_documents() {
    let defaults =
        |text, helm| try_load(&[ROOT, ("values.yaml", text)], helm).map(|c| json(&c.defaults()));
    let text = "---\r\na: {b: 1}\r\n--- # more\r\n---\r\na: {c: 2}";
    assert_eq!(defaults(text, Helm::V3).unwrap(), json!({"a": {"b": 1}}));
    assert_eq!(defaults(text, Helm::V4).unwrap(), json!({"a": {"b": 1, "c": 2}}));
    assert_fails(defaults("a: 1\n---\n- b", Helm::V4), "app/values.yaml:3: the top level");
    assert_fails(defaults("--- {a: 1}", Helm::V4), "app/values.yaml:1:");
}

#[test]
fn nulls_delete_defaults() {
    let chart = load(&[ROOT, ("values.yaml", "{a: null, b: {c: null, d: 1, e: 2}, f: 1}")]);
    let merged = |helm| json(&plan_with(&chart, "b.d=null,f=null,g=null", helm).unwrap().values);
    assert_eq!(merged(Helm::V3), json!({"a": null, "b": {"c": null, "e": 2}, "g": null}));
    assert_eq!(merged(Helm::V4), json!({"b": {"e": 2}, "g": null}));
}

#[test]
fn globals_flow_down_and_subchart_values_are_shared() {
    let chart = load(&[
        ROOT,
        ("values.yaml", "global: {a: root, m: {x: root}}"),
        ("charts/sub/Chart.yaml", "{name: sub, version: 1}"),
        ("charts/sub/values.yaml", "global: {a: sub, m: {z: sub}}"),
    ]);
    let plan = plan(&chart, "");
    let values = json(&plan.values);
    assert_eq!(values["global"], json!({"a": "root", "m": {"x": "root"}}));
    assert_eq!(values["sub"]["global"], json!({"a": "root", "m": {"x": "root", "z": "sub"}}));

    let roots = plan.roots(&plan.values, Default::default(), Default::default());
    roots[1].get("Values").unwrap().as_map().unwrap().insert("added", true);
    assert_eq!(json(&roots[0])["Values"]["sub"]["added"], true);
    assert_eq!(json(&roots[0])["Subcharts"]["sub"]["Chart"]["Name"], "sub");
    assert_fails(plan_with(&chart, "sub=1", Helm::V4), "type mismatch on sub");
}
