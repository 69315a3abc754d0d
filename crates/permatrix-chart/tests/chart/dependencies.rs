use permatrix_chart::{Chart, Plan, Settings, Subcharts, UserValues};
use permatrix_value::{Helm, Str};
use serde_json::json;

use crate::support::{assert_fails, json, load, plan, plan_with};

/// `root` with these dependencies, holding `db`, which declares `disk`.
fn family(dependencies: &str) -> Chart {
    let db =
        "{name: db, version: 2.0.0, dependencies: [{name: disk, version: 1, condition: keep}]}";
    load(&[
        ("Chart.yaml", &format!("{{name: root, version: 1, dependencies: {dependencies}}}")),
        ("values.yaml", "store: {port: 1}"),
        ("charts/db/Chart.yaml", db),
        ("charts/db/values.yaml", "{keep: false, net: {port: 2, host: h}, exports: {e: {x: 3}}}"),
        ("charts/db/charts/disk/Chart.yaml", "{name: disk, version: 1}"),
    ])
}

fn names(plan: &Plan) -> String {
    plan.instances.iter().map(|instance| instance.name).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_first_boolean_condition_beats_the_tags() {
    let chart = family("[{name: db, version: 2.x, condition: 'a,b, c', tags: [s, t]}]");
    for (assignments, expected) in [
        ("", "root db"),
        ("a=0,b=false", "root"),
        ("a=true,b=false,tags.s=false", "root db"),
        ("c=false", "root db"),
        ("tags.s=false", "root"),
        ("tags.s=false,tags.t=true", "root db"),
        ("db.keep=true", "root db disk"),
    ] {
        assert_eq!(names(&plan(&chart, assignments)), expected, "{assignments}");
    }
    assert!(!plan(&chart, "a=false").values.contains("db"));
}

#[test]
fn without_declared_dependencies_no_condition_counts() {
    assert_eq!(names(&plan(&family("null"), "")), "root db disk");
}

#[test]
fn defaults_decide_under_any_key() {
    for (defaults, expected) in [
        ("other: {b: false}", "root a"),
        ("x: {b: false}", "root"),
        ("a: {b: false}", "root"),
        ("global: {b: false}", "root"),
        ("tags: {t: false}", "root"),
    ] {
        let entry = "{name: db, version: 1, alias: a, condition: ' x.b,a.b,a.global.b', tags: [t]}";
        let chart = load(&[
            ("Chart.yaml", &format!("{{name: root, version: 1, dependencies: [{entry}]}}")),
            ("values.yaml", defaults),
            ("charts/db/Chart.yaml", "{name: db, version: 1}"),
        ]);
        assert_eq!(names(&plan(&chart, "")), expected, "{defaults}");
    }
}

#[test]
fn an_alias_needs_a_matching_version() {
    let chart = family("[{name: db, version: 2.x, alias: a}, {name: db, version: 2.x, alias: b}]");
    let both = plan(&chart, "b.keep=true");
    assert_eq!(names(&both), "root a b disk");
    assert_eq!(both.instances[3].path, "root/charts/b/charts/disk");
    assert_eq!(both.instances[3].condition_paths, [["b", "keep"].map(Str::from)]);

    let chart = family("[{name: db, version: 9.x, alias: a, condition: a.enabled}]");
    assert_eq!(names(&plan(&chart, "a.enabled=false")), "root db");
}

#[test]
fn subcharts_can_be_chosen_regardless_of_values() {
    let chart = family("[{name: db, version: 2.x, alias: a}, {name: db, version: 2.x, tags: [t]}]");
    let chosen = |subcharts| {
        names(&Plan::new(&chart, &UserValues::default(), &Settings::default(), subcharts).unwrap())
    };
    assert_eq!(chosen(Subcharts::All), "root a disk db disk");
    assert_eq!(chosen(Subcharts::Only([].into())), "root a");
    assert_eq!(chosen(Subcharts::Only([vec!["db".into()]].into())), "root a db");
}

#[test]
fn imports_come_from_defaults_and_yield_to_the_parent() {
    let chart =
        family("[{name: db, version: 2.x, import-values: [e, {child: net, parent: store}]}]");
    let values = json(&plan(&chart, "db.net.host=other").values);
    assert_eq!((&values["store"], &values["x"]), (&json!({"port": 1, "host": "h"}), &json!(3)));
}

#[test]
fn a_table_imported_into_itself_stays_finite() {
    let imports = "[{child: net, parent: a}, {child: net, parent: a.b}]";
    let chart = family(&format!("[{{name: db, version: 2.x, import-values: {imports}}}]"));
    assert_eq!(json(&plan(&chart, "").values)["a"]["b"], json!({"port": 2, "host": "h"}));
}

#[test]
fn requirements_replace_the_dependencies() {
    let chart = load(&[
        ("Chart.yaml", "{name: root, version: 1, dependencies: [{name: gone}]}"),
        ("requirements.yaml", "dependencies: [{name: db, version: 1, alias: a}]"),
        ("charts/db/Chart.yaml", "{name: db, version: 1}"),
    ]);
    assert_eq!(names(&plan(&chart, "")), "root a");
}

#[test]
fn aliases_cannot_multiply_without_bound() {
    let aliases = (0..8).map(|index| format!("{{name: c, version: 1, alias: a{index}}},"));
    let parent = format!("{{name: c, version: 1, dependencies: [{}]}}", String::from_iter(aliases));
    let paths: Vec<_> = (0..8).map(|depth| "charts/c/".repeat(depth) + "Chart.yaml").collect();
    let chart = load(&Vec::from_iter(paths.iter().map(|path| (path.as_str(), parent.as_str()))));
    assert_fails(plan_with(&chart, "", Helm::V4), "limit of 10000 subcharts");
}
