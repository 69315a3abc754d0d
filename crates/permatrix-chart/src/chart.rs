//! A loaded chart, which no choice of values changes.

use std::collections::BTreeMap;
use std::path::Path;

use permatrix_value::{Helm, Map, Str};
use permatrix_yaml::Quote;

use crate::error::{Error, Result};
use crate::load;
use crate::load::{Files, LoadOptions, ReadBudget};
use crate::metadata::Metadata;
use crate::schema::Schema;
use crate::values::ValuesFile;

/// The most levels of subcharts.
const MAX_NESTING: usize = 32;

#[derive(Debug)]
pub struct Chart {
    /// Where the chart's files are, for messages: `./app`, `app/charts/db-1.0.0.tgz`.
    pub location: String,
    pub metadata: Metadata,
    /// Paths from the chart's folder, such as `templates/role.yaml`, and contents.
    pub templates: Vec<(String, Str)>,
    /// What `.Files` holds.
    pub files: Vec<(String, Str)>,
    /// Everything in `charts/`, declared or not.
    pub subcharts: Vec<Chart>,
    pub schema: Option<Schema>,
    /// The content of `values.yaml`.
    pub values_text: Str,
    pub(crate) values: ValuesFile,
}

impl Chart {
    /// Loads a folder or a `.tgz`.
    pub fn load(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Chart> {
        let (path, mut budget) = (path.as_ref(), ReadBudget::default());
        let files = load::read(path, options, &mut budget)?;
        let location = path.to_string_lossy();
        Loader { helm: options.helm, budget }.root(files, location.trim_end_matches('/'))
    }

    /// Loads the content of a chart's folder, applying its `.helmignore`. Paths are relative to that
    /// folder and separated by `/`; `location` names it in messages.
    pub fn from_files(
        files: Vec<(String, Str)>,
        location: &str,
        options: &LoadOptions,
    ) -> Result<Chart> {
        Chart::assemble(load::without_ignored(files, location)?, location, options)
    }

    /// Loads exactly these files.
    pub fn assemble(files: Files, location: &str, options: &LoadOptions) -> Result<Chart> {
        Loader { helm: options.helm, budget: ReadBudget::default() }.root(files, location)
    }

    /// Loads the content of a `.tgz`.
    pub fn from_archive(packed: &[u8], location: &str, options: &LoadOptions) -> Result<Chart> {
        let mut budget = ReadBudget::default();
        let files = load::unpack(packed, location, &mut budget)?;
        Loader { helm: options.helm, budget }.root(files, location)
    }

    /// A fresh copy of this chart's own `values.yaml`.
    pub fn defaults(&self) -> Map {
        self.values.to_map()
    }

    /// This chart, and then each subchart with its own.
    pub fn with_subcharts(&self) -> Vec<&Chart> {
        [self].into_iter().chain(self.subcharts.iter().flat_map(Chart::with_subcharts)).collect()
    }

    pub fn is_library(&self) -> bool {
        self.metadata.kind == "library"
    }

    /// The manifests in `crds/`, which are not templates.
    pub fn crds(&self) -> impl Iterator<Item = &(String, Str)> {
        self.files.iter().filter(|(path, _)| {
            let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
            path.starts_with("crds/")
                && ["yaml", "yml", "json"].iter().any(|known| known.eq_ignore_ascii_case(extension))
        })
    }

    fn check_installable(&self) -> Result<()> {
        let Chart { location, metadata, subcharts, .. } = self;
        let refused = |cause| Err(Error::file(format!("{location}/Chart.yaml"), cause));
        if self.is_library() {
            return refused("a library chart cannot be installed".to_owned());
        }
        let missing: Vec<&str> = (metadata.dependencies.iter().flatten())
            .map(|dependency| dependency.name.as_str())
            .filter(|name| subcharts.iter().all(|subchart| subchart.metadata.name != *name))
            .collect();
        if missing.is_empty() {
            return Ok(());
        }
        let folder = shlex::try_quote(location).unwrap_or_default();
        refused(format!(
            "dependencies are missing from charts/: {}; fetch them with `helm dependency build {folder}`",
            missing.join(", ")
        ))
    }
}

struct Loader {
    helm: Helm,
    budget: ReadBudget,
}

impl Loader {
    fn root(&mut self, files: Files, location: &str) -> Result<Chart> {
        let chart = self.chart(files, location, 0)?;
        if self.helm == Helm::V4 && !matches!(chart.metadata.api_version.as_str(), "v1" | "v2") {
            let cause = format!("apiVersion {:?} is not v1 or v2", chart.metadata.api_version);
            return Err(Error::file(format!("{location}/Chart.yaml"), cause));
        }
        chart.check_installable()?;
        Ok(chart)
    }

    fn chart(&mut self, mut files: Files, location: &str, depth: usize) -> Result<Chart> {
        if depth > MAX_NESTING {
            let cause = format!("subcharts nest deeper than the limit of {MAX_NESTING}");
            return Err(Error::file(location, cause));
        }
        for (_, content) in &mut files {
            *content = load::without_bom(std::mem::take(content));
        }
        let content = |name| files.iter().rfind(|(path, _)| path == name).map(|(_, text)| text);
        let values_text = content("values.yaml").cloned().unwrap_or_default();
        let mut chart = Chart {
            location: location.to_owned(),
            metadata: crate::files::metadata(&files, location)?,
            templates: Vec::new(),
            files: Vec::new(),
            subcharts: Vec::new(),
            schema: content("values.schema.json")
                .map(|text| Schema::new(format!("{location}/values.schema.json"), text.clone())),
            values: ValuesFile::parse(
                &values_text,
                &format!("{location}/values.yaml"),
                self.helm,
                Quote::Line,
            )?,
            values_text,
        };
        let mut nested: BTreeMap<String, Files> = BTreeMap::new();
        for (path, content) in files {
            match (path.as_str(), path.strip_prefix("charts/")) {
                ("Chart.yaml" | "Chart.lock" | "values.yaml" | "values.schema.json", _) => {}
                ("requirements.yaml" | "requirements.lock", _)
                    if chart.metadata.api_version != "v1" => {}
                (_, Some(inner)) if !inner.ends_with(".prov") => {
                    let (entry, rest) = inner.split_once('/').unwrap_or((inner, ""));
                    nested.entry(entry.to_owned()).or_default().push((rest.to_owned(), content));
                }
                _ if path.starts_with("templates/") => chart.templates.push((path, content)),
                _ => chart.files.push((path, content)),
            }
        }
        for (entry, files) in nested.into_iter().filter(|(name, _)| !name.starts_with(['_', '.'])) {
            let location = format!("{location}/charts/{entry}");
            let files = self.subchart_files(files, &location)?;
            chart.subcharts.push(self.chart(files, &location, depth + 1)?);
        }
        Ok(chart)
    }

    /// An entry of `charts/` that is a file arrives as one file with an empty path.
    fn subchart_files(&mut self, files: Files, location: &str) -> Result<Files> {
        match files.first().filter(|(path, _)| path.is_empty()) {
            Some((_, packed)) if location.ends_with(".tgz") => {
                load::unpack(&packed[..], location, &mut self.budget)
            }
            Some(_) => Err(Error::file(location, "charts/ may hold only charts: folders or .tgz")),
            None => Ok(files),
        }
    }
}
