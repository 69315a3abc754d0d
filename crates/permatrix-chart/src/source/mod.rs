//! What a command is pointed at: a chart, or plain manifests.

mod archives;
mod documents;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use permatrix_value::{MAX_STRING, Str};
use walkdir::{DirEntry, WalkDir};

use crate::chart::Chart;
use crate::error::{Error, Result};
use crate::files::Boundary;
use crate::load::LoadOptions;

pub use archives::versioned;
pub use documents::{parse_manifest, parse_manifests};

const CHART_FILE: &str = "Chart.yaml";
const MANIFEST_EXTENSIONS: &[&str] = &["yaml", "yml", "json"];
/// Sources of manifests or values that only another tool can read.
const FOREIGN_EXTENSIONS: &[&str] = &[
    "gotmpl",
    "tpl",
    "tmpl",
    "j2",
    "jsonnet",
    "libsonnet",
    "cue",
    "tf",
    "tfvars",
    "env",
    "properties",
];
/// Links between folders can make a small tree look endless.
const MAX_ENTRIES: usize = 100_000;

pub enum Source {
    Chart(Box<Chart>),
    /// Files with their contents. Those of a folder are named from there, and include its packed charts
    /// and what only another tool can read.
    Manifests(Vec<(String, Str)>),
}

impl Source {
    /// Among manifests, this and a commit stand for a submodule whose files cannot be had, as in `git diff`.
    pub const ABSENT_SUBMODULE: &str = "Subproject commit ";

    /// Reads a chart's folder or archive, or else manifests; `-` is standard input.
    pub fn load(path: &Path, options: &LoadOptions) -> Result<Source> {
        let name = path.to_string_lossy();
        if name == "-" {
            return Ok(Source::Manifests(vec![("-".into(), read("-", Ok(io::stdin()))?)]));
        }
        let is_folder = path.metadata().map_err(|error| Error::file(&name, error))?.is_dir();
        let is_chart = match is_folder {
            // A folder that only lacks its Chart.yaml should be told so.
            true => path.join(CHART_FILE).exists() || looks_like_chart(path),
            false => has_extension(path, &["tgz", "gz"]),
        };
        match (is_chart, is_folder) {
            (true, true) => Ok(Source::Chart(Box::new(Chart::load(path, options)?))),
            (true, false) => Source::of_archive(&read_file(path)?, &name, options),
            (false, true) => manifests_below(path, options).map(Source::of_files),
            (false, false) => Ok(Source::Manifests(vec![(name.to_string(), read_manifest(path)?)])),
        }
    }

    pub fn chart(&self) -> Option<&Chart> {
        match self {
            Source::Chart(chart) => Some(chart),
            Source::Manifests(_) => None,
        }
    }

    /// The plain manifests. A chart has none.
    pub fn files(&self) -> &[(String, Str)] {
        match self {
            Source::Chart(_) => &[],
            Source::Manifests(files) => files,
        }
    }

    /// Whether a file counts among a folder's manifests, by its path from there.
    pub fn is_manifest_path(path: &str) -> bool {
        has_extension(Path::new(path), MANIFEST_EXTENSIONS) && !is_hidden(path)
    }

    pub fn is_archive_path(path: &str) -> bool {
        has_extension(Path::new(path), &["tgz"]) || path.ends_with(".tar.gz")
    }

    /// Whether a file of a folder can bear on permissions, by its path from there.
    pub fn is_wanted_path(path: &str) -> bool {
        let is_foreign = has_extension(Path::new(path), FOREIGN_EXTENSIONS);
        let is_lock = path.ends_with("helmfile.lock");
        (is_foreign || is_lock || is_yaml(path) || Source::is_archive_path(path))
            && !is_hidden(path)
    }
}

/// By its name. It is a template, and so need not be YAML.
pub fn is_helmfile(path: &str) -> bool {
    let stem = path.rsplit('/').next().and_then(|name| name.split('.').next());
    stem == Some("helmfile") || path.split('/').rev().nth(1) == Some("helmfile.d")
}

fn is_hidden(path: &str) -> bool {
    path.split('/').any(|part| part.starts_with('.'))
}

fn is_yaml(path: &str) -> bool {
    has_extension(Path::new(path), MANIFEST_EXTENSIONS)
        || Path::new(path).ends_with("Kustomization")
}

/// Whether one of the files is taken for YAML. One that stands alone is, whatever it is called.
pub fn is_parsed(name: &str, files: &[(String, Str)]) -> bool {
    is_yaml(name) || files.len() == 1 && !Source::is_archive_path(name) && !is_helmfile(name)
}

fn has_objects((name, _): &(String, Str)) -> bool {
    is_yaml(name) || Source::is_archive_path(name) || is_helmfile(name)
}

fn looks_like_chart(folder: &Path) -> bool {
    folder.join("templates").is_dir() && folder.join("values.yaml").exists()
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|one| own.eq_ignore_ascii_case(one)))
}

fn manifests_below(folder: &Path, options: &LoadOptions) -> Result<Vec<(String, Str)>> {
    let real = folder.canonicalize().map_err(|error| Error::file(folder.display(), error))?;
    let boundary = Boundary::around(&real, options);
    let is_visible = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
    };
    let mut files = Vec::new();
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    for (count, entry) in walk.into_iter().filter_entry(is_visible).enumerate() {
        let entry = entry.map_err(|error| Error::file(folder.display(), error))?;
        let path = entry.path();
        if count > MAX_ENTRIES {
            let cause = format!("exceeds the limit of {MAX_ENTRIES} files");
            return Err(Error::file(folder.display(), cause));
        }
        let name = path.strip_prefix(folder).unwrap_or(path).to_string_lossy().into_owned();
        let is_manifest = entry.file_type().is_file() && Source::is_wanted_path(&name);
        if entry.path_is_symlink() && (is_manifest || entry.file_type().is_dir()) {
            match boundary.follow(path) {
                // Such a link usually leads to a user's own credentials.
                Err(_) if is_manifest && has_extension(path, &["env"]) => continue,
                followed => followed.map_err(|cause| Error::file(path.display(), cause))?,
            };
        }
        if is_manifest {
            files.push((name, read_manifest(path)?));
        }
    }
    if !files.iter().any(has_objects) {
        return Err(Error::file(folder.display(), "has no Chart.yaml, and no manifests either"));
    }
    Ok(files)
}

fn read_manifest(path: &Path) -> Result<Str> {
    if path.ends_with(CHART_FILE) {
        return Err(Error::file(path.display(), "is part of a chart; name that chart's folder"));
    }
    read_file(path)
}

/// Reads a file of a chart's folder that the loader may have skipped, and follows links no further than it.
pub fn read_within(folder: &Path, path: &Path, options: &LoadOptions) -> Result<Str> {
    let real = folder.canonicalize().map_err(|error| Error::file(folder.display(), error))?;
    let boundary = Boundary::around(&real, options);
    boundary.follow(path).map_err(|cause| Error::file(path.display(), cause))?;
    read_file(path)
}

pub fn read_file(path: &Path) -> Result<Str> {
    read(&path.to_string_lossy(), File::open(path))
}

fn read(name: &str, input: io::Result<impl Read>) -> Result<Str> {
    let mut content = Vec::new();
    input
        .and_then(|input| input.take(MAX_STRING as u64 + 1).read_to_end(&mut content))
        .map_err(|error| Error::file(name, error))?;
    if content.len() > MAX_STRING {
        return Err(Error::file(
            name,
            format!("larger than the limit of {} MiB", MAX_STRING >> 20),
        ));
    }
    Ok(content.into())
}
