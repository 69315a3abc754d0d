//! Charts in repositories and registries. The user's `helm` fetches them, since it has the credentials.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use permatrix_chart::{Chart, Dependency, LoadOptions};
use permatrix_functions::semver::Version;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use tempfile::{NamedTempFile, TempDir};

use crate::{Error, Result, program};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remote {
    /// What `helm pull` takes.
    reference: String,
    repository: Repository,
    /// A version or a range. Without one, the latest.
    version: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Repository {
    /// The reference is a whole address.
    InReference,
    /// The reference starts with a name that the user gave to this address.
    Named(String),
    Address(String),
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
                Repository::Named(address_of(name).map_err(neither)?)
            }
            _ => return Ok(None),
        };
        let version = version.map(str::to_owned);
        Ok(Some(Remote { reference: reference.to_owned(), repository, version }))
    }

    pub(crate) fn of_dependency(dependency: &Dependency, version: &str) -> Result<Remote> {
        let Dependency { name, repository, .. } = dependency;
        let alias = repository.strip_prefix('@').or_else(|| repository.strip_prefix("alias:"));
        let (reference, repository) = match alias {
            Some(alias) => {
                let address = address_of(alias).map_err(|cause| Error::about(name, cause))?;
                (format!("{alias}/{name}"), Repository::Named(address))
            }
            None if repository.starts_with("oci://") => {
                (format!("{}/{name}", repository.trim_end_matches('/')), Repository::InReference)
            }
            None => (name.clone(), Repository::Address(repository.clone())),
        };
        let version = (!version.is_empty()).then(|| version.to_owned());
        Ok(Remote { reference, repository, version })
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
        let archive = self.pull().map_err(failed)?;
        if let Some(file) = cached {
            // A cache that cannot be written only costs the next run a download.
            let _ = store(&file, &archive);
        }
        Ok(archive)
    }

    fn pull(&self) -> Result<Vec<u8>, String> {
        let folder = TempDir::new().map_err(|error| error.to_string())?;
        let mut command = helm();
        command.args(["pull", "--destination"]).arg(folder.path());
        command.args(self.version.iter().map(|version| format!("--version={version}")));
        if let Repository::Address(address) = &self.repository {
            command.arg(format!("--repo={address}"));
        }
        program::output(command.args(["--", &self.reference]))?;
        let read = || {
            let saved = fs::read_dir(folder.path())?.next().ok_or(io::ErrorKind::NotFound)??;
            fs::read(saved.path())
        };
        read().map_err(|error: io::Error| format!("helm left no archive: {error}"))
    }

    /// Only an exact version is kept: what a range or "latest" means changes with each release.
    fn cache_file(&self) -> Option<PathBuf> {
        let version = self.version.as_deref().filter(|version| is_exact(version))?;
        let address = match &self.repository {
            Repository::InReference => "",
            Repository::Named(address) | Repository::Address(address) => address,
        };
        let key = Sha256::digest([address, &self.reference, version].join("\n"));
        Some(cache_folder()?.join(format!("{key:x}.tgz")))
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

pub(crate) fn helm() -> Command {
    Command::new(variable("HELM_BIN").unwrap_or_else(|| "helm".into()))
}

/// The address behind a name from `helm repo add`.
fn address_of(name: &str) -> Result<String, String> {
    #[derive(Deserialize)]
    struct Listed {
        name: String,
        url: String,
    }
    let unknown = |cause| format!("no Helm repository is named {name}{cause}");
    let listing = program::output(helm().args(["repo", "list", "--output", "json"]))
        .map_err(|cause| unknown(format!(" ({cause})")))?;
    let listed: Vec<Listed> = serde_json::from_slice(&listing)
        .map_err(|error| unknown(format!(" (the list from helm is unreadable: {error})")))?;
    let found = listed.into_iter().find(|repository| repository.name == name);
    found.map(|repository| repository.url).ok_or_else(|| unknown(String::new()))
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
