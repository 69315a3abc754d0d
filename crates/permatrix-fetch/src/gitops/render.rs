//! The objects of one render of a chart, before and after a post-renderer.

use permatrix_chart::{Chart, Engine, Mode, Plan, Settings, Subcharts, UserValues, manifests};
use permatrix_value::Helm;
use serde_json::{Value as Json, json};

use super::kustomize::{self, Inputs};
use super::object::Object;
use super::tree::Tree;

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
        !(object.file.starts_with("crds/") || is_hook && helm == Helm::V3)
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
