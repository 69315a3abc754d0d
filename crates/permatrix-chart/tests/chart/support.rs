use std::fmt::Debug;

use permatrix_chart::{
    Chart, LoadOptions, Plan, Result, Settings, Subcharts, UserValues, ValueFlags,
};
use permatrix_value::{Helm, Map, Value};
use serde_json::Value as Json;

pub const ROOT: (&str, &str) = ("Chart.yaml", "{name: root, version: 1.0.0}");

pub fn try_load(files: &[(&str, &str)], helm: Helm) -> Result<Chart> {
    let files = files.iter().map(|&(path, content)| (path.to_owned(), content.into())).collect();
    Chart::from_files(files, "app", &LoadOptions { helm, ..LoadOptions::default() })
}

pub fn load(files: &[(&str, &str)]) -> Chart {
    try_load(files, Helm::V4).unwrap()
}

pub fn set(argument: &str) -> Result<UserValues> {
    UserValues::new(&ValueFlags { set: vec![argument.into()], ..ValueFlags::default() }, Helm::V4)
}

pub fn plan_with<'c>(chart: &'c Chart, assignments: &str, helm: Helm) -> Result<Plan<'c>> {
    let settings = Settings { helm, ..Settings::default() };
    Plan::new(chart, &set(assignments)?, &settings, Subcharts::AsConfigured)
}

pub fn plan<'c>(chart: &'c Chart, assignments: &str) -> Plan<'c> {
    plan_with(chart, assignments, Helm::V4).unwrap()
}

pub fn json(map: &Map) -> Json {
    Value::from(map.clone()).to_json()
}

#[track_caller]
pub fn assert_fails<T: Debug>(result: Result<T>, part: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(part), "expected {part:?} in {message:?}");
}
