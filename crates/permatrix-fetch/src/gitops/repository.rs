//! All that one state of a repository declares.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use permatrix_chart::Source;
use permatrix_chart::source::is_helmfile;
use permatrix_value::Str;

use super::context::Site;
use super::found::{Found, Unread};
use super::object::Placement;
use super::options::ReadOptions;
use super::paths::{file_name, folder_of, glob, is_yaml, relative};
use super::release::{DeclaredRelease, Tool};
use super::signs::{is_helmfile_state, may_declare};
use super::sources::Sources;
use super::tree::Tree;
use super::{entries, helmfile, ids, plain};
use crate::base::Base;
use crate::error::{Error, Result};
use crate::revision::{join, within};
use crate::work_tree::CHART_FILE;

/// Files are named from the root of the git repository.
pub struct Repository {
    /// In the order of their ids. The plain manifests of each cluster count as one.
    pub releases: Vec<DeclaredRelease>,
    pub unread: Vec<Unread>,
    /// The folders of the charts that no release installs.
    pub idle_charts: Vec<String>,
    pub(super) tree: Arc<Tree>,
    scope: String,
    /// Files, each with an entry that leads to it.
    used: BTreeSet<(String, String)>,
    /// Flux, Argo CD or helmfile installs something from it.
    has_tool: bool,
}

/// Whether a file is a reason to look closer.
fn has_sign(tree: &Tree, file: &str) -> bool {
    let is_text = is_yaml(file) || file.ends_with(".json") || file.ends_with(".gotmpl");
    let is_sign = |text: &[u8]| may_declare(text) || is_helmfile_state(file, text);
    is_text && tree.content(file).is_some_and(|it| is_sign(&it))
}

/// Those of charts that are no part of another.
fn charts<'t>(tree: &'t Tree, scope: &str) -> impl Iterator<Item = &'t str> + use<'t> {
    let all = tree.below(scope).filter(|it| file_name(it) == CHART_FILE);
    all.filter(|it| tree.chart_around(it) == Some(folder_of(it))).map(folder_of)
}

/// Whether a folder has charts, and all are of one sort. Libraries do not count.
fn has_only(tree: &Tree, scope: &str, is_of_sort: fn(&Tree, &str) -> bool) -> bool {
    let is_library = |chart: &&str| tree.metadata(chart).is_ok_and(|it| it.kind == "library");
    let mut all = charts(tree, scope).filter(|it| !is_library(it)).peekable();
    all.peek().is_some() && all.all(|it| is_of_sort(tree, it))
}

fn has_dependencies(tree: &Tree, chart: &str) -> bool {
    tree.metadata(chart)
        .is_ok_and(|it| it.kind != "library" && it.dependencies.is_some_and(|it| !it.is_empty()))
}

/// Such a chart is only there to give its dependencies their values.
fn is_wrapper(tree: &Tree, chart: &str) -> bool {
    let mut templates = tree.below(&join(chart, "templates"));
    has_dependencies(tree, chart) && !templates.any(permatrix_chart::manifests::is_manifest_file)
}

impl Repository {
    /// Reads a folder, whatever it has.
    pub fn read(folder: &Path, options: &ReadOptions) -> Result<Repository> {
        if !folder.is_dir() {
            return Err(Error::about(folder.display(), "is no folder"));
        }
        let (tree, scope) = Tree::around(folder, options.load)?;
        Repository::of_tree(tree, &scope, options)
    }

    /// `None` for a chart, for plain manifests and for a folder of charts without releases.
    pub fn recognise(folder: &Path, options: &ReadOptions) -> Result<Option<Repository>> {
        if !folder.is_dir() || folder.join(CHART_FILE).exists() {
            return Ok(None);
        }
        let (tree, scope) = Tree::around(folder, options.load)?;
        let has_only_umbrellas = has_only(&tree, &scope, has_dependencies);
        if !has_only_umbrellas && !tree.below(&scope).any(|it| has_sign(&tree, it)) {
            return Ok(None);
        }
        Ok(Some(Repository::of_tree(tree, &scope, options)?)
            .filter(|it| it.has_tool || has_only_umbrellas))
    }

    /// In the base, and in the work tree. A maintainer's charts may have dependencies too, and are
    /// compared under all values, so umbrella charts make a repository only if there are no others.
    pub fn recognise_sides(base: &Base, options: &ReadOptions) -> Result<Option<[Repository; 2]>> {
        let scope = &*base.path;
        let old = Tree::of_commit(base.revision.clone(), base.root(), options.load);
        let new = Tree::of_work(base.now.clone(), options.load);
        if [&old, &new].iter().any(|it| it.is_chart(scope) || it.is_file(scope)) {
            return Ok(None);
        }
        let changed = base.changed()?;
        let changed = || {
            changed
                .iter()
                .map(String::as_str)
                .filter(|it| within(it, scope).is_some() && is_text(it))
        };
        old.preload(changed());
        let has_only_wrappers = has_only(&new, scope, is_wrapper);
        if !has_only_wrappers
            && !new.below(scope).any(|it| has_sign(&new, it))
            && !changed().any(|it| has_sign(&old, it))
        {
            return Ok(None);
        }
        let read = |tree| Repository::of_tree(tree, scope, options);
        let (old, new) = rayon::join(|| read(old), || read(new));
        Ok(Some([old?, new?])
            .filter(|sides| has_only_wrappers || sides.iter().any(|it| it.has_tool)))
    }

    /// How the user would name a file or a folder from the folder that was read.
    pub fn shown_path(&self, path: &str) -> String {
        relative(&self.scope, path)
    }

    /// That of a file as [`Repository::shown_path`] names it.
    pub fn text_of(&self, shown: &str) -> Str {
        self.tree.find(&self.scope, shown).and_then(|it| self.tree.content(&it)).unwrap_or_default()
    }

    /// Whether a release's values answer for a chart of the repository, so that it needs no comparison under all.
    pub fn answers_for(&self, chart: &str) -> bool {
        const SAMPLES: [&str; 7] =
            ["example", "examples", "samples", "test", "tests", "e2e", "docs"];
        let is_real = |release: &&DeclaredRelease| match release.tool {
            Tool::Helm => release.rest.is_some() || is_wrapper(&self.tree, chart),
            _ => !self.shown_path(&release.file).split('/').any(|it| SAMPLES.contains(&it)),
        };
        let folders =
            |it: &DeclaredRelease| it.chart_folder().map(|own| self.tree.chart_folders(own));
        self.releases.iter().filter(is_real).filter_map(folders).any(|it| it.contains(chart))
    }

    pub(super) fn applies(&self, entry: &str, file: &str) -> bool {
        entry != file && self.used.contains(&(file.to_owned(), entry.to_owned()))
    }

    /// The entries that something applied in `old`, and that were left behind with their files as they were.
    pub(super) fn dropped_since(&self, old: &Repository) -> BTreeSet<&str> {
        let applied =
            old.used.iter().filter(|(file, _)| !old.used.contains(&(file.clone(), file.clone())));
        let applied = BTreeSet::from_iter(applied.map(|it| &it.0));
        let uses = || self.used.iter().filter(|(_, entry)| applied.contains(entry));
        let changed = uses().filter(|(file, _)| old.tree.content(file) != self.tree.content(file));
        let changed = BTreeSet::from_iter(changed.map(|it| &it.1));
        uses().map(|it| &it.1).filter(|it| !changed.contains(it)).map(|it| &**it).collect()
    }

    fn of_tree(tree: Tree, scope: &str, options: &ReadOptions) -> Result<Repository> {
        let tree = Arc::new(tree);
        let pattern = |it: &String| {
            glob(&join(scope, it.trim_start_matches("./").trim_end_matches('/')), false)
        };
        let excluded = options.exclude.iter().map(pattern).collect::<Result<Vec<_>, _>>();
        let excluded = excluded.map_err(|cause| Error::about("--exclude", cause))?;
        let is_excluded = |file: &str| {
            Path::new(file).ancestors().any(|path| excluded.iter().any(|it| it.is_match(path)))
        };
        let mut files = Vec::from_iter(
            tree.below("").filter(|it| !it.starts_with(".github/") && !is_excluded(it)),
        );
        tree.preload(tree.below("").filter(|it| is_text(it)));

        let (cluster_folders, written, included) = Default::default();
        let sources = Sources::new(&tree, scope, options.load);
        let mut site = Site {
            tree: tree.clone(),
            scope: scope.into(),
            options,
            sources,
            cluster_folders,
            written,
            included,
        };
        let mut found = entries::read(&mut site, &files);
        let drop_used = |files: &mut Vec<&str>, found: &Found| {
            let used: BTreeSet<&str> = found.used.iter().map(|it| &*it.0).collect();
            files.retain(|it| !used.contains(it) && site.is_in_scope(it));
        };
        drop_used(&mut files, &found);
        let outside_charts = |it: &&str| tree.chart_around(it).is_none() || is_helmfile(it);
        found.absorb(helmfile::read(
            &site,
            &Vec::from_iter(files.iter().copied().filter(outside_charts)),
        ));
        drop_used(&mut files, &found);

        let idle = Vec::from_iter(
            files.iter().filter(|it| file_name(it) == CHART_FILE).map(|it| folder_of(it)),
        );
        let mut idle_charts = idle_charts(&site, &idle, &mut found);
        found.releases.retain(|it| it.placement.is_wanted && !is_excluded(&it.file));
        found.unread.retain(|it| it.is_wanted && !is_excluded(&it.file));
        found.objects.retain(|it| it.placement.is_wanted && !is_excluded(&it.file));
        let has_tool = found.releases.iter().any(|it| it.tool != Tool::Helm || it.rest.is_some())
            || found.unread.iter().any(|it| file_name(&it.file) != CHART_FILE)
            || found.objects.iter().any(|it| !it.placement.owner.is_empty());
        files.retain(|it| {
            outside_charts(it) && within(it, scope).is_some_and(Source::is_wanted_path)
                || tree.is_absent_submodule(it)
        });
        plain::add_manifests(&site, &files, &mut found);

        let Found { mut releases, mut unread, applied, used, .. } = found;
        for release in releases.iter_mut().filter(|it| it.tool == Tool::Flux) {
            let entry = &release.placement.entry;
            let mut around =
                applied.iter().filter(|(folder, _)| within(entry, folder).is_some()).peekable();
            release.is_passed_over = around.peek().is_some() && around.all(|it| it.1 != *entry);
        }
        ids::assign(&mut releases);
        unread.sort();
        unread.dedup_by(|one, kept| {
            let is_same = Unread { entry: kept.entry.clone(), ..one.clone() } == *kept;
            if is_same && one.entry != kept.entry {
                kept.entry.clear();
            }
            is_same
        });
        idle_charts.sort();
        Ok(Repository { releases, unread, idle_charts, tree, scope: scope.into(), used, has_tool })
    }
}

fn is_text(file: &str) -> bool {
    Source::is_wanted_path(file_name(file).trim_start_matches('.'))
        && !Source::is_archive_path(file)
}

/// An umbrella chart that nothing installs is a release of its own. Gives the other charts.
fn idle_charts(site: &Site, folders: &[&str], found: &mut Found) -> Vec<String> {
    let tree = &site.tree;
    let installed = found
        .releases
        .iter()
        .filter_map(DeclaredRelease::chart_folder)
        .chain(folders.iter().copied());
    let dependencies: BTreeSet<String> = installed
        .flat_map(|own| tree.chart_folders(own).into_iter().filter(move |it| it != own))
        .collect();
    let mut idle = Vec::new();
    for &folder in folders.iter().filter(|it| !dependencies.contains(**it)) {
        let file = join(folder, CHART_FILE);
        let placement = Placement {
            cluster: site.cluster_of(&file).into(),
            entry: file.clone(),
            is_wanted: true,
            ..Placement::default()
        };
        match entries::of_chart(site, folder, placement.clone()) {
            _ if tree.chart_around(&file) != Some(folder) => {}
            Ok(release) if has_dependencies(tree, folder) => found.releases.push(release),
            Ok(_) => idle.push(folder.to_owned()),
            Err(cause) => {
                let unread = Unread::new(
                    (&file, 1),
                    "the chart",
                    &cause,
                    &tree.chart_digest(folder),
                    &placement,
                );
                found.unread.push(unread);
            }
        }
    }
    idle
}
