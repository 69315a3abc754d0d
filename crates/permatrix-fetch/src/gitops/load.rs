//! From a declared release to its chart and values. This is where charts are fetched.

use std::collections::VecDeque;
use std::sync::Arc;

use permatrix_chart::files::{self, Files};
use permatrix_chart::{Chart, Release, Settings, Source, UserValues};
use permatrix_value::Value;
use serde_json::Value as Json;

use super::object::{Object, items, or, parse_one, text};
use super::open::public;
use super::options::ReadOptions;
use super::release::{ChartName, ChartSource, DeclaredRelease};
use super::values::{Layer, Merged, OpenValue, merged, nothing};
use super::{manifests, render};
use crate::error::{Error, Result};
use crate::git_remote;
use crate::remote::Remote;

/// One for each side of a comparison.
const REMEMBERED: usize = 2;

#[derive(Clone)]
pub struct LoadedRelease {
    source: Arc<Source>,
    values: UserValues,
    settings: Settings,
    pub open: Vec<OpenValue>,
    /// The values that are passed, and that an open document may override.
    pub overridable: Vec<Vec<String>>,
    /// What counts in place of the chart: its objects after a post-renderer, or without the releases among them.
    rendered: Option<Arc<Source>>,
    /// It prints releases, which were followed for one render.
    pub has_followers: bool,
    /// A post-renderer of it may be for a role or a binding, even for one that these values do not give.
    pub may_patch_roles: bool,
}

/// Loads releases one after another, and a chart only once for those in a row that share it.
pub struct Loader<'o> {
    options: &'o ReadOptions,
    recent: VecDeque<(String, Arc<Source>)>,
}

impl<'o> Loader<'o> {
    pub fn new(options: &'o ReadOptions) -> Loader<'o> {
        Loader { options, recent: VecDeque::new() }
    }

    /// An error has no password of an address in it.
    pub fn load(&mut self, release: &DeclaredRelease) -> Result<LoadedRelease> {
        self.loaded(release).map_err(|error| Error::Unavailable(public(&error.to_string())))
    }

    fn loaded(&mut self, release: &DeclaredRelease) -> Result<LoadedRelease> {
        let key = release.chart_key();
        let known =
            self.recent.iter().find(|it| it.0 == key && release.files_in_chart().is_empty());
        let (source, merged) = match (&release.chart.source, known) {
            (ChartSource::Files(files), _) => {
                (Source::Manifests(files.clone()).into(), release.merged.clone())
            }
            (_, Some((_, source))) => (source.clone(), release.merged.clone()),
            (_, None) => {
                let (chart, merged) = assembled(release, self.options)?;
                let source = Arc::new(Source::Chart(chart.into()));
                self.recent.push_front((key, source.clone()));
                self.recent.truncate(REMEMBERED);
                (source, merged)
            }
        };
        let Merged { passed: values, open, overridable, .. } = merged;
        // A stand-in need not fit the schema that the real value fits.
        let skip_schema_validation = release.settings.skip_schema_validation || !open.is_empty();
        let settings = Settings { skip_schema_validation, ..release.settings.clone() };
        let may_patch_roles = release.post_render.as_ref().is_some_and(may_patch_roles);
        let mut loaded = LoadedRelease {
            source,
            values,
            settings,
            open,
            overridable,
            rendered: None,
            has_followers: release.rest.is_some(),
            may_patch_roles,
        };
        let rendered = match (&release.rest, &release.post_render) {
            (Some(rest), _) => Some(rest.clone()),
            (None, Some(kustomization)) => {
                let before = loaded.objects()?;
                let after = render::post_rendered(&before, kustomization, loaded.settings.helm)
                    .map_err(Error::Unavailable)?;
                let bearing = |all: &'_ [Object]| {
                    Vec::from_iter(
                        all.iter().filter(|it| has_bearing(it)).map(|it| without_blanks(&it.json)),
                    )
                };
                (bearing(&before) != bearing(&after)).then(|| manifests::files(&after, None))
            }
            (None, None) => None,
        };
        loaded.rendered = rendered.map(|files| Source::Manifests(files).into());
        Ok(loaded)
    }
}

fn may_patch_roles(kustomization: &Json) -> bool {
    let is_for_other = |patch: &Json| {
        let own = parse_one("", text(patch, "/patch").as_bytes()).unwrap_or_default();
        let kind = or(text(patch, "/target/kind"), text(&own, "/kind"));
        !kind.is_empty()
            && kind.bytes().all(|it| it.is_ascii_alphabetic())
            && !kind.contains("Role")
    };
    !items(kustomization, "/patches").iter().all(is_for_other)
        || !items(kustomization, "/labels").is_empty()
}

/// Kustomize adds and drops empty fields.
fn without_blanks(json: &Json) -> Json {
    match json {
        Json::Object(entries) => {
            let all = entries.iter().map(|(key, it)| (key, without_blanks(it)));
            let kept: serde_json::Map<_, _> =
                all.filter(|it| !it.1.is_null()).map(|(key, it)| (key.clone(), it)).collect();
            if kept.is_empty() { Json::Null } else { kept.into() }
        }
        Json::Array(items) => items.iter().map(without_blanks).collect(),
        other => other.clone(),
    }
}

fn has_bearing(object: &Object) -> bool {
    !matches!(
        object.kind(),
        "ConfigMap" | "Secret" | "Service" | "Ingress" | "CustomResourceDefinition"
    )
}

impl LoadedRelease {
    /// What the questions are about.
    pub fn release(&self) -> Release<'_> {
        match &self.rendered {
            Some(source) => Release {
                source,
                values: nothing(self.settings.helm),
                settings: self.settings.clone(),
            },
            None => self.unrendered(),
        }
    }

    /// With its chart, even where that is not all there is to it.
    pub fn unrendered(&self) -> Release<'_> {
        Release {
            source: &self.source,
            values: self.values.clone(),
            settings: self.settings.clone(),
        }
    }

    /// Whether [`LoadedRelease::release`] is the objects of one render, so that no value can vary.
    pub fn is_rendered(&self) -> bool {
        self.rendered.is_some()
    }

    /// Makes it so, for a comparison with one that is.
    pub fn render(&mut self) -> Result<()> {
        if self.rendered.is_none() && self.source.chart().is_some() {
            self.rendered =
                Some(Source::Manifests(manifests::files(&self.objects()?, None)).into());
        }
        Ok(())
    }

    fn objects(&self) -> Result<Vec<Object>> {
        let objects =
            self.source.chart().map(|chart| render::objects(chart, &self.values, &self.settings));
        objects.unwrap_or(Ok(Vec::new())).map_err(Error::Unavailable)
    }
}

/// The chart, and the values with the files that are in it.
pub(super) fn assembled(
    release: &DeclaredRelease,
    options: &ReadOptions,
) -> Result<(Chart, Merged)> {
    let (name, access, helm) = (release.chart().to_string(), options.access, options.load.helm);
    let fetched = |remote: Remote| {
        Ok::<_, Error>(files::unpack(&remote.with_access(access).archive()?, &name)?)
    };
    let mut files: Files = match &release.chart.source {
        ChartSource::Remote(remote) => fetched(remote.clone())?,
        ChartSource::Aliased => {
            let ChartName { name, version, repository } = release.chart();
            fetched(Remote::in_repository(
                repository.as_deref().unwrap_or_default(),
                name,
                version.as_deref(),
            )?)?
        }
        ChartSource::Git { url, at, folder } => git_remote::chart_files(url, at, folder, access)?,
        ChartSource::Local { tree, folder } => tree.built_chart(folder, access)?,
        ChartSource::Files(files) => files.clone(),
    };
    let merge = |layers: &[Layer]| merged(layers, Some(&files), helm).map_err(Error::Unavailable);
    let mut values = merge(&release.layers)?;
    if !release.defaults.is_empty() {
        let defaults = merge(&release.defaults)?;
        let text = permatrix_yaml::to_yaml(&Value::from(defaults.passed.to_map()));
        values.open.extend(defaults.open);
        files.retain(|(path, _)| path != "values.yaml");
        files.push(("values.yaml".into(), text.map_err(|error| Error::about(&name, error))?));
    }
    Ok((Chart::assemble(files, release.chart_folder().unwrap_or(&name), &options.load)?, values))
}
