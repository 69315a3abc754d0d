//! From a HelmRelease to its chart and its values.

use permatrix_value::Helm;
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};

use super::kustomization::other_cluster;
use super::sources::{SourceFiles, files, find};
use super::substitute::Variables;
use crate::gitops::context::Context;
use crate::gitops::found::Found;
use crate::gitops::lookup::{Reference, data};
use crate::gitops::object::{Object, entries, items, or, text, word};
use crate::gitops::open::{self, Opening};
use crate::gitops::paths::resolved;
use crate::gitops::release::{DeclaredChart, DeclaredRelease, Tool};
use crate::gitops::values::Layer;
use crate::gitops::{kustomize, printed};

const MAX_NAME: usize = 53;

pub fn follow(object: &Object, context: &Context, found: &mut Found) -> Result<(), String> {
    let object = &with_open_variables(object, object)?;
    let (spec, site) = (object.spec(), context.site);
    let layers = layers(object, context, site.options.load.helm);
    found.inputs += &format!("{layers:?}");
    let target = text(spec, "/targetNamespace");
    let usual_name = [target, object.name()].join("-");
    let name =
        open::settled(or(text(spec, "/releaseName"), usual_name.trim_start_matches('-')), "name")?;
    let mut settings = site.settings(&shortened(name), or(target, object.namespace()));
    settings.skip_schema_validation |=
        ["install", "upgrade"].iter().any(|it| spec[it]["disableSchemaValidation"] == true);
    let (chart, defaults, assumed) = chart(object, context, found)?;
    let mut release =
        DeclaredRelease::new(Tool::Flux, object, settings, chart).with_values(layers?)?;
    (release.defaults, release.post_render) = (defaults, post_render(spec));
    release.placement.cluster = or(&other_cluster(object), &object.placement.cluster).to_owned();
    if !release.placement.assumed.contains(&assumed) {
        release.placement.assumed += &assumed;
    }
    printed::add_release(release, site, found);
    Ok(())
}

/// Where no Kustomization is known to apply a release, one that is not known may have variables.
fn with_open_variables(object: &Object, release: &Object) -> Result<Object, String> {
    match release.placement.owner.is_empty() {
        true => Variables::unknown().applied_to(object),
        false => Ok(object.clone()),
    }
}

/// As helm-controller fits a name to Helm's limit.
fn shortened(name: &str) -> String {
    match name.get(..MAX_NAME - 13).filter(|_| name.len() > MAX_NAME) {
        Some(start) => format!("{start}-{:.12x}", Sha256::digest(name)),
        None => name.to_owned(),
    }
}

/// With the files that replace its defaults, and what was assumed to find it.
fn chart(
    object: &Object,
    context: &Context,
    found: &mut Found,
) -> Result<(DeclaredChart, Vec<Layer>, String), String> {
    let reference = Reference::new(&object.spec()["chartRef"], object);
    match &*reference.kind {
        "" if object.spec()["chart"].is_null() => Err("it names no chart".into()),
        "" => of_template(&object.spec()["chart"]["spec"], object, context, found),
        "HelmChart" => {
            let template = find(&reference, object, context, found)?;
            of_template(
                template.spec(),
                &Object { placement: object.placement.clone(), ..template.clone() },
                context,
                found,
            )
        }
        "OCIRepository" => {
            let source = find(&reference, object, context, found)?;
            let spec = source.spec();
            let version = ["digest", "semver", "tag"]
                .iter()
                .map(|it| word(&spec["ref"][it]))
                .find(|it| !it.is_empty());
            let chart = DeclaredChart::in_registry(
                text(spec, "/url"),
                version.as_deref().unwrap_or("latest"),
                spec["insecure"] == true,
            )?;
            Ok((chart, Vec::new(), String::new()))
        }
        _ => of_template(
            &json!({"chart": ".", "sourceRef": object.spec()["chartRef"]}),
            object,
            context,
            found,
        ),
    }
}

fn of_template(
    spec: &Json,
    object: &Object,
    context: &Context,
    found: &mut Found,
) -> Result<(DeclaredChart, Vec<Layer>, String), String> {
    let (name, reference) = (text(spec, "/chart"), Reference::new(&spec["sourceRef"], object));
    let named = spec.get("valuesFile").into_iter().chain(items(spec, "/valuesFiles")).map(word);
    let is_optional = spec["ignoreMissingValuesFiles"] == true;
    // In a git repository they are named from its root.
    let in_chart = |folder: &str| {
        let folder = resolved("", folder).unwrap_or_default();
        let path = |file: String| {
            crate::gitops::paths::relative(&folder, &resolved("", &file).unwrap_or(file))
        };
        named.clone().map(|file| Layer::InChart { path: path(file), is_optional }).collect()
    };
    if reference.kind == "HelmRepository" {
        let source = find(&reference, object, context, found)?;
        let (url, version) = (source.text("/spec/url"), word(&spec["version"]));
        if !url.contains("://") && open::openings(url).is_empty() {
            return Err(format!("{} has no address", reference.title()));
        }
        let chart = DeclaredChart::remote(url, name, &version, source.spec()["insecure"] == true)?;
        return Ok((chart, in_chart(""), String::new()));
    }
    match files(&reference, name, object, context, found)? {
        SourceFiles::Elsewhere { url, at } => {
            Ok((DeclaredChart::in_git(&url, at, name)?, in_chart(name), String::new()))
        }
        SourceFiles::Here(located) => {
            let (tree, sources) = (&located.tree, &context.site.sources);
            let mut defaults = Vec::new();
            for file in named.clone() {
                match sources.find(tree, &file).and_then(|it| tree.content(&it)) {
                    Some(content) => defaults.push(Layer::of_file(
                        &file,
                        content,
                        context.site.options.load.helm,
                    )?),
                    None if is_optional => {}
                    None => return Err(format!("its values file {file} is not in the repository")),
                }
            }
            let path = sources.find(tree, name).unwrap_or_else(|| name.to_owned());
            Ok((DeclaredChart::local(tree, "", &path)?, defaults, located.assumed))
        }
    }
}

/// Those of `valuesFrom` in order, and then `values`.
fn layers(object: &Object, context: &Context, helm: Helm) -> Result<Vec<Layer>, String> {
    let inline = Layer::of_document(object.spec()["values"].clone(), "the encrypted HelmRelease");
    let mut layers = Vec::new();
    for written in items(object.spec(), "/valuesFrom") {
        let (reference, target) = (Reference::new(written, object), text(written, "/targetPath"));
        let (title, key) = (reference.title(), or(text(written, "/valuesKey"), "values.yaml"));
        let source = context
            .find(&reference, object)
            .map(|it| with_open_variables(&it, object))
            .transpose()?;
        let is_secret = reference.kind == "Secret";
        let content = match source.map(|it| data(&it).remove(key)) {
            Some(Some(content)) => Ok(content),
            Some(None) if written["optional"] == true => continue,
            Some(None) => return Err(format!("{title} has no key {key}")),
            None => {
                Err(Opening::unknown(format!("{title}, which is not in the repository"), "***"))
            }
        };
        let content = content.and_then(|content| match open::whole(content.trim()) {
            Some(opening) => Err(opening),
            None if content.starts_with("ENC[") || is_secret && !target.is_empty() => {
                Err(Opening::secret(&title, &content))
            }
            None => Ok(content),
        });
        layers.push(match content {
            Ok(content) if target.is_empty() => {
                match Layer::of_file(&format!("{key} of {title}"), content.into(), helm)? {
                    layer if is_secret => layer.concealed(&title),
                    layer => layer,
                }
            }
            Ok(content) if written["literal"] == true => {
                Layer::SetLiteral(format!("{target}={content}"))
            }
            Ok(content)
                if ['"', '\'']
                    .iter()
                    .any(|it| content.starts_with(*it) && content.ends_with(*it)) =>
            {
                Layer::SetString(format!("{target}={}", content.trim_matches(['"', '\''])))
            }
            Ok(content) => Layer::Set(format!("{target}={content}")),
            Err(opening) if target.is_empty() => Layer::Unknown(opening),
            Err(opening) => Layer::Set(format!("{target}={}", opening.mark())),
        });
        // Flux lays `values` on first, so that a path can lead into one of its lists.
        if !target.is_empty() {
            layers.insert(layers.len() - 1, inline.clone());
        }
    }
    layers.push(inline);
    Ok(layers)
}

/// Changes of images and most labels have no bearing.
fn post_render(spec: &Json) -> Option<Json> {
    let patches = Vec::from_iter(
        items(spec, "/postRenderers").iter().flat_map(|it| kustomize::patches(&it["kustomize"])),
    );
    let labels = &spec["commonMetadata"]["labels"];
    let aggregates = entries(labels).any(|(key, _)| key.contains("aggregate"));
    let labels = Vec::from_iter(aggregates.then(|| json!({"pairs": labels})));
    (aggregates || !patches.is_empty()).then(|| json!({"patches": patches, "labels": labels}))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_long_name_ends_in_its_hash() {
        let name = super::shortened(&"a".repeat(54));
        assert_eq!(name, format!("{}-{}", "a".repeat(40), "a3f01b693925"));
        assert_eq!(super::shortened(&name), name);
    }
}
