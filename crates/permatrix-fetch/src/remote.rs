//! Charts in repositories and registries. The user's `helm` fetches them, since it has the credentials.

use std::path::Path;
use std::sync::LazyLock;
use std::{fs, io};

use permatrix_chart::{Chart, LoadOptions};
use permatrix_functions::semver::Version;
use permatrix_value::Str;
use tempfile::TempDir;

use crate::cache::{Cache, digest};
use crate::error::{Error, Result};
use crate::memo::Memo;
use crate::{helm, program};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Remote {
    reference: String,
    repository: Repository,
    /// A version or a range. Without one, the latest.
    version: Option<String>,
    access: Access,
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

/// How what lies elsewhere is reached.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    /// Registries are reached without TLS.
    pub is_plain_http: bool,
    /// Only the cache is asked. A range then means the version that it last meant.
    pub is_offline: bool,
}

type Pulled = Result<Vec<u8>, String>;

impl Access {
    /// What the cache has under `key`, or else what `pull` gives. What is not fixed, such as a range or
    /// "latest", changes with each release. It is kept for one job, and means one thing throughout a run.
    pub(crate) fn fetch(
        self,
        key: &str,
        is_fixed: bool,
        pull: impl FnOnce() -> Pulled,
    ) -> Result<Str, String> {
        static PULLED: LazyLock<Memo<String, Result<Str, String>>> = LazyLock::new(Memo::default);

        let of_job = Cache::of_job().filter(|_| !is_fixed);
        let trusted = Cache::lasting().filter(|_| is_fixed || self.is_offline);
        match of_job.iter().chain(&trusted).find_map(|cache| cache.get(key)) {
            Some(content) => Ok(content.into()),
            None if self.is_offline => {
                Err("it is not in the cache; run once with the same flags, but without --offline"
                    .into())
            }
            None => PULLED.get(key.to_owned(), || {
                let content = pull()?;
                of_job.into_iter().chain(Cache::lasting()).for_each(|it| it.put(key, &content));
                Ok(content.into())
            }),
        }
    }
}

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
        Remote { reference, repository, version, access: Access::default() }
    }

    /// Whether a registry is reached without TLS.
    pub fn with_plain_http(self, is_plain_http: bool) -> Remote {
        Remote { access: Access { is_plain_http, ..self.access }, ..self }
    }

    /// A flag adds to what a repository's own files say of its registry.
    pub fn with_access(self, access: Access) -> Remote {
        let is_plain_http = self.access.is_plain_http || access.is_plain_http;
        Remote { access: Access { is_plain_http, ..access }, ..self }
    }

    /// A whole address, such as `oci://host/name:tag`.
    pub(crate) fn at(reference: &str, version: Option<&str>) -> Remote {
        Remote::new(reference.to_owned(), Repository::InReference, version)
    }

    pub fn load(&self, options: &LoadOptions) -> Result<Chart> {
        Ok(Chart::from_archive(&self.archive()?, &self.reference, options)?)
    }

    pub(crate) fn archive(&self) -> Result<Str> {
        let version = self.version.as_deref().unwrap_or_default();
        let address = match &self.repository {
            // What came without TLS must not stand in for what a later run asks for with it.
            Repository::InReference if self.access.is_plain_http => "http",
            Repository::InReference => "",
            Repository::Named(url) | Repository::Address { url, .. } => url,
        };
        let is_fixed = is_exact(version) || self.reference.contains("@sha256:");
        let key = digest([address, &self.reference, version]);
        let fetched = self.access.fetch(&key, is_fixed, || self.pull());
        fetched.map_err(|cause| Error::about(format!("cannot fetch {}", self.reference), cause))
    }

    fn pull(&self) -> Pulled {
        let scratch = || TempDir::new().map_err(|error| error.to_string());
        let (folder, indexes) = (scratch()?, scratch()?);
        let (mut command, mut reference) = (helm::command(), self.reference.clone());
        command.args(["pull", "--destination"]).arg(folder.path());
        command.args(self.version.iter().map(|version| format!("--version={version}")));
        command.args(self.access.is_plain_http.then_some("--plain-http"));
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
}

/// Helm reads `1.2` as a range.
pub(crate) fn is_exact(version: &str) -> bool {
    let numbers = version.split(['-', '+']).next().unwrap_or_default();
    numbers.matches('.').count() == 2 && Version::parse(version).is_ok()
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
