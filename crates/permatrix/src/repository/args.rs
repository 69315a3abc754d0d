//! The flags for a repository.

use std::path::PathBuf;
use std::str::FromStr;

use permatrix_chart::Settings;
use permatrix_chart::source::read_file;
use permatrix_explore::Options;
use permatrix_fetch::Base;
use permatrix_fetch::gitops::{DeclaredRelease, ReadOptions, Repository};
use serde::Serialize;

use crate::args::{HelmArgs, SourceArgs, VaryArgs};
use crate::error::{Error, Result};
use crate::watchdog;
use crate::workers::in_parallel;

const HEADING: &str = "GitOps repository";

#[derive(clap::Args, Clone, Default)]
#[command(about = None, long_about = None)]
pub struct ReadArgs {
    /// Let helmfile run the repository's templates and hooks, which can run any command
    #[arg(long, help_heading = HEADING)]
    allow_exec: bool,
    /// Read only this environment of each helmfile [default: all that it declares]
    #[arg(long, value_name = "NAME", value_delimiter = ',', help_heading = HEADING)]
    environment: Vec<String>,
    /// Argo CD's cluster Secrets, for an ApplicationSet's clusters generator
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    cluster_secrets: Option<PathBuf>,
    /// Leave out the files and folders that match, such as 'bootstrap'
    #[arg(long, value_name = "GLOB", help_heading = HEADING)]
    exclude: Vec<String>,
}

#[derive(clap::Args, Clone, Default)]
#[command(about = None, long_about = None)]
pub struct RepositoryArgs {
    /// Also try what a release leaves at its default, and its switches the other way
    #[arg(long, help_heading = HEADING)]
    all_values: bool,
    /// Take only the K-th of N shares of the releases; `permatrix merge` joins the JSON reports
    #[arg(long, value_name = "K/N", help_heading = HEADING)]
    shard: Option<Shard>,
    #[command(flatten)]
    read: ReadArgs,
}

#[derive(Clone, Copy, Serialize)]
pub struct Shard {
    /// From 1.
    index: usize,
    count: usize,
}

/// Which releases a command is to answer for, and under which values.
pub struct Selection {
    pub read: ReadOptions,
    /// Those of `--vary`, `--pin` and `--effort`.
    pub options: Options,
    pub all_values: bool,
    pub shard: Option<Shard>,
    /// That of `--release`.
    name: Option<String>,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, &'static str> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let numbers = numbers.filter(|(index, count)| (1..=*count).contains(index));
        numbers
            .map(|(index, count)| Shard { index, count })
            .ok_or("write it as 2/5, with K from 1 to N")
    }
}

impl ReadArgs {
    /// Without Helm's flags.
    pub fn options(&self) -> Result<ReadOptions> {
        let read =
            |path: &PathBuf| read_file(path).map(|content| (path.display().to_string(), content));
        Ok(ReadOptions {
            allows_exec: self.allow_exec,
            environments: self.environment.clone(),
            cluster_secrets: self.cluster_secrets.as_ref().map(read).transpose()?,
            exclude: self.exclude.clone(),
            ..ReadOptions::default()
        })
    }
}

impl RepositoryArgs {
    pub fn selection(
        &self,
        helm: &HelmArgs,
        vary: &VaryArgs,
        name: Option<&str>,
    ) -> Result<Selection> {
        let settings: Settings = helm.settings(None);
        let read = ReadOptions {
            load: helm.load_options(),
            access: helm.access(),
            settings,
            ..self.read.options()?
        };
        let (options, name) = (vary.options(helm, None)?, name.map(str::to_owned));
        Ok(Selection { read, options, all_values: self.all_values, shard: self.shard, name })
    }

    /// `None` if the argument is a chart or plain manifests.
    pub fn open(
        &self,
        source: &SourceArgs,
        vary: &VaryArgs,
    ) -> Result<Option<(Repository, Selection)>> {
        let selection = self.selection(&source.helm, vary, source.release.as_deref())?;
        let is_folder = source.chart.is_dir() && !source.chart.join("Chart.yaml").exists();
        let recognise = || reading(|| Repository::recognise(&source.chart, &selection.read));
        let Some(repository) = is_folder.then(recognise).transpose()?.flatten() else {
            return self.refuse_shard().map(|()| None);
        };
        refuse_values(&source.helm)?;
        selection.check_name(&[&repository])?;
        Ok(Some((repository, selection)))
    }

    /// The repository in the base and in the work tree, if it is one.
    pub fn open_sides(
        &self,
        base: &Base,
        selection: &Selection,
    ) -> Result<Option<[Repository; 2]>> {
        let recognise = || reading(|| Repository::recognise_sides(base, &selection.read));
        let Some(sides) = base.may_be_repository().then(recognise).transpose()?.flatten() else {
            return self.refuse_shard().map(|()| None);
        };
        selection.check_name(&sides.each_ref())?;
        Ok(Some(sides))
    }

    pub fn refuse_shard(&self) -> Result<()> {
        match self.shard {
            Some(_) => Err(Error::new(
                "--shard needs a repository with releases, and for diff also --base",
            )),
            None => Ok(()),
        }
    }
}

fn reading<T: Send>(read: impl FnOnce() -> permatrix_fetch::Result<T> + Send) -> Result<T> {
    watchdog::allow_for(1, 1);
    Ok(in_parallel(read)??)
}

pub fn refuse_values(helm: &HelmArgs) -> Result<()> {
    match helm.has_values() {
        true => Err(Error::new("values need a chart; the releases of a repository have their own")),
        false => Ok(()),
    }
}

impl Selection {
    pub fn admits(&self, release: &DeclaredRelease) -> bool {
        let whole = format!("{}/{}", release.settings.namespace, release.settings.release);
        self.name
            .as_ref()
            .is_none_or(|name| [&release.settings.release, &whole, &release.id].contains(&name))
    }

    /// This shard's share. Every job deals alike, since the order is that of the ids.
    pub fn share<T>(&self, all: impl IntoIterator<Item = T>) -> Vec<T> {
        let Shard { index, count } = self.shard.unwrap_or(Shard { index: 1, count: 1 });
        all.into_iter().skip(index - 1).step_by(count).collect()
    }

    /// Whether this run also reports what belongs to no release.
    pub fn has_rest(&self) -> bool {
        self.name.is_none() && self.shard.is_none_or(|it| it.index == 1)
    }

    pub fn is_whole(&self) -> bool {
        self.name.is_none() && self.shard.is_none()
    }

    pub fn is_by_name(&self) -> bool {
        self.name.is_some()
    }

    fn check_name(&self, sides: &[&Repository]) -> Result<()> {
        match &self.name {
            Some(name) if !sides.iter().flat_map(|it| &it.releases).any(|it| self.admits(it)) => {
                Err(Error::new(format!(
                    "no release that was read is called {name}; `permatrix releases` lists them"
                )))
            }
            _ => Ok(()),
        }
    }
}
