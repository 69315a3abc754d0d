//! The further releases that a chart of the repository prints.

use super::context::Site;
use super::found::{Found, Unread};
use super::load::assembled;
use super::object::{Object, Placement, is_declaration};
use super::release::{ChartSource, DeclaredRelease};
use super::render::{objects, post_rendered};
use super::signs::may_declare;
use super::tree::Tree;
use crate::revision::join;
use crate::work_tree::CHART_FILE;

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
