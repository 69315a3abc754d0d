//! The manifests beside the releases, which are examined like a release.

use std::collections::BTreeMap;

use permatrix_chart::Source;
use permatrix_chart::files::Files;

use super::context::Site;
use super::found::{Found, Unread};
use super::object::{Object, Placement};
use super::release::{ChartName, ChartSource, DeclaredChart, DeclaredRelease, Tool};
use super::signs::may_grant;
use super::{manifests, open};

/// What reports call the manifests that no tool is known to apply.
pub(super) const LOOSE: &str = "other files";

/// One release for the plain objects of each cluster, and one for the `loose` files.
pub(super) fn add_manifests(site: &Site, loose: &[&str], found: &mut Found) {
    let tree = &*site.tree;
    let mut groups = BTreeMap::<Option<String>, Vec<Object>>::from([(None, Vec::new())]);
    for object in found.objects.drain(..).filter(manifests::is_kept) {
        let placement = &object.placement;
        if object.group() == "rbac.authorization.k8s.io" {
            let deciding = ["rules", "roleRef", "aggregationRule"]
                .map(|it| object.json[it].to_string())
                .concat();
            if let Err(cause) = open::settled(&deciding, "content") {
                let what = format!("the {} {}", object.kind(), object.full_name());
                found.unread.push(Unread::new(
                    (&object.file, object.line),
                    &what,
                    &cause,
                    &deciding,
                    placement,
                ));
            }
        }
        let is_loose = placement.cluster.is_empty()
            && placement.owner.is_empty()
            && placement.entry == object.file;
        groups.entry((!is_loose).then(|| placement.cluster.clone())).or_default().push(object);
    }
    let mut rest = Files::new();
    let anywhere = Placement { is_wanted: true, ..Placement::default() };
    for (file, content) in loose.iter().filter_map(|it| Some((*it, tree.content(it)?))) {
        match Source::is_manifest_path(file).then(|| tree.objects(file)) {
            Some(Err(cause)) if may_grant(&content) => {
                found.unread.push(Unread::new(
                    (file, 1),
                    "the file",
                    &cause,
                    &content.text(),
                    &anywhere,
                ));
            }
            Some(Err(_)) if permatrix_chart::files::lfs_object(&content).is_none() => {}
            _ => rest.push((file.to_owned(), content)),
        }
    }
    for (cluster, objects) in groups {
        let mut files = manifests::files(&objects, Some(tree));
        files.extend(rest.drain(..).filter(|_| cluster.is_none()));
        // A file that stands alone is taken for YAML, whatever it is called.
        files.extend(
            matches!(&files[..], [(only, _)] if !Source::is_manifest_path(only))
                .then(|| (".yaml".into(), "".into())),
        );
        files.sort();
        let Some((file, _)) = files.first() else { continue };
        let name = if cluster.is_some() { "manifests" } else { LOOSE };
        let entries = Vec::from_iter(objects.iter().map(|it| &it.placement.entry));
        let entry = entries
            .first()
            .filter(|first| cluster.is_some() && entries.iter().all(|it| it == *first));
        let entry = entry.map(|it| it.to_string()).unwrap_or_default();
        let placement =
            Placement { cluster: cluster.unwrap_or_default(), entry, ..anywhere.clone() }.into();
        let object = Object {
            json: Default::default(),
            file: file.clone(),
            line: 1,
            written: None,
            placement,
        };
        let chart = DeclaredChart {
            name: ChartName { name: name.into(), ..ChartName::default() },
            source: ChartSource::Files(files),
        };
        found.releases.extend(
            DeclaredRelease::new(Tool::Manifests, &object, site.settings("manifests", ""), chart)
                .with_values(Vec::new()),
        );
    }
}
