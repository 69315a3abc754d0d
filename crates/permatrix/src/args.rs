//! The flags that commands share.

use std::path::{Path, PathBuf, is_separator};

use clap::{Args, ValueEnum};
use permatrix_chart::{Chart, LoadOptions, Release, Settings, Source, UserValues, ValueFlags};
use permatrix_explore::{Options, Variation};
use permatrix_fetch::{Access, Base, Remote};
use permatrix_value::Helm;

use crate::error::{Error, Result};
use crate::output;

/// What a report is about: a chart or manifests, and the release made of it.
#[derive(Args, Clone, Debug)]
#[command(about = None, long_about = None)]
pub struct SourceArgs {
    /// A chart's folder or .tgz, repo/name or oci://...; or plain manifests in a file, a folder, or - for standard input
    pub chart: PathBuf,
    /// The release's name [default: release-name]
    #[arg(long, alias = "name-template", value_name = "NAME", help_heading = RELEASE)]
    pub release: Option<String>,
    /// Ignore the permatrix.yaml beside Chart.yaml
    #[arg(long, help_heading = CHART)]
    pub no_config: bool,
    #[command(flatten)]
    pub helm: HelmArgs,
}

impl SourceArgs {
    pub fn load(&self) -> Result<Source> {
        self.helm.source(&self.chart, self.helm.chart_version.as_deref())
    }

    /// Reads the values files, and standard input if one is `-`: call it once.
    pub fn release_of<'s>(&self, source: &'s Source) -> Result<Release<'s>> {
        Ok(Release { source, values: self.helm.user_values()?, settings: self.settings() })
    }

    pub fn settings(&self) -> Settings {
        self.helm.settings(self.release.as_deref())
    }

    pub fn options(&self, vary: &VaryArgs) -> Result<Options> {
        vary.options(&self.helm, self.release.as_deref())
    }
}

/// Adjusts what varies. By default that is everything that the user did not pass.
#[derive(Args, Clone, Debug, Default)]
#[command(about = None, long_about = None)]
pub struct VaryArgs {
    /// Let a passed value vary after all, or give a path more values to try
    #[arg(long, value_name = "PATH[=A,B]", help_heading = VALUES)]
    pub vary: Vec<String>,
    /// Hold the values that match at their defaults, such as 'grafana.*'
    #[arg(long, value_name = "GLOB", help_heading = VALUES)]
    pub pin: Vec<String>,
    /// Let a costly file take this many times the usual work before it counts as undecided [default: 1]
    #[arg(long, value_name = "FACTOR", value_parser = clap::value_parser!(u8).range(1..=4), help_heading = VALUES)]
    effort: Option<u8>,
}

impl VaryArgs {
    pub fn options(&self, helm: &HelmArgs, release: Option<&str>) -> Result<Options> {
        let vary = self.vary.iter().map(|flag| Variation::parse(flag, helm.helm()));
        Ok(Options {
            vary: vary.collect::<Result<_, _>>()?,
            pin: self.pin.clone(),
            effort: self.effort.unwrap_or(1),
            is_release_given: release.is_some(),
            is_namespace_given: helm.namespace.as_ref().is_some_and(|it| !it.is_empty()),
            ..Options::default()
        })
    }
}

/// Helm's flags, with Helm's meaning.
#[derive(Args, Clone, Debug)]
#[command(about = None, long_about = None)]
pub struct HelmArgs {
    /// Read values from a YAML file, or from standard input with -
    #[arg(short = 'f', long, value_name = "FILE", value_delimiter = ',', help_heading = VALUES)]
    pub values: Vec<String>,
    /// Set values: a.b=1,c={x,y}
    #[arg(long, value_name = "PATH=VALUE", help_heading = VALUES)]
    pub set: Vec<String>,
    /// Set values that stay strings
    #[arg(long, value_name = "PATH=VALUE", help_heading = VALUES)]
    pub set_string: Vec<String>,
    /// Set values from JSON
    #[arg(long, value_name = "PATH=JSON", help_heading = VALUES)]
    pub set_json: Vec<String>,
    /// Set values to the contents of files
    #[arg(long, value_name = "PATH=FILE", help_heading = VALUES)]
    pub set_file: Vec<String>,
    /// Set one value to a string, with no escapes
    #[arg(long, value_name = "PATH=TEXT", help_heading = VALUES)]
    pub set_literal: Vec<String>,
    /// Do not check the values against values.schema.json
    #[arg(long, help_heading = VALUES)]
    pub skip_schema_validation: bool,

    /// The release's namespace [default: default]
    #[arg(short, long, env = "HELM_NAMESPACE", hide_env_values = true, help_heading = RELEASE)]
    pub namespace: Option<String>,
    /// The cluster's version, for .Capabilities.KubeVersion
    #[arg(long, value_name = "VERSION", help_heading = RELEASE)]
    pub kube_version: Option<String>,
    /// Add to .Capabilities.APIVersions
    #[arg(short, long, value_name = "GROUP/VERSION", value_delimiter = ',', help_heading = RELEASE)]
    pub api_versions: Vec<String>,
    /// Set .Release.IsUpgrade instead of .Release.IsInstall
    #[arg(long, help_heading = RELEASE)]
    pub is_upgrade: bool,

    /// The version or range of a remote chart [default: the latest]
    #[arg(long = "version", value_name = "VERSION", help_heading = CHART)]
    pub chart_version: Option<String>,
    /// Look the chart's name up in the repository at this URL
    #[arg(long, value_name = "URL", help_heading = CHART)]
    pub repo: Option<String>,
    /// Let the latest version of a remote chart be a prerelease
    #[arg(long, help_heading = CHART)]
    devel: bool,
    /// Reach OCI registries over HTTP, without TLS
    #[arg(long, help_heading = CHART)]
    pub plain_http: bool,
    /// Fetch nothing, and take remote charts from the cache
    #[arg(long, help_heading = CHART)]
    offline: bool,
    /// Behave as Helm 3.19 or 4.2 where they differ [default: 4; as a plugin, the Helm that runs it]
    #[arg(long, value_name = "MAJOR", help_heading = CHART)]
    helm_version: Option<HelmVersion>,
    /// Follow symbolic links that leave the chart's git repository, or the chart if it is in none
    #[arg(long, help_heading = CHART)]
    pub follow_external_symlinks: bool,
}

const VALUES: &str = "Values";
const RELEASE: &str = "Release and cluster";
const CHART: &str = "Chart";

#[derive(Clone, Copy, Debug, ValueEnum)]
enum HelmVersion {
    #[value(name = "3")]
    Three,
    #[value(name = "4")]
    Four,
}

impl HelmArgs {
    pub fn helm(&self) -> Helm {
        match self.helm_version {
            Some(HelmVersion::Three) => Helm::V3,
            Some(HelmVersion::Four) => Helm::V4,
            None => permatrix_fetch::calling_helm().unwrap_or(Helm::V4),
        }
    }

    pub fn access(&self) -> Access {
        Access { is_plain_http: self.plain_http, is_offline: self.offline }
    }

    pub fn has_values(&self) -> bool {
        let ValueFlags { files, set, set_string, set_json, set_file, set_literal } =
            self.value_flags();
        [files, set, set_string, set_json, set_file, set_literal].iter().any(|it| !it.is_empty())
    }

    pub fn load_options(&self) -> LoadOptions {
        LoadOptions { helm: self.helm(), follow_external_symlinks: self.follow_external_symlinks }
    }

    pub fn load(&self, chart: impl AsRef<Path>) -> Result<Chart> {
        let chart = match self.remote(chart.as_ref(), self.chart_version.as_deref())? {
            Some(remote) => remote.load(&self.load_options())?,
            None => Chart::load(chart, &self.load_options())?,
        };
        chart.need_of_newer_helm(self.helm()).iter().for_each(output::warning);
        Ok(chart)
    }

    /// A chart or manifests. `version` is that of a remote chart.
    pub fn source(&self, path: &Path, version: Option<&str>) -> Result<Source> {
        let source = match self.remote(path, version)? {
            Some(remote) => Source::Chart(remote.load(&self.load_options())?.into()),
            None => Source::load(path, &self.load_options())?,
        };
        self.warn_of_newer_helm(&source);
        Ok(source)
    }

    pub fn warn_of_newer_helm(&self, source: &Source) {
        if let Source::Chart(chart) = source {
            chart.need_of_newer_helm(self.helm()).iter().for_each(output::warning);
        }
    }

    /// What `--base` compares.
    pub fn base(&self, path: &Path, revision: &str) -> Result<Base> {
        self.warn_of_ignored_flags(path, self.chart_version.as_deref());
        let mut base = Base::open(path, revision, self.load_options())?;
        (base.is_plain_http, base.is_offline) = (self.plain_http, self.offline);
        Ok(base)
    }

    /// The remote chart that an argument names, or `None` for a path.
    fn remote(&self, argument: &Path, version: Option<&str>) -> Result<Option<Remote>> {
        let wanted = version.filter(|it| !it.is_empty()).or(self.devel.then_some(">0.0.0-0"));
        let is_name =
            |it: &&str| it.starts_with(char::is_alphanumeric) && !it.contains(is_separator);
        let remote = match (&self.repo, argument.to_str().filter(is_name)) {
            // Helm 3 takes the path, and Helm 4 the repository.
            (Some(_), Some(name)) if argument.exists() => {
                return Err(Error::new(format!(
                    "{name} is both a path and a name to look up in --repo; \
                     write ./{name} for the path, or run this from another folder"
                )));
            }
            (Some(repo), Some(name)) => Remote::in_repository(repo, name, wanted)?,
            _ => {
                let Some(remote) = Remote::named(argument, wanted)? else {
                    self.warn_of_ignored_flags(argument, version);
                    return Ok(None);
                };
                if self.repo.is_some() {
                    let chart = argument.display();
                    output::warning(format!("{chart} names its repository, so --repo is ignored"));
                }
                remote
            }
        };
        Ok(Some(remote.with_access(self.access())))
    }

    fn warn_of_ignored_flags(&self, local: &Path, version: Option<&str>) {
        let flags = [
            version.map(|version| format!("version {version}")),
            self.repo.is_some().then(|| "--repo".to_owned()),
            self.devel.then(|| "--devel".to_owned()),
        ];
        for flag in flags.into_iter().flatten() {
            output::warning(format!("{} is local, so {flag} is ignored", local.display()));
        }
    }

    /// Reads the values files, and standard input if one is `-`: call it once.
    pub fn user_values(&self) -> Result<UserValues> {
        Ok(UserValues::new(&self.value_flags(), self.helm())?)
    }

    pub fn value_flags(&self) -> ValueFlags {
        ValueFlags {
            files: self.values.clone(),
            set: self.set.clone(),
            set_string: self.set_string.clone(),
            set_json: self.set_json.clone(),
            set_file: self.set_file.clone(),
            set_literal: self.set_literal.clone(),
        }
    }

    pub fn settings(&self, release: Option<&str>) -> Settings {
        let given = |flag: &Option<String>| flag.clone().filter(|text| !text.is_empty());
        let defaults = Settings::default();
        Settings {
            release: release.map_or(defaults.release, str::to_owned),
            namespace: given(&self.namespace).unwrap_or(defaults.namespace),
            kube_version: given(&self.kube_version),
            api_versions: self.api_versions.clone(),
            is_upgrade: self.is_upgrade,
            helm: self.helm(),
            skip_schema_validation: self.skip_schema_validation,
        }
    }
}
