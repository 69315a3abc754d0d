//! `lint`. Most tests give a fault, and the same chart with the fault mended.

mod dead_values;
mod faults;
mod flags;
mod references;

use serde_json::Value as Json;

use crate::support::{TempChart, permatrix};

fn chart(values: &str, template: &str) -> TempChart {
    TempChart::new(&[("values.yaml", values), ("templates/all.yaml", template)])
}

fn report(chart: &TempChart, flags: &[&str]) -> Json {
    let args = [&["lint", chart.path(), "--format", "json", "--fail-on", "never"], flags].concat();
    serde_json::from_str(&permatrix(&args).success()).unwrap()
}

/// Each as `severity rule when`.
fn findings(chart: &TempChart, flags: &[&str]) -> Vec<String> {
    let line =
        |it: &Json| ["severity", "rule", "whenText"].map(|key| it[key].as_str().unwrap()).join(" ");
    report(chart, flags)["findings"].as_array().unwrap().iter().map(line).collect()
}

/// The template has exactly this finding, and none once `wrong` is replaced by `right`.
#[track_caller]
fn assert_mended(values: &str, template: &str, finding: &str, [wrong, right]: [&str; 2]) {
    assert_eq!(findings(&chart(values, template), &[]), [finding]);
    assert!(template.contains(wrong));
    assert_silent(values, &template.replace(wrong, right));
}

#[track_caller]
fn assert_silent(values: &str, template: &str) {
    assert_eq!(findings(&chart(values, template), &[]), [""; 0]);
}

fn config_map(data: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n{data}\n")
}

/// `rest` follows the image of the only container.
fn pod(rest: &str) -> String {
    let head = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n  labels: {app: a}";
    format!("{head}\nspec:\n  containers:\n  - name: a\n    image: a\n{rest}\n")
}
