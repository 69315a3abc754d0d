//! From a Kustomization to the objects that it applies.

use serde_json::Value as Json;

use super::sources::{SourceFiles, files};
use super::substitute::Variables;
use crate::gitops::context::Context;
use crate::gitops::found::Found;
use crate::gitops::kustomize;
use crate::gitops::lookup::Reference;
use crate::gitops::object::{Object, entries, or, text, word};
use crate::gitops::open::settled;

/// The cluster that an object installs into, if that is not its own.
pub fn other_cluster(object: &Object) -> String {
    let name = or(
        object.text("/spec/kubeConfig/secretRef/name"),
        object.text("/spec/kubeConfig/configMapRef/name"),
    );
    if name.is_empty() {
        String::new()
    } else {
        format!("{} {name}", object.placement.cluster).trim().to_owned()
    }
}

pub fn follow(object: &Object, context: &Context, found: &mut Found) -> Result<(), String> {
    let (spec, site) = (object.spec(), context.site);
    let path = settled(text(spec, "/path"), "path")?;
    let located =
        match files(&Reference::new(&spec["sourceRef"], object), path, object, context, found)? {
            SourceFiles::Here(located) => located,
            SourceFiles::Elsewhere { url, .. } => {
                return Err(format!("its files are in another repository, {url}"));
            }
        };
    let tree = &*located.tree;
    let folder = site.sources.find(tree, path).filter(|it| !tree.is_file(it));
    let folder = folder.ok_or_else(|| format!("its path {path} is no folder of the repository"))?;
    let kustomization = kustomize::of_folder(tree, &folder).map(|mut kustomization| {
        let mut spec = spec.clone();
        let may_lack = spec["ignoreMissingComponents"] == true;
        if let Some(components) =
            spec.get_mut("components").and_then(Json::as_array_mut).filter(|_| may_lack)
        {
            components.retain(|it| tree.find(&folder, &word(it)).is_some());
        }
        kustomize::extend(&mut kustomization, &spec, text(&spec, "/targetNamespace"));
        kustomization
    });
    let placement = site.placement(object, &other_cluster(object), &located, &folder);
    found.applied.insert((tree.name_of(&folder).to_owned(), placement.entry.clone()));
    let variables = Variables::of(object, context);
    for built in site.build((tree, &folder), kustomization, placement, found)? {
        match variables.applied_to(&built) {
            Ok(mut built) => {
                // A label can aggregate a role into another.
                for (key, value) in entries(&spec["commonMetadata"]["labels"]) {
                    built.set(&["metadata", "labels", key], value.clone());
                }
                found.objects.push(built);
            }
            Err(cause) => {
                found.inputs += &built.json.to_string();
                found.give_up(object, &cause);
            }
        }
    }
    Ok(())
}
