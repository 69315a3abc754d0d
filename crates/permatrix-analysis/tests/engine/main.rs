//! The engine against plain rendering of each configuration.

mod discovery;
mod enumeration;
mod generator;

use permatrix_analysis::permissions::Permissions;
use permatrix_chart::{Chart, LoadOptions, Release, Source, UserValues, ValueFlags};
use permatrix_explore::{Exploration, Options, explore};
use permatrix_rbac::PERMISSIONS;
use permatrix_value::Helm;

const CHART: &str = "apiVersion: v2\nname: app\nversion: 1.0.0\n";

fn chart(files: &[(&str, &str)]) -> Source {
    let files = [("Chart.yaml", CHART)]
        .iter()
        .chain(files)
        .map(|(path, text)| (path.to_string(), (*text).into()));
    Source::Chart(Box::new(
        Chart::from_files(files.collect(), "app", &LoadOptions::default()).unwrap(),
    ))
}

fn values(set: &[&str]) -> UserValues {
    let set = set.iter().map(ToString::to_string).collect();
    UserValues::new(&ValueFlags { set, ..ValueFlags::default() }, Helm::V4).unwrap()
}

fn explored(source: &Source, values: &UserValues) -> Exploration<Permissions> {
    explore(&[&Release::new(source).with_values(values.clone())], &PERMISSIONS, &Options::default())
        .unwrap()
}
