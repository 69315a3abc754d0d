//! The files that one of Flux's sources stands for.

use std::sync::Arc;

use serde_json::Value as Json;

use crate::git_remote::GitRef;
use crate::gitops::context::Context;
use crate::gitops::found::Found;
use crate::gitops::lookup::Reference;
use crate::gitops::object::{Object, items, or, text};
use crate::gitops::paths::{file_name, is_yaml, resolved};
use crate::gitops::sources::Located;
use crate::gitops::tree::Tree;
use crate::revision::{join, within};

/// What `flux bootstrap` and the Flux Operator call the repository that they were given.
const OWN_SOURCE: &str = "flux-system";

pub enum SourceFiles {
    Here(Located),
    Elsewhere { url: String, at: GitRef },
}

/// The source that `reference` names. It is noted among the inputs.
pub fn find(
    reference: &Reference,
    asker: &Object,
    context: &Context,
    found: &mut Found,
) -> Result<Object, String> {
    let source = context.find(reference, asker);
    let source = source
        .ok_or_else(|| format!("{} is not among the files of its cluster", reference.title()))?;
    found.inputs +=
        &["url", "ref", "chart", "version"].map(|key| source.spec()[key].to_string()).concat();
    match source.placement.owner.is_empty() && asker.placement.owner.is_empty() {
        true => super::substitute::Variables::unknown().applied_to(&source),
        false => Ok(source),
    }
}

/// `path` is what the asker wants of them.
pub fn files(
    reference: &Reference,
    path: &str,
    asker: &Object,
    context: &Context,
    found: &mut Found,
) -> Result<SourceFiles, String> {
    let sources = &context.site.sources;
    let is_own = reference.name == OWN_SOURCE;
    match (&*reference.kind, find(reference, asker, context, found)) {
        ("GitRepository", Err(_)) if is_own => Ok(SourceFiles::Here(sources.at_hand())),
        // The source of a repository's first Kustomization is often made by hand.
        ("GitRepository", Err(_))
            if sources.find(&context.site.tree, path).is_some_and(|it| !it.is_empty()) =>
        {
            Ok(SourceFiles::Here(Located { assumed: reference.title(), ..sources.at_hand() }))
        }
        (_, Err(cause)) => Err(cause),
        ("GitRepository", Ok(source)) => {
            if !items(source.spec(), "/include").is_empty() {
                return Err(format!("{} includes other repositories", reference.title()));
            }
            let (url, at) = (source.text("/spec/url"), git_ref(&source.spec()["ref"]));
            Ok(match sources.locate(url, &at, &[path])? {
                Some(located) => SourceFiles::Here(located),
                None if is_own => {
                    let located =
                        sources.locate("", &at, &[])?.unwrap_or_else(|| sources.at_hand());
                    SourceFiles::Here(Located {
                        assumed: format!("{url}{}", located.assumed),
                        ..located
                    })
                }
                None => SourceFiles::Elsewhere { url: url.into(), at },
            })
        }
        ("ExternalArtifact", Ok(generator)) if generator.kind() == "ArtifactGenerator" => {
            artifact(&generator, &reference.name, context, found).map(SourceFiles::Here)
        }
        _ => Err(format!("its files are in {}, which is not fetched", reference.title())),
    }
}

fn git_ref(written: &Json) -> GitRef {
    let [commit, name, range, tag, branch] =
        ["/commit", "/name", "/semver", "/tag", "/branch"].map(|it| text(written, it));
    match () {
        () if !commit.is_empty() => GitRef::Fixed(commit.into()),
        () if name.starts_with("refs/tags/") => GitRef::Fixed(name.into()),
        () if !name.is_empty() => GitRef::Branch(name.trim_start_matches("refs/heads/").into()),
        () if !range.is_empty() => GitRef::Range(range.into()),
        () if !tag.is_empty() => GitRef::Fixed(tag.into()),
        () => GitRef::Branch(or(branch, "master").into()),
    }
}

/// One that a generator copies together from folders and files of this repository.
fn artifact(
    generator: &Object,
    name: &str,
    context: &Context,
    found: &mut Found,
) -> Result<Located, String> {
    let artifact = items(generator.spec(), "/artifacts").iter().find(|it| it["name"] == name);
    found.inputs += &generator.spec().to_string();
    let (mut copied, mut assumed) = (Vec::new(), String::new());
    for copy in artifact.iter().flat_map(|it| items(it, "/copy")) {
        let unsupported =
            || format!("the artifact {name} copies {} in a way that is not followed", copy["from"]);
        let (alias, from) =
            text(copy, "/from").trim_start_matches('@').split_once('/').ok_or_else(unsupported)?;
        let written_to = text(copy, "/to").strip_prefix("@artifact/").ok_or_else(unsupported)?;
        let to = resolved("", written_to).ok_or_else(unsupported)?;
        let source = items(generator.spec(), "/sources").iter().find(|it| it["alias"] == alias);
        let source = source.filter(|it| it["kind"] == "GitRepository").ok_or_else(unsupported)?;
        let folder = from.strip_suffix("**");
        let path = folder.unwrap_or(from);
        let SourceFiles::Here(located) =
            files(&Reference::new(source, generator), path, generator, context, found)?
        else {
            return Err(format!("the artifact {name} has files of another repository"));
        };
        let tree = &located.tree;
        let path =
            context.site.sources.find(tree, path).filter(|it| folder.is_some() || tree.is_file(it));
        let is_plain =
            copy["exclude"].is_null() && matches!(text(copy, "/strategy"), "" | "Overwrite");
        let path = path.filter(|_| is_plain).ok_or_else(unsupported)?;
        tree.preload(tree.below(&path));
        for file in tree.below(&path) {
            let inner = match folder {
                Some(_) => within(file, &path).unwrap_or_default(),
                None if written_to.ends_with('/') || !is_yaml(&to) => file_name(file),
                None => "",
            };
            copied.extend(tree.content(file).map(|it| (join(&to, inner), file.to_owned(), it)));
        }
        assumed += &located.assumed;
    }
    Ok(Located { tree: Arc::new(Tree::assembled(copied)), assumed })
}
