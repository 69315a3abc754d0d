//! Rendering with one set of values, which the header holds. Helm 4.2.0 prints the same texts, and fails
//! in the same cases.

use permatrix_value::{Cond, Map, Value};

use super::cases::{FILE, assert_snapshots, library};
use crate::failure::Failure;
use crate::machine::{Attention, Machine, RunOptions};

#[test]
fn texts_and_failures() {
    assert_snapshots("plain", |header, case| {
        match render(case, permatrix_yaml::parse_value(header.as_bytes()).unwrap()) {
            Ok(text) => text,
            Err(failure) => describe(&failure),
        }
    });
}

pub fn root(values: Value) -> Value {
    let root = Map::default();
    root.insert("Values", values);
    root.into()
}

pub fn render(template: &str, values: Value) -> Result<String, Failure> {
    let library = library(&[template]);
    let mut machine = Machine::new(&library, RunOptions::default(), None);
    match machine.run(&FILE.into(), root(values), Cond::TRUE, &Attention::All) {
        Some(text) => Ok(text.uniform(Cond::TRUE).unwrap().text().into_owned()),
        None => Err(machine.failures()[0].clone()),
    }
}

/// With the failing line, and those of the nearest callers.
pub fn describe(failure: &Failure) -> String {
    let lines = Vec::from_iter(failure.frames.iter().take(3).map(|frame| frame.line.to_string()));
    format!("{:?} at line {}: {}", failure.kind, lines.join(" from "), failure.message)
}
