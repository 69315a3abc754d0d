use std::fs::File;

use crate::support::{TempChart, assert_contains, permatrix};

#[track_caller]
fn assert_refused(args: &[&str], limit: &str) {
    assert_contains(&permatrix(args).refusal(), limit);
}

#[test]
fn deep_folders() {
    let chart = TempChart::new(&[(&("d/".repeat(101) + "file"), "")]);
    assert_refused(&["render", chart.path()], "limit of 100 folders");
}

#[test]
fn deep_subcharts() {
    let chart = TempChart::new(&[]);
    for depth in 1..=33 {
        chart.write(&("charts/s/".repeat(depth) + "Chart.yaml"), "{name: s, version: 1.0.0}");
    }
    assert_refused(&["render", chart.path()], "limit of 32");
}

#[test]
fn a_deep_import() {
    let parent = "a.".repeat(5000) + "a";
    let entry = format!("{{name: s, import-values: [{{child: a, parent: {parent}}}]}}");
    let metadata =
        format!("{{apiVersion: v2, name: demo, version: 1.0.0, dependencies: [{entry}]}}");
    let chart = TempChart::new(&[("Chart.yaml", &metadata)]);
    assert_refused(&["render", chart.path()], "limit of 500");
}

#[test]
fn many_files() {
    let chart = TempChart::new(&[("many/first.yaml", "")]);
    let folder = format!("{}/many", chart.path());
    (0..100_000).for_each(|n| drop(File::create(format!("{folder}/{n}.yaml")).unwrap()));
    assert_refused(&["render", chart.path()], "limit of 100000 files");
    assert_refused(&["list", &folder], "limit of 100000 files");
}

#[test]
fn a_large_file_of_values_or_manifests() {
    let (chart, elsewhere) = (TempChart::new(&[]), TempChart::new(&[]));
    let file = elsewhere.write("large.yaml", "");
    File::create(&file).unwrap().set_len((64 << 20) + 1).unwrap();
    assert_refused(&["render", chart.path(), "-f", &file], "limit of 64 MiB");
    assert_refused(&["list", &file], "limit of 64 MiB");
}

#[test]
fn deep_json() {
    let (chart, nested) = (TempChart::new(&[]), "[".repeat(5000) + &"]".repeat(5000));
    let limit = "recursion limit exceeded";
    assert_refused(&["render", chart.path(), "--set-json", &format!("a={nested}")], limit);
    chart.write("values.schema.json", &format!(r#"{{"default": {nested}}}"#));
    assert_refused(&["render", chart.path()], limit);
}
