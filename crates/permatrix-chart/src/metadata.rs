//! `Chart.yaml` and `requirements.yaml`.

use std::collections::{BTreeMap, BTreeSet};

use permatrix_functions::semver::Version;
use permatrix_value::{MAX_DEPTH, Str};
use permatrix_yaml::{Entry, Kind, Node, Scalar};
use serde::Deserialize;
use serde_yaml::Value as Yaml;

use crate::error::{Error, Result};
use crate::struct_fields;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Metadata {
    #[serde(rename = "apiversion")]
    pub api_version: String,
    pub name: String,
    pub version: String,
    #[serde(rename = "appversion")]
    pub app_version: String,
    #[serde(rename = "kubeversion")]
    pub kube_version: String,
    /// `application`, `library` or empty.
    #[serde(rename = "type")]
    pub kind: String,
    pub description: String,
    pub home: String,
    pub icon: String,
    pub sources: Vec<String>,
    pub keywords: Vec<String>,
    pub maintainers: Vec<Maintainer>,
    pub annotations: Option<BTreeMap<String, String>>,
    pub condition: String,
    pub tags: String,
    pub deprecated: bool,
    /// With `None`, Helm does not even look at the conditions that subcharts declare.
    pub dependencies: Option<Vec<Dependency>>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, expecting = "a maintainer")]
pub struct Maintainer {
    pub name: String,
    pub email: String,
    pub url: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, expecting = "a dependency")]
pub struct Dependency {
    pub name: String,
    pub alias: String,
    pub version: String,
    pub repository: String,
    pub condition: String,
    pub tags: Vec<String>,
    #[serde(rename = "import-values")]
    import_values: Vec<Yaml>,
}

impl Dependency {
    /// The name under which the subchart's values and templates appear.
    pub fn key(&self) -> &str {
        if self.alias.is_empty() { &self.name } else { &self.alias }
    }

    /// Each import's dotted path in the subchart, and in the parent, where `.` is the top.
    pub fn imports(&self) -> impl Iterator<Item = (String, &str)> {
        self.import_values.iter().filter_map(|import| match import.as_str() {
            Some(export) => Some((format!("exports.{export}"), ".")),
            None => Some((import["child"].as_str()?.to_owned(), import["parent"].as_str()?)),
        })
    }
}

pub(crate) fn read(chart: &Str, requirements: Option<&Str>, location: &str) -> Result<Metadata> {
    let mut metadata = parse(chart, &format!("{location}/Chart.yaml"), check_chart)?;
    if let Some(text) = requirements {
        let file = format!("{location}/requirements.yaml");
        let declared = parse(text, &file, check_dependencies)?.dependencies;
        metadata.dependencies = declared.or(metadata.dependencies);
    }
    if metadata.api_version.is_empty() {
        metadata.api_version = "v1".into();
    }
    Ok(metadata)
}

/// The key at fault, and what is wrong with it.
type KeyFault = (&'static str, String);

fn parse(text: &Str, file: &str, check: fn(&Metadata) -> Result<(), KeyFault>) -> Result<Metadata> {
    let document = struct_fields::first_document(text, file)?;
    let entries = struct_fields::entries(&document)
        .ok_or_else(|| Error::at(file, document.site.line, "the top level must be a map"))?;
    let typed = |entries: &[Entry]| serde_yaml::from_value::<Metadata>(structure(entries));
    let metadata = typed(entries).map_err(|error| {
        let mut faults = entries.chunks(1).filter_map(|one| Some((&one[0], typed(one).err()?)));
        match faults.next() {
            Some((entry, error)) => {
                Error::at(file, entry.site.line, format!("{}: {error}", entry.key))
            }
            None => Error::file(file, error),
        }
    })?;
    check(&metadata).map_err(|(key, cause)| Error::File {
        file: file.to_owned(),
        line: struct_fields::field(entries, key).map(|node| node.site.line),
        message: format!("{key} {cause}"),
    })?;
    Ok(metadata)
}

/// A map as serde expects it: lower-case keys, no nulls, and strings for scalars.
fn structure(entries: &[Entry]) -> Yaml {
    let mut sorted: Vec<&Entry> = entries.iter().filter(|entry| !entry.value.is_null()).collect();
    sorted.sort_by_key(|entry| &entry.key);
    let fields = sorted.into_iter().map(|Entry { key, value, .. }| {
        let key = key.text().to_ascii_lowercase();
        let value = match (key.as_str(), &value.kind) {
            ("deprecated", Kind::Scalar(Scalar::Bool(truth))) => Yaml::Bool(*truth),
            ("annotations", Kind::Mapping(entries)) => {
                let verbatim =
                    |node| struct_fields::text(node).map_or_else(|| normalize(node), Yaml::from);
                let pair = |entry| {
                    let Entry { key, value, .. }: &Entry = entry;
                    (key.to_string().into(), verbatim(value))
                };
                Yaml::Mapping(entries.iter().map(pair).collect())
            }
            _ => normalize(value),
        };
        (key.into(), value)
    });
    Yaml::Mapping(fields.collect())
}

fn normalize(node: &Node) -> Yaml {
    match &node.kind {
        Kind::Mapping(entries) => structure(entries),
        Kind::Sequence(items) => items.iter().map(|(_, item)| normalize(item)).collect(),
        _ => printable(&struct_fields::text(node).unwrap_or_default()).into(),
    }
}

fn printable(text: &str) -> String {
    let spaced = text.chars().map(|c| if c.is_whitespace() { ' ' } else { c });
    spaced.filter(|c| !c.is_control()).collect()
}

fn check_chart(metadata: &Metadata) -> Result<(), KeyFault> {
    let Metadata { name, version, kind, .. } = metadata;
    if name.is_empty() {
        return Err(("name", "is required".into()));
    }
    if name.contains('/') {
        return Err(("name", format!("{name:?} must not contain /")));
    }
    if version.is_empty() {
        return Err(("version", "is required".into()));
    }
    if Version::parse(version).is_err() {
        return Err(("version", format!("{version:?} is not a semantic version")));
    }
    if !matches!(kind.as_str(), "" | "application" | "library") {
        return Err(("type", format!("{kind:?} is not application or library")));
    }
    check_dependencies(metadata)
}

fn check_dependencies(metadata: &Metadata) -> Result<(), KeyFault> {
    let mut keys = BTreeSet::new();
    for dependency in metadata.dependencies.iter().flatten() {
        let alias = &dependency.alias;
        if !alias.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)) {
            let cause = format!("has the alias {alias:?}; use only letters, digits, - and _");
            return Err(("dependencies", cause));
        }
        if dependency.imports().any(|(_, parent)| parent.split('.').count() > MAX_DEPTH) {
            return Err(("dependencies", format!("imports deeper than the limit of {MAX_DEPTH}")));
        }
        if !keys.insert(dependency.key()) {
            return Err((
                "dependencies",
                format!("has the name or alias {:?} twice", dependency.key()),
            ));
        }
    }
    Ok(())
}
