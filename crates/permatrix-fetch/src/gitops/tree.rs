//! The files of a repository at one time, wherever they are kept.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use permatrix_chart::files::{self, Files};
use permatrix_chart::source::read_within;
use permatrix_chart::{LoadOptions, Metadata};
use permatrix_value::Str;
use tempfile::TempDir;
use walkdir::WalkDir;

use super::object::{self, Object};
use super::paths::{folder_of, resolved};
use crate::cache::digest;
use crate::dependencies::{Builder, Checkout, local_folder};
use crate::error::{Error, Result};
use crate::git::Git;
use crate::memo::Memo;
use crate::remote::Access;
use crate::revision::{Revision, join, within};
use crate::work_tree::{CHART_FILE, WorkTree};

pub(super) struct Tree {
    store: Store,
    paths: BTreeSet<String>,
    /// Where the repository is on disk.
    pub root: PathBuf,
    options: LoadOptions,
    contents: Memo<String, Option<Str>>,
    objects: Memo<String, Result<Arc<[Object]>, String>>,
    chart_digests: Memo<String, String>,
}

enum Store {
    Work(Arc<WorkTree>),
    Commit(Arc<Revision>),
    /// One that git does not know.
    Folder,
    /// Put together in memory. It has the name in the repository for each path.
    Assembled(BTreeMap<String, String>),
}

impl Tree {
    /// The git repository around a folder and the folder's path in it, or else the folder alone.
    pub fn around(folder: &Path, options: LoadOptions) -> Result<(Tree, String)> {
        let in_git = Git::around(folder).and_then(|(git, path)| Ok((WorkTree::read(git)?, path)));
        match in_git {
            Ok((work, path)) if work.paths().any(|it| within(it, &path).is_some()) => {
                Ok((Tree::of_work(work.into(), options), path))
            }
            _ => Ok((Tree::of_folder(folder, options)?, String::new())),
        }
    }

    pub fn of_work(work: Arc<WorkTree>, options: LoadOptions) -> Tree {
        let is_there = |path: &&str| work.has(path) || work.absent_submodules.contains_key(*path);
        let paths = work.paths().filter(is_there).map(str::to_owned).collect();
        Tree::new(paths, &work.git.root.clone(), options, Store::Work(work))
    }

    pub fn of_commit(revision: Arc<Revision>, root: &Path, options: LoadOptions) -> Tree {
        let paths = revision.paths().map(str::to_owned).collect();
        Tree::new(paths, root, options, Store::Commit(revision))
    }

    fn of_folder(root: &Path, options: LoadOptions) -> Result<Tree> {
        let mut paths = BTreeSet::new();
        for entry in WalkDir::new(root).into_iter().filter_entry(|it| it.file_name() != ".git") {
            let entry = entry.map_err(|error| Error::about(root.display(), error))?;
            let path = entry.path().strip_prefix(root).unwrap_or(entry.path());
            let parts = Vec::from_iter(path.iter().map(|part| part.to_string_lossy()));
            paths.extend(entry.path().is_file().then(|| parts.join("/")));
        }
        Ok(Tree::new(paths, root, options, Store::Folder))
    }

    /// Takes the path, the name in the repository and the content of each file.
    pub fn assembled(files: impl IntoIterator<Item = (String, String, Str)>) -> Tree {
        let files = BTreeMap::from_iter(files.into_iter().map(|it| (it.0, (it.1, it.2))));
        let names = files.iter().map(|(path, (name, _))| (path.clone(), name.clone())).collect();
        let paths = files.keys().cloned().collect();
        let tree = Tree::new(paths, Path::new(""), LoadOptions::default(), Store::Assembled(names));
        files.into_iter().for_each(|(path, (_, it))| _ = tree.contents.get(path, || Some(it)));
        tree
    }

    fn new(paths: BTreeSet<String>, root: &Path, options: LoadOptions, store: Store) -> Tree {
        let (contents, objects, chart_digests) = Default::default();
        Tree { store, paths, root: root.to_owned(), options, contents, objects, chart_digests }
    }

    /// What reports call a file.
    pub fn name_of<'t>(&'t self, path: &'t str) -> &'t str {
        match &self.store {
            Store::Assembled(names) => names.get(path).map_or(path, String::as_str),
            _ => path,
        }
    }

    /// The files at or below a path.
    pub fn below<'t>(&'t self, path: &str) -> impl Iterator<Item = &'t str> + use<'t> {
        let (start, path) = (path.to_owned(), path.to_owned());
        let alike = self.paths.range(path.clone()..).take_while(move |it| it.starts_with(&start));
        alike.map(String::as_str).filter(move |it| within(it, &path).is_some())
    }

    pub fn has(&self, path: &str) -> bool {
        self.below(path).next().is_some()
    }

    pub fn is_file(&self, path: &str) -> bool {
        self.paths.contains(path)
    }

    pub fn is_absent_submodule(&self, path: &str) -> bool {
        match &self.store {
            Store::Work(work) => work.absent_submodules.contains_key(path),
            Store::Commit(revision) => revision.is_absent_submodule(path),
            Store::Folder | Store::Assembled(_) => false,
        }
    }

    pub fn is_chart(&self, folder: &str) -> bool {
        self.is_file(&join(folder, CHART_FILE))
    }

    /// The outermost chart that a file is part of.
    pub fn chart_around<'p>(&self, file: &'p str) -> Option<&'p str> {
        let folders = file.match_indices('/').map(|(end, _)| &file[..end]);
        let is_part = |folder: &&str| {
            let part = within(file, folder).and_then(|it| it.split('/').next());
            matches!(part, Some("templates" | "charts" | "crds" | "files" | "ci" | "tests"))
                || folder_of(file) == *folder
        };
        [""].into_iter().chain(folders).filter(is_part).find(|folder| self.is_chart(folder))
    }

    /// Where `path` really leads from `folder`, if something is there and within the repository.
    pub fn find(&self, folder: &str, path: &str) -> Option<String> {
        let path = resolved(folder, path)?;
        let real = || match &self.store {
            Store::Commit(revision) => Some(revision.real(&path)),
            Store::Assembled(_) => None,
            Store::Work(_) | Store::Folder => {
                let [root, whole] =
                    [&self.root, &self.root.join(&path)].map(|it| it.canonicalize());
                Some(whole.ok()?.strip_prefix(root.ok()?).ok()?.to_str()?.replace('\\', "/"))
            }
        };
        let is_plain = self.has(&path) && (!self.is_file(&path) || self.content(&path).is_some());
        if is_plain { Some(path) } else { real().filter(|real| *real != path && self.has(real)) }
    }

    /// Reads many files at once, which git does much faster than one by one.
    pub fn preload<'p>(&self, paths: impl Iterator<Item = &'p str>) {
        let Store::Commit(revision) = &self.store else { return };
        let lacking = paths.filter(|path| !self.contents.has((*path).to_owned()));
        for (path, content) in revision.contents(lacking).unwrap_or_default() {
            self.contents.get(path, || Some(content));
        }
    }

    pub fn content(&self, path: &str) -> Option<Str> {
        let only = |files: Result<Files>| Some(files.ok()?.pop()?.1);
        self.contents.get(path.to_owned(), || match &self.store {
            _ if !self.is_file(path) => None,
            Store::Work(work) => only(work.contents([path].into_iter())),
            Store::Commit(revision) => only(revision.contents([path].into_iter())),
            Store::Folder => read_within(&self.root, &self.root.join(path), &self.options).ok(),
            Store::Assembled(_) => None,
        })
    }

    pub fn objects(&self, path: &str) -> Result<Arc<[Object]>, String> {
        self.objects.get(path.to_owned(), || {
            let name = self.name_of(path);
            let content = self.content(path).ok_or_else(|| format!("{name} cannot be read"))?;
            Ok(object::parse(name, &content)?.into())
        })
    }

    pub fn digest<'p>(&self, paths: impl IntoIterator<Item = &'p String>) -> String {
        let parts = |path: &String| [path.as_str().into(), self.content(path).unwrap_or_default()];
        digest(paths.into_iter().flat_map(parts))
    }

    pub fn metadata(&self, chart: &str) -> Result<Metadata> {
        let own = |name: &str| Some((name.to_owned(), self.content(&join(chart, name))?));
        let described = [CHART_FILE, "requirements.yaml"].into_iter().filter_map(own);
        Ok(files::metadata(&described.collect(), &Checkout::name(self, chart))?)
    }

    /// The folder of a chart, and those of its `file://` dependencies.
    pub fn chart_folders(&self, chart: &str) -> BTreeSet<String> {
        let (mut waiting, mut folders) = (vec![chart.to_owned()], BTreeSet::new());
        while let Some(folder) = waiting.pop() {
            if folders.insert(folder.clone()) {
                let declared = self.metadata(&folder).ok().and_then(|it| it.dependencies);
                let local = declared.iter().flatten().filter_map(|it| local_folder(it, &folder));
                waiting.extend(local.filter_map(|path| self.find("", &path)));
            }
        }
        folders
    }

    /// Changes with whatever a chart's folder or archive is made of.
    pub fn chart_digest(&self, chart: &str) -> String {
        self.chart_digests.get(chart.to_owned(), || {
            let of_folder = |folder: &String| {
                let mut files = self.chart_files(folder).unwrap_or_default();
                files.retain(|(name, _)| !self.is_ignored(&join(folder, name)));
                files.sort();
                digest(files.iter().flat_map(|(name, it)| [name.as_bytes(), it.as_bytes()]))
            };
            digest(self.chart_folders(chart).iter().map(of_folder))
        })
    }

    /// A chart's files, with those of its dependencies.
    pub fn built_chart(&self, chart: &str, access: Access) -> Result<Files> {
        Builder::new(self, &self.root, access).build(chart)
    }

    /// A copy of some files, for a program to work on. It has no links, so none leads out of it.
    pub fn copy<'p>(&self, paths: impl Iterator<Item = &'p str> + Clone) -> io::Result<TempDir> {
        let copy = TempDir::new()?;
        self.preload(paths.clone());
        for path in paths.filter(|path| resolved("", path).as_deref() == Some(path)) {
            if let Some(content) = self.content(path) {
                write(&copy.path().join(path), &content)?;
            }
        }
        Ok(copy)
    }
}

/// A script may be run.
pub(super) fn write(file: &Path, content: &[u8]) -> io::Result<()> {
    fs::create_dir_all(file.parent().unwrap_or(file))?;
    fs::write(file, content)?;
    #[cfg(unix)]
    if content.starts_with(b"#!") {
        fs::set_permissions(file, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    }
    Ok(())
}

impl Checkout for Tree {
    fn chart_files(&self, folder: &str) -> Result<Files> {
        let outside = || Error::about(folder, "is no folder of the repository");
        let folder = &self.find("", folder).ok_or_else(outside)?;
        if let Some(archive) = self.content(folder) {
            return Ok(files::unpack(&archive, folder)?);
        }
        match &self.store {
            Store::Work(work) => work.chart_files(folder, &self.options),
            Store::Commit(revision) => revision.chart_files(folder),
            Store::Folder => Ok(files::read(&self.root.join(folder), &self.options)?),
            Store::Assembled(_) => {
                let file = |path| Some((within(path, folder)?.to_owned(), self.content(path)?));
                Ok(files::without_ignored(self.below(folder).filter_map(file).collect(), folder)?)
            }
        }
    }

    fn is_tracked(&self, path: &str) -> bool {
        match &self.store {
            Store::Work(work) => work.tracked.contains(&self.find("", path).unwrap_or_default()),
            _ => true,
        }
    }

    fn is_ignored(&self, path: &str) -> bool {
        matches!(self.store, Store::Work(_)) && self.find("", path).is_none()
    }

    fn name(&self, folder: &str) -> String {
        object::or(folder, ".").to_owned()
    }
}
