//! Where reading starts: the kustomizations, files and charts that lead to releases, and that nothing else applies.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::argo::sources_of;
use super::context::Site;
use super::expand::expand;
use super::found::{Found, Unread};
use super::kustomize::{self, FILE_NAMES, Inputs};
use super::object::{Object, Placement, is_declaration, text};
use super::paths::{file_name, folder_of, is_yaml, nearness};
use super::printed::{add_release, may_print_releases};
use super::release::{DeclaredChart, DeclaredRelease, Tool};
use super::signs::may_declare;
use super::tree::Tree;
use crate::revision::join;
use crate::work_tree::CHART_FILE;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Kustomization,
    File,
    Chart,
}

struct Entry {
    file: String,
    kind: Kind,
    /// The files that it is made of.
    own: BTreeSet<String>,
    /// Those that its Kustomizations and Applications apply, as far as their text tells.
    covered: BTreeSet<String>,
    cluster: String,
}

/// The Kustomizations, Applications and HelmReleases of a file that is no part of a chart.
fn declarations(tree: &Tree, file: &str) -> Vec<Object> {
    let may_have = (is_yaml(file) || file.ends_with(".json"))
        && tree.content(file).is_some_and(|it| may_declare(&it));
    let objects = may_have.then(|| tree.objects(file).ok()).flatten().unwrap_or_default();
    objects.iter().filter(|it| is_declaration(it)).cloned().collect()
}

/// The folders that a declaration's text names.
fn applied_folders(site: &Site, object: &Object) -> Vec<String> {
    let paths = match object.kind() {
        "Kustomization" if object.text("/spec/sourceRef/kind") == "GitRepository" => {
            vec![object.text("/spec/path")]
        }
        _ => sources_of(object.spec()).iter().filter_map(|it| it["path"].as_str()).collect(),
    };
    paths.into_iter().filter_map(|path| site.sources.find(&site.tree, path)).collect()
}

fn applied_files(site: &Site, object: &Object, folder: &str) -> BTreeSet<String> {
    let tree = &site.tree;
    let goes_down = object.kind() == "Kustomization"
        || sources_of(object.spec()).iter().any(|it| it["directory"]["recurse"] == true);
    let is_vague = folder.is_empty() && text(object.spec(), "/sourceRef/name") != "flux-system";
    match kustomize::file_in(tree, folder) {
        // Any repository has a root, so the path says nothing of which one is meant.
        _ if is_vague => BTreeSet::new(),
        None if !goes_down => {
            tree.below(folder).filter(|it| folder_of(it) == folder).map(str::to_owned).collect()
        }
        _ => Inputs::of(tree, folder).files,
    }
}

/// The folders below `clusters`, and those that tell apart the loose copies of one object.
fn cluster_folders<'o>(tree: &Tree, loose: impl Iterator<Item = &'o Object>) -> BTreeSet<String> {
    let start = |file: &str, names: usize| Vec::from_iter(file.split('/').take(names)).join("/");
    let named = tree.below("").filter_map(|file| {
        let at = folder_of(folder_of(file)).split('/').position(|it| it == "clusters")?;
        Some(start(file, at + 2))
    });
    let (mut folders, mut first) = (BTreeSet::from_iter(named), BTreeMap::new());
    folders.retain(|it| !matches!(file_name(it), "base" | "common" | "shared"));
    for object in loose
        .filter(|it| it.group() != "argoproj.io" || it.text("/spec/destination/name").is_empty())
    {
        let key = (object.kind(), object.full_name(), object.text("/spec/destination/server"));
        let other: &str = first.entry(key).or_insert(&*object.file);
        if other != object.file {
            let shared = nearness(other, &object.file);
            folders.extend([other, &object.file].map(|file| start(file, shared + 1)));
        }
    }
    folders
}

/// Completes the site, and reads from all its entries. `files` are those that are not excluded.
pub(super) fn read(site: &mut Site, files: &[&str]) -> Found {
    let tree = site.tree.clone();
    let outside_charts = Vec::from_iter(
        files
            .iter()
            .copied()
            .filter(|it| tree.chart_around(it).is_none() || !it.contains("templates/")),
    );
    let declared = outside_charts.par_iter().map(|file| (*file, declarations(&tree, file)));
    let declared: BTreeMap<&str, Vec<Object>> = declared.filter(|it| !it.1.is_empty()).collect();

    let kustomizations = outside_charts
        .par_iter()
        .filter(|it| FILE_NAMES.contains(&file_name(it)) && !declared.contains_key(**it));
    let mut tops: Vec<(&str, BTreeSet<String>)> =
        kustomizations.map(|file| (*file, Inputs::of(&tree, folder_of(file)).files)).collect();
    let inner: BTreeSet<String> = tops
        .iter()
        .flat_map(|(file, own)| own.iter().filter(move |it| it != file))
        .cloned()
        .collect();
    let is_component = |file: &str| {
        tree.objects(file).is_ok_and(|all| all.iter().any(|it| it.kind() == "Component"))
    };
    tops.retain(|(file, own)| {
        !inner.contains(*file)
            && !is_component(file)
            && own.iter().any(|it| declared.contains_key(&**it))
    });
    site.included = tops.iter().flat_map(|it| &it.1).cloned().collect();

    let loose = Vec::from_iter(
        declared
            .keys()
            .copied()
            .filter(|it| !site.included.contains(*it) && tree.chart_around(it).is_none()),
    );
    site.cluster_folders = cluster_folders(&tree, loose.iter().flat_map(|it| &declared[it]));
    let may_be_named = |file: &&&str| {
        let has =
            |text: &str| ["fluxcd.io/", "ConfigMap", "Secret"].iter().any(|it| text.contains(it));
        is_yaml(file) && tree.content(file).is_some_and(|it| has(&it.text()))
    };
    let written: Vec<_> = outside_charts
        .par_iter()
        .filter(may_be_named)
        .filter_map(|it| tree.objects(it).ok())
        .collect();
    written.iter().flat_map(|all| all.iter()).for_each(|it| site.written.add(it));

    let site = &*site;
    let charts = files
        .iter()
        .filter(|it| file_name(it) == CHART_FILE && tree.chart_around(it) == Some(folder_of(it)));
    let charts = charts.filter(|it| {
        may_print_releases(&tree, folder_of(it))
            && tree.metadata(folder_of(it)).is_ok_and(|it| it.kind != "library")
    });
    let alone = |file: &str, kind| (file.to_owned(), kind, BTreeSet::from([file.to_owned()]));
    let all = tops.into_iter().map(|(file, own)| (file.to_owned(), Kind::Kustomization, own));
    let all = all
        .chain(loose.iter().map(|it| alone(it, Kind::File)))
        .chain(charts.map(|it| alone(it, Kind::Chart)));
    let entries = Vec::from_iter(all)
        .into_par_iter()
        .map(|(file, kind, own)| Entry::new(site, file, kind, own, &declared));
    read_roots(site, entries.collect(), &declared)
}

impl Entry {
    fn new(
        site: &Site,
        file: String,
        kind: Kind,
        own: BTreeSet<String>,
        declared: &BTreeMap<&str, Vec<Object>>,
    ) -> Entry {
        let (mut covered, mut bootstrapped) = (BTreeSet::new(), None);
        for object in own.iter().filter_map(|it| declared.get(&**it)).flatten() {
            for folder in applied_folders(site, object) {
                let files = applied_files(site, object, &folder);
                bootstrapped = bootstrapped
                    .or((files.contains(&file) && object.kind() == "Kustomization")
                        .then_some(folder));
                covered.extend(files);
            }
        }
        let cluster = match (bootstrapped, site.cluster_of(&file)) {
            (Some(folder), _) => folder,
            (None, "") if kind == Kind::Kustomization => folder_of(&file).to_owned(),
            (None, cluster) => cluster.to_owned(),
        };
        Entry { file, kind, own, covered, cluster }
    }

    fn seeds(&self, site: &Site) -> Found {
        let (tree, folder, mut found) = (&site.tree, folder_of(&self.file), Found::default());
        let is_wanted = site.is_in_scope(&self.file);
        let placement = Placement {
            cluster: self.cluster.clone(),
            entry: self.file.clone(),
            is_wanted,
            ..Placement::default()
        };
        self.own.iter().for_each(|file| found.note_use(file, &placement));
        let objects = match self.kind {
            Kind::Kustomization => site.build(
                (tree, folder),
                kustomize::of_folder(tree, folder),
                placement.clone(),
                &mut found,
            ),
            Kind::File => {
                tree.objects(&self.file).map(|all| site.placed(all.to_vec(), placement.clone()))
            }
            Kind::Chart => of_chart(site, folder, placement.clone())
                .map(|it| add_release(it, site, &mut found))
                .map(|()| Vec::new()),
        };
        match objects {
            Ok(objects) => found.objects.extend(objects),
            Err(cause) => {
                let what =
                    if self.kind == Kind::Kustomization { "the kustomization" } else { "the file" };
                let unread = Unread::new((&self.file, 1), what, &cause, &found.inputs, &placement);
                found.unread.push(Unread { is_failed_build: true, ..unread });
            }
        }
        found
    }
}

/// A chart that nothing installs, under its own name and with its own values.
pub(super) fn of_chart(
    site: &Site,
    folder: &str,
    placement: Placement,
) -> Result<DeclaredRelease, String> {
    let chart = DeclaredChart::local(&site.tree, "", folder)?;
    let (json, file, placement) = (Default::default(), join(folder, CHART_FILE), placement.into());
    let settings = site.settings(&chart.name.name.to_lowercase(), "");
    DeclaredRelease::new(
        Tool::Helm,
        &Object { json, file, line: 1, written: None, placement },
        settings,
        chart,
    )
    .with_values(Vec::new())
}

fn read_roots(
    site: &Site,
    mut waiting: Vec<Entry>,
    declared: &BTreeMap<&str, Vec<Object>>,
) -> Found {
    let mut all = Found::default();
    while !waiting.is_empty() {
        let covered: BTreeSet<&String> = waiting
            .iter()
            .flat_map(|entry| entry.covered.iter().filter(|it| **it != entry.file))
            .collect();
        let mut roots = Vec::from_iter(waiting.iter().filter(|it| !covered.contains(&it.file)));
        // They apply each other.
        roots.extend(waiting.iter().max_by_key(|it| it.covered.len()).filter(|_| roots.is_empty()));
        let mut found = read_clusters(site, &roots);
        // Where the text did not tell, one root may turn out to apply another.
        let applies = |entry: &str, file: &str| {
            entry != file && found.used.contains(&(file.to_owned(), entry.to_owned()))
        };
        let applied = found.used.iter().filter(|(file, entry)| {
            applies(entry, file) && (entry < file || !applies(file, entry))
        });
        let applied: BTreeSet<String> = applied.map(|it| it.0.clone()).collect();
        if roots.iter().any(|it| applied.contains(&it.file))
            && !roots.iter().all(|it| applied.contains(&it.file))
        {
            roots.retain(|it| !applied.contains(&it.file));
            found = read_clusters(site, &roots);
        }
        abandon_what_follows(site, &mut found, declared);
        let used: BTreeSet<&String> = found.used.iter().map(|it| &it.0).collect();
        waiting.retain(|entry| !used.contains(&entry.file));
        all.absorb(found);
    }
    all
}

fn read_clusters(site: &Site, roots: &[&Entry]) -> Found {
    let mut clusters = BTreeMap::<&str, Found>::new();
    let seeds: Vec<Found> = roots.par_iter().map(|it| it.seeds(site)).collect();
    roots
        .iter()
        .zip(seeds)
        .for_each(|(root, found)| clusters.entry(&root.cluster).or_default().absorb(found));
    let expanded = |mut found: Found| {
        let seeds = std::mem::take(&mut found.objects);
        found.absorb(expand(site, &seeds));
        found
    };
    let mut all = Found::default();
    Vec::from_par_iter(clusters.into_par_iter().map(|it| expanded(it.1)))
        .into_iter()
        .for_each(|it| all.absorb(it));
    all
}

/// What a failed build would have applied is not read by itself, without its patches and its namespace.
/// A change to it is a change to what is unread.
fn abandon_what_follows(site: &Site, found: &mut Found, declared: &BTreeMap<&str, Vec<Object>>) {
    let (mut waiting, mut beyond) =
        (Vec::from_iter(found.abandoned.iter().cloned()), BTreeSet::new());
    while let Some(file) = waiting.pop() {
        for object in declared.get(&*file).into_iter().flatten() {
            let files = applied_folders(site, object).into_iter().flat_map(|it| {
                let chart =
                    site.tree.below(&it).filter(|_| site.tree.is_chart(&it)).map(str::to_owned);
                Vec::from_iter(chart.chain(applied_files(site, object, &it)))
            });
            waiting.extend(files.filter(|it| beyond.insert(it.clone())));
        }
    }
    let used: BTreeSet<String> = found.used.iter().map(|it| it.0.clone()).collect();
    found.used.extend(beyond.difference(&used).map(|file| (file.clone(), String::new())));
    let digest = site.tree.digest(&beyond);
    found
        .unread
        .iter_mut()
        .filter(|it| it.is_failed_build && !beyond.is_empty())
        .for_each(|it| it.digest += &digest);
}
