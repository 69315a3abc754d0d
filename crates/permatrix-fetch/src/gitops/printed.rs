//! What a chart prints with a release's values: further releases, or objects for a post-renderer.

use permatrix_chart::{Chart, Engine, Mode, Plan, Settings, Subcharts, UserValues, manifests};
use permatrix_value::Helm;
use serde_json::{Value as Json, json};

use super::context::Site;
use super::found::{Found, Unread};
use super::kustomize::{self, Inputs};
use super::load::assembled;
use super::object::{Object, Placement};
use super::release::{ChartSource, DeclaredRelease};
use super::signs::may_declare;
use super::tree::Tree;
use crate::revision::join;
use crate::work_tree::CHART_FILE;

/// Whether Flux or Argo CD installs something from an object.
pub(super) fn is_declaration(object: &Object) -> bool {
    matches!(
        (object.group(), object.kind()),
        ("helm.toolkit.fluxcd.io", "HelmRelease")
            | ("kustomize.toolkit.fluxcd.io", "Kustomization")
            | ("argoproj.io", "Application" | "ApplicationSet")
    )
}

pub(super) fn may_print_releases(tree: &Tree, chart: &str) -> bool {
    let own = |folder: String| {
        tree.below(&join(&folder, "templates")).chain(tree.below(&join(&folder, "charts")))
    };
    let mut files =
        tree.chart_folders(chart).into_iter().flat_map(own).filter(|it| it.contains("templates/"));
    files.any(|file| tree.content(file).is_some_and(|it| may_declare(&it)))
}

/// Adds a release, and with it the releases that a chart of the repository itself prints.
pub(super) fn add_release(mut release: DeclaredRelease, site: &Site, found: &mut Found) {
    if let ChartSource::Local { tree, folder } = release.chart.source.clone() {
        let own = tree.below(&folder).filter(|it| tree.chart_around(it).is_some() || *it == folder);
        own.for_each(|file| found.note_use(tree.name_of(file), &release.placement));
        let objects = may_print_releases(&tree, &folder).then(|| of_release(&release, site));
        match objects {
            Some(Ok(objects)) if objects.iter().any(is_declaration) => {
                release.rest = Some(super::manifests::files(&objects, None));
                let chart = tree
                    .name_of(&join(&folder, CHART_FILE))
                    .trim_end_matches(CHART_FILE)
                    .to_owned();
                let followed = objects
                    .into_iter()
                    .filter(|it| !super::manifests::is_kept(it) || it.kind() == "ConfigMap");
                let followed = followed.map(|mut it| {
                    if it.namespace().is_empty() {
                        it.set(&["metadata", "namespace"], release.settings.namespace.as_str());
                    }
                    Object { file: format!("{chart}{}", it.file), ..it }
                });
                let placement = Placement {
                    owner: release.settings.release.clone(),
                    ..release.placement.clone()
                };
                found.objects.extend(site.placed(followed.collect(), placement));
            }
            Some(Err(cause)) => {
                let what =
                    format!("what the release {} installs in turn", release.settings.release);
                let at = (&*release.file, release.line);
                found.unread.push(Unread::new(
                    at,
                    &what,
                    &cause,
                    &release.digest(),
                    &release.placement,
                ));
            }
            _ => {}
        }
    }
    found.releases.push(release);
}

fn of_release(release: &DeclaredRelease, site: &Site) -> Result<Vec<Object>, String> {
    let (chart, merged) = assembled(release, site.options).map_err(|it| it.to_string())?;
    if let Some(open) = merged.open.first() {
        return Err(format!("that depends on {}", open.source));
    }
    let objects = objects(&chart, &merged.passed, &release.settings)?;
    match &release.post_render {
        Some(kustomization) => post_rendered(&objects, kustomization, release.settings.helm),
        None => Ok(objects),
    }
}

/// Each has the line of its template. Those of `crds/` come first.
pub(super) fn objects(
    chart: &Chart,
    values: &UserValues,
    settings: &Settings,
) -> Result<Vec<Object>, String> {
    let render = || {
        let plan = Plan::new(chart, values, settings, Subcharts::AsConfigured)?;
        plan.validate()?;
        let rendered = Engine::new(chart, settings.helm).render(&plan, Mode::Report)?;
        let mut objects = Vec::new();
        for (file, content) in plan.crds().iter().filter(|(_, it)| super::signs::may_grant(it)) {
            let file = file.split_once('/').map_or(&**file, |(_, inner)| inner);
            objects.extend(
                super::object::parse(file, content).map_err(permatrix_chart::Error::Invalid)?,
            );
        }
        manifests::each_file(&rendered.files, |file| {
            manifests::read(file, settings.helm, |document| {
                objects.extend(Object::listed(
                    &rendered.sources.get(document.site.file).path,
                    document,
                ));
            })
        })?;
        Ok(objects)
    };
    render().map_err(|error: permatrix_chart::Error| error.to_string())
}

/// The same objects in their order, less those that a patch deletes.
pub(super) fn post_rendered(
    objects: &[Object],
    kustomization: &Json,
    helm: Helm,
) -> Result<Vec<Object>, String> {
    let is_passed = |object: &Object| {
        let is_hook = !object.json["metadata"]["annotations"]["helm.sh/hook"].is_null();
        !object.file.starts_with("crds/") && !(is_hook && helm == Helm::V3)
    };
    let name = |index: usize| format!("{index}.yaml");
    let passed = || objects.iter().enumerate().filter(|(_, it)| is_passed(it));
    let tree = Tree::assembled(
        passed().map(|(index, it)| (name(index), name(index), it.json.to_string().into())),
    );
    let mut kustomization = kustomization.clone();
    kustomization["resources"] = json!(Vec::from_iter(passed().map(|(index, _)| name(index))));
    let built = kustomize::build(&tree, "", &Inputs::new(&tree, "", Ok(kustomization)));
    let built = built.map_err(|cause| format!("its post-renderer cannot be applied: {cause}"))?;
    let patched = |(index, object): (usize, &Object)| match is_passed(object) {
        true => built
            .iter()
            .find(|it| it.file == name(index))
            .map(|it| Object { json: it.json.clone(), ..object.clone() }),
        false => Some(object.clone()),
    };
    Ok(objects.iter().enumerate().filter_map(patched).collect())
}
