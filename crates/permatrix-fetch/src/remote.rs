//! Charts in repositories and registries. The user's `helm` fetches them, since it has the credentials.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::{env, fs, io};

use permatrix_chart::{Chart, LoadOptions};
use permatrix_functions::semver::Version;
use sha2::{Digest, Sha256};
use tempfile::{NamedTempFile, TempDir};

use crate::error::{Error, Result};
use crate::{helm, program};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Remote {
    reference: String,
    repository: Repository,
    /// A version or a range. Without one, the latest.
    version: Option<String>,
    is_plain_http: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Repository {
    /// The reference is a whole address.
    InReference,
    /// The reference starts with a name that the user gave to this address. Helm's copy of the index counts.
    Named(String),
    /// The reference is a name in the present index at this address.
    Address { url: String, alias: Option<String> },
}

/// What each pull of this run gave. It also makes a range mean one version wherever it is asked for.
static PULLED: LazyLock<Mutex<HashMap<Remote, Pulled>>> = LazyLock::new(Mutex::default);

type Pulled = Result<Vec<u8>, String>;

impl Remote {
    /// The remote chart that an argument names, or `None` for a path. As in Helm, a path that exists wins.
    pub fn named(argument: &Path, version: Option<&str>) -> Result<Option<Remote>> {
        let (Some(reference), Err(missing)) = (argument.to_str(), argument.symlink_metadata())
        else {
            return Ok(None);
        };
        let is_name = |part: &str| part.starts_with(char::is_alphanumeric) && !part.contains('/');
        let repository = match reference.split_once('/') {
            Some(("oci:" | "https:" | "http:", _)) => Repository::InReference,
            Some((name, chart)) if is_name(name) && is_name(chart) => {
                let neither = |cause| Error::about(reference, format!("{missing}, and {cause}"));
                Repository::Named(helm::url_of(name).map_err(neither)?)
            }
            _ => return Ok(None),
        };
        Ok(Some(Remote::new(reference.to_owned(), repository, version)))
    }

    /// The chart `name` in a repository that is written as a dependency's is: a URL, or `@alias`.
    pub fn in_repository(repository: &str, name: &str, version: Option<&str>) -> Result<Remote> {
        if repository.starts_with("oci://") {
            let reference = format!("{}/{name}", repository.trim_end_matches('/'));
            return Ok(Remote::new(reference, Repository::InReference, version));
        }
        let alias = repository.strip_prefix('@').or_else(|| repository.strip_prefix("alias:"));
        let url = match alias {
            Some(alias) => helm::url_of(alias).map_err(|cause| Error::about(name, cause))?,
            None => repository.to_owned(),
        };
        let repository = Repository::Address { url, alias: alias.map(str::to_owned) };
        Ok(Remote::new(name.to_owned(), repository, version))
    }

    fn new(reference: String, repository: Repository, version: Option<&str>) -> Remote {
        let version = version.filter(|it| !it.is_empty()).map(str::to_owned);
        Remote { reference, repository, version, is_plain_http: false }
    }

    /// Whether a registry is reached without TLS.
    pub fn with_plain_http(self, is_plain_http: bool) -> Remote {
        Remote { is_plain_http, ..self }
    }

    pub fn load(&self, options: &LoadOptions) -> Result<Chart> {
        Ok(Chart::from_archive(&self.archive()?, &self.reference, options)?)
    }

    pub(crate) fn archive(&self) -> Result<Vec<u8>> {
        let cached = self.cache_file();
        if let Some(archive) = cached.as_ref().and_then(|file| fs::read(file).ok()) {
            return Ok(archive);
        }
        let failed = |cause| Error::about(format!("cannot fetch {}", self.reference), cause);
        let mut pulled = PULLED.lock().unwrap_or_else(PoisonError::into_inner);
        let archive = pulled.entry(self.clone()).or_insert_with(|| self.pull());
        let archive = archive.clone().map_err(failed)?;
        if let Some(file) = cached {
            // A cache that cannot be written only costs the next run a download.
            let _ = store(&file, &archive);
        }
        Ok(archive)
    }

    fn pull(&self) -> Pulled {
        let scratch = || TempDir::new().map_err(|error| error.to_string());
        let (folder, indexes) = (scratch()?, scratch()?);
        let (mut command, mut reference) = (helm::command(), self.reference.clone());
        command.args(["pull", "--destination"]).arg(folder.path());
        command.args(self.version.iter().map(|version| format!("--version={version}")));
        command.args(self.is_plain_http.then_some("--plain-http"));
        if let Repository::Address { url, alias } = &self.repository {
            // Helm uses the credentials of `helm repo add` only where it is given the name.
            if let Some(name) = alias.as_deref().or_else(|| helm::name_of(url)) {
                helm::update(name, indexes.path())?;
                command.env("HELM_REPOSITORY_CACHE", indexes.path());
                reference = format!("{name}/{reference}");
            } else {
                command.arg(format!("--repo={url}"));
            }
        }
        program::output(command.args(["--", &reference]))?;
        let read = || {
            let saved = fs::read_dir(folder.path())?.next().ok_or(io::ErrorKind::NotFound)??;
            fs::read(saved.path())
        };
        read().map_err(|error: io::Error| format!("helm left no archive: {error}"))
    }

    /// What a range or "latest" means changes with each release, so that is kept only for one job.
    fn cache_file(&self) -> Option<PathBuf> {
        let version = self.version.as_deref().unwrap_or_default();
        let folder =
            if is_exact(version) { cache_folder() } else { variable("PERMATRIX_JOB_CACHE") };
        let address = match &self.repository {
            // What came without TLS must not stand in for what a later run asks for with it.
            Repository::InReference if self.is_plain_http => "http",
            Repository::InReference => "",
            Repository::Named(url) | Repository::Address { url, .. } => url,
        };
        let key = Sha256::digest([address, &self.reference, version].join("\n"));
        Some(folder?.join(format!("{key:x}.tgz")))
    }
}

/// Helm reads `1.2` as a range.
fn is_exact(version: &str) -> bool {
    let numbers = version.split(['-', '+']).next().unwrap_or_default();
    numbers.matches('.').count() == 2 && Version::parse(version).is_ok()
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn cache_folder() -> Option<PathBuf> {
    let shared = || variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
    variable("PERMATRIX_CACHE").or_else(|| Some(shared()?.join("permatrix")))
}

fn store(file: &Path, archive: &[u8]) -> io::Result<()> {
    let folder = file.parent().ok_or(io::ErrorKind::NotFound)?;
    fs::create_dir_all(folder)?;
    let staged = NamedTempFile::new_in(folder)?;
    fs::write(&staged, archive)?;
    staged.persist(file)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_version_is_exact() {
        assert!(["1.2.3", "v1.2.3-rc.1+x"].into_iter().all(is_exact));
        assert!(!["1.2", "1.2-a.b", "1.2.x", "^1.2.3", ">=1.2.3", ""].into_iter().any(is_exact));
    }
}
