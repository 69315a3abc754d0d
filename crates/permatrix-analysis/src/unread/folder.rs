//! The files that were read together, and which of them a release names.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use super::file::File;
use super::kinds::{file_name, folder_of, is_object};
use super::references::References;

pub(super) struct Folder<'f> {
    files: BTreeMap<&'f str, &'f File<'f>>,
    by_file_name: BTreeMap<&'f str, Vec<&'f File<'f>>>,
    pub references: References<'f>,
}

impl<'f> Folder<'f> {
    pub fn new(files: &'f [File<'f>]) -> Folder<'f> {
        let documents = files.iter().flat_map(|file| file.documents().map(|it| (file.path, it)));
        let mut by_file_name = BTreeMap::<_, Vec<_>>::new();
        for file in files {
            by_file_name.entry(file_name(file.path)).or_default().push(file);
        }
        let files = files.iter().map(|file| (file.path, file)).collect();
        Folder { files, by_file_name, references: References::new(documents) }
    }

    pub fn get(&self, path: &str) -> Option<&'f File<'f>> {
        self.files.get(path).copied()
    }

    /// The file at a place, or those below it.
    pub fn within(&self, place: &str) -> impl Iterator<Item = &'f File<'f>> {
        let folder = if place.is_empty() { String::new() } else { format!("{place}/") };
        let from = self.files.range::<str, _>((Bound::Included(folder.as_str()), Bound::Unbounded));
        let below = from.take_while(move |it| it.0.starts_with(&folder));
        self.files.get(place).into_iter().chain(below.map(|(_, file)| file)).copied()
    }

    /// The files that a file may name, and those that they may name in turn.
    pub fn reached_from(&self, start: &'f File<'f>) -> Vec<&'f File<'f>> {
        let (mut waiting, mut found) = (vec![start], BTreeMap::new());
        if is_terraform(start.path) {
            // The files of a module share their variables.
            let is_sibling = |it: &&&File<'_>| {
                is_terraform(it.path) && folder_of(it.path) == folder_of(start.path)
            };
            found.extend(self.files.values().filter(is_sibling).map(|it| (it.path, *it)));
        }
        while let Some(file) = waiting.pop() {
            let named = self.named_in(file.path, &file.content.text()).into_iter();
            waiting.extend(named.filter(|it| found.insert(it.path, *it).is_none()));
        }
        found.into_values().collect()
    }

    /// The files that `words`, which stand in the file at `path`, may name.
    pub fn named_in(&self, path: &str, words: &str) -> Vec<&'f File<'f>> {
        let words = words.split(|it: char| it.is_whitespace() || "\"',=[]\\".contains(it));
        let words =
            BTreeSet::from_iter(words.map(|it| it.trim_start_matches("./").trim_end_matches('/')));
        let mut found = Vec::<&File<'f>>::new();
        for word in words.iter().filter(|word| file_name(word).contains('.')) {
            if let Some((_, ending)) =
                word.rsplit_once(['}', '*']).or(word.rsplit_once("%s")).or(word.rsplit_once("%v"))
            {
                // The start of the name is computed, so any file of values may be meant.
                let fits = |file: &&&File<'_>| {
                    ending.contains('.')
                        && file.path.ends_with(ending)
                        && !file.documents().any(is_object)
                };
                found.extend(self.files.values().filter(fits));
                continue;
            }
            let namesakes = self.by_file_name.get(file_name(word)).into_iter().flatten().copied();
            let from_here = resolved(path, word);
            let is_meant = |file: &&File<'_>| {
                let folder = file.path.strip_suffix(word).map(|it| it.trim_end_matches('/'));
                from_here.as_deref() == Some(file.path)
                    || word.ends_with(&format!("/{}", file.path))
                    || folder.is_some_and(|it| it.is_empty() || words.contains(it))
            };
            match namesakes.clone().any(|file| is_meant(&file)) {
                true => found.extend(namesakes.filter(is_meant)),
                false => found.extend(namesakes),
            }
        }
        found.retain(|file| file.path != path);
        found
    }
}

fn is_terraform(path: &str) -> bool {
    path.ends_with(".tf") || path.ends_with(".tfvars")
}

/// Where `relative` leads from the file at `path`, unless it leaves the folder that was read.
pub(super) fn resolved(path: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::from_iter(path.split('/'));
    parts.pop();
    for part in relative.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}
