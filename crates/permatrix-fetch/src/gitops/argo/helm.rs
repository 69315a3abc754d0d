//! The values of an Application's chart: `valueFiles`, then `valuesObject` or else `values`, then the parameters.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value as Json;

use super::sources::sources_of;
use crate::gitops::context::Site;
use crate::gitops::found::Found;
use crate::gitops::object::{Object, Placement, items, or, text, word};
use crate::gitops::open::{Opening, public, settled};
use crate::gitops::paths::{glob, resolved};
use crate::gitops::printed;
use crate::gitops::release::{DeclaredChart, DeclaredRelease, Tool};
use crate::gitops::tree::Tree;
use crate::gitops::values::Layer;

/// Where the files are that a source names from its chart's folder.
#[derive(Clone, Copy)]
pub enum ChartFiles<'t> {
    In(&'t Tree, &'t str),
    Fetched,
}

struct Reader<'r> {
    application: &'r Object,
    source: &'r Json,
    chart: ChartFiles<'r>,
    site: &'r Site<'r>,
    placement: Placement,
}

/// One of the files that a name stands for.
enum Named {
    Here(String, permatrix_value::Str),
    InChart(String),
    Elsewhere(Opening),
}

pub fn follow(
    (application, source): (&Object, &Json),
    (chart, files): (DeclaredChart, ChartFiles<'_>),
    placement: Placement,
    site: &Site,
    found: &mut Found,
) -> Result<(), String> {
    let helm = &source["helm"];
    let namespace = or(text(helm, "/namespace"), application.text("/spec/destination/namespace"));
    let mut settings = site.settings(or(text(helm, "/releaseName"), application.name()), namespace);
    settings.kube_version = helm.get("kubeVersion").map(word).or(settings.kube_version);
    settings.api_versions.extend(items(helm, "/apiVersions").iter().map(word));
    settings.skip_schema_validation |= helm["skipSchemaValidation"] == true;
    let mut reader = Reader { application, source, chart: files, site, placement };
    let layers = reader.layers(found)?;
    let release = DeclaredRelease::new(Tool::ArgoCd, application, settings, chart);
    printed::add_release(
        DeclaredRelease { placement: reader.placement, ..release }.with_values(layers)?,
        site,
        found,
    );
    Ok(())
}

impl Reader<'_> {
    fn layers(&mut self, found: &mut Found) -> Result<Vec<Layer>, String> {
        let (helm, version) = (&self.source["helm"], self.site.options.load.helm);
        let (is_optional, mut layers) = (helm["ignoreMissingValueFiles"] == true, Vec::new());
        let names = Vec::from_iter(items(helm, "/valueFiles").iter().map(word));
        let mut files = Vec::new();
        for name in &names {
            let named = self.files(name)?;
            if named.is_empty() && !is_optional {
                return Err(format!("its values file {name} is not in the repository"));
            }
            files.extend(named.into_iter().map(|it| (is_glob(name), it)));
        }
        let path =
            |file: &Named| if let Named::Here(path, _) = file { Some(path.clone()) } else { None };
        // Each counts once, where it is first named outright or else first matched.
        let outright = Vec::from_iter(files.iter().filter(|it| !it.0).filter_map(|it| path(&it.1)));
        let mut seen = Vec::new();
        for (is_matched, file) in files {
            layers.push(match file {
                Named::Here(path, _)
                    if seen.contains(&path) || is_matched && outright.contains(&path) =>
                {
                    continue;
                }
                Named::Here(path, content) => {
                    found.note_use(&path, &self.placement);
                    found.inputs += &content.text();
                    seen.push(path.clone());
                    Layer::of_file(&path, content, version)?
                }
                Named::InChart(path) => Layer::InChart { path, is_optional },
                Named::Elsewhere(opening) => Layer::Unknown(opening),
            });
        }
        layers.push(match &helm["valuesObject"] {
            Json::Null => Layer::of_file("its values", text(helm, "/values").into(), version)?,
            object => Layer::of_document(object.clone(), "the encrypted Application"),
        });
        for is_string in [false, true] {
            for parameter in items(helm, "/parameters")
                .iter()
                .filter(|it| (it["forceString"] == true) == is_string)
            {
                let argument = format!(
                    "{}={}",
                    text(parameter, "/name"),
                    escaped(&self.expanded(&word(&parameter["value"])))
                );
                layers.push(if is_string {
                    Layer::SetString(argument)
                } else {
                    Layer::Set(argument)
                });
            }
        }
        for parameter in items(helm, "/fileParameters") {
            let [name, path] = ["/name", "/path"].map(|it| text(parameter, it));
            let content = match self.files(path)?.pop() {
                Some(Named::Here(_, content)) => content.to_string(),
                Some(_) => Opening::unknown(format!("the file {path}"), path).mark(),
                None => return Err(format!("its file parameter {path} is not in the repository")),
            };
            layers.push(Layer::SetLiteral(format!("{name}={content}")));
        }
        Ok(layers)
    }

    fn files(&mut self, name: &str) -> Result<Vec<Named>, String> {
        let (sources, (first, rest)) =
            (&self.site.sources, name.split_once('/').unwrap_or_default());
        let elsewhere =
            |place: String| Ok(vec![Named::Elsewhere(Opening::unknown(public(&place), "***"))]);
        let all = sources_of(self.application.spec());
        if let Some(lender) =
            all.iter().find(|it| first.strip_prefix('$').is_some_and(|own| it["ref"] == own))
        {
            let (url, revision, path) =
                (text(lender, "/repoURL"), word(&lender["targetRevision"]), self.expanded(rest));
            let top = path.split('/').find(|it| !matches!(*it, "" | ".")).unwrap_or_default();
            let Some(located) = sources.locate(url, &sources.revision(&revision), &[top])? else {
                return elsewhere(format!("the file {path} of {url} {revision}").trim().into());
            };
            self.placement.assumed = self
                .site
                .placement(
                    &Object {
                        placement: self.placement.clone().into(),
                        ..self.application.clone()
                    },
                    "",
                    &located,
                    "",
                )
                .assumed;
            let root = sources.find(&located.tree, top).unwrap_or_default();
            return matching(
                &located.tree,
                root.strip_suffix(top).unwrap_or_default().trim_end_matches('/'),
                &path,
            );
        }
        match (self.expanded(name), self.chart) {
            (url, _) if url.contains("://") => elsewhere(format!("the file {url}")),
            (path, ChartFiles::In(tree, _)) if path.starts_with('/') => matching(tree, "", &path),
            (path, ChartFiles::In(tree, folder)) => matching(tree, folder, &path),
            (path, ChartFiles::Fetched) => match resolved("", settled(&path, "values file")?) {
                Some(path) if !is_glob(&path) => Ok(vec![Named::InChart(path)]),
                _ => elsewhere(format!("the file {path} beside its chart")),
            },
        }
    }

    /// With Argo CD's build environment. Any other variable is empty.
    fn expanded(&self, written: &str) -> String {
        static VARIABLE: LazyLock<Option<Regex>> =
            LazyLock::new(|| Regex::new(r"\$(?:\{([^}]*)\}|([$*#@!?0-9-]|[A-Za-z0-9_]+))").ok());
        let value =
            |found: &Captures| match found.get(1).or(found.get(2)).map_or("", |it| it.as_str()) {
                "$" => "$".to_owned(),
                "ARGOCD_APP_NAME" => self.application.name().into(),
                "ARGOCD_APP_NAMESPACE" => {
                    self.application.text("/spec/destination/namespace").into()
                }
                "ARGOCD_APP_PROJECT_NAME" => self.application.text("/spec/project").into(),
                "ARGOCD_APP_SOURCE_REPO_URL" => text(self.source, "/repoURL").into(),
                "ARGOCD_APP_SOURCE_PATH" => text(self.source, "/path").into(),
                "ARGOCD_APP_SOURCE_TARGET_REVISION" => word(&self.source["targetRevision"]),
                name if name.starts_with("ARGOCD_APP_REVISION") => {
                    Opening::unknown(format!("the variable {name}"), &found[0]).mark()
                }
                _ => String::new(),
            };
        VARIABLE.as_ref().map_or(written.into(), |it| it.replace_all(written, value).into())
    }
}

fn is_glob(name: &str) -> bool {
    name.contains(['*', '?', '['])
}

fn matching(tree: &Tree, folder: &str, path: &str) -> Result<Vec<Named>, String> {
    let path = settled(path, "values file")?.trim_start_matches('/');
    let whole = resolved(folder, path)
        .ok_or_else(|| format!("its values file {path} is outside the repository"))?;
    let files = match is_glob(path) {
        true => {
            let pattern = glob(&whole, false)?;
            tree.below("").filter(|it| pattern.is_match(it)).map(str::to_owned).collect()
        }
        false => Vec::from_iter(tree.find("", &whole)),
    };
    Ok(files
        .into_iter()
        .filter_map(|file| Some(Named::Here(file.clone(), tree.content(&file)?)))
        .collect())
}

/// Argo CD takes a comma for text, except in a list.
fn escaped(value: &str) -> String {
    match value.starts_with('{') && value.ends_with('}') {
        true => value.to_owned(),
        false => value.replace("\\,", ",").replace(',', "\\,"),
    }
}
