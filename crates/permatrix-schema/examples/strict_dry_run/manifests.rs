//! Reads the objects to compare.

use std::path::{Path, PathBuf};

use permatrix_value::FileId;
use permatrix_yaml::{Kind, Node, Scalar, parse_first};
use serde_json::Value as Json;

use crate::server::Result;

pub struct Manifest {
    pub label: String,
    pub text: String,
    pub json: Json,
}

pub fn read(paths: &[&str]) -> Result<Vec<Manifest>> {
    let mut manifests = Vec::new();
    for path in paths {
        for file in files(Path::new(path))? {
            let content = std::fs::read_to_string(&file)?;
            for text in content.split("\n---\n") {
                let json = json(&parse(text)?);
                let name = json["metadata"]["name"].as_str().unwrap_or_default();
                if let Some(kind) = json["kind"].as_str() {
                    let label = format!("{}: {kind} {name}", file.display());
                    manifests.push(Manifest { label, text: format!("{text}\n"), json });
                }
            }
        }
    }
    Ok(manifests)
}

pub fn parse(text: &str) -> Result<Node> {
    Ok(parse_first(text.as_bytes(), FileId::default()).map_err(|error| error.to_string())?)
}

fn files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut found = Vec::new();
    for entry in path.read_dir()? {
        found.extend(files(&entry?.path())?);
    }
    found.retain(|file| file.extension().is_some_and(|it| it == "yaml" || it == "yml"));
    found.sort();
    Ok(found)
}

fn json(node: &Node) -> Json {
    match &node.kind {
        Kind::Scalar(Scalar::Bool(truth)) => (*truth).into(),
        Kind::Scalar(Scalar::Int(number)) => (*number).into(),
        Kind::Scalar(Scalar::Float(number)) => float(*number),
        Kind::Scalar(Scalar::Str(text)) => text.text().into(),
        Kind::Sequence(items) => items.iter().map(|(_, item)| json(item)).collect(),
        Kind::Mapping(entries) => {
            entries.iter().map(|it| (it.key.text(), json(&it.value))).collect()
        }
        _ => Json::Null,
    }
}

/// As Go writes it.
fn float(number: f64) -> Json {
    if number.fract() == 0.0 && number.abs() < 1e15 {
        (number as i64).into()
    } else {
        number.into()
    }
}
