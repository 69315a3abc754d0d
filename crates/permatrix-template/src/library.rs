//! The one namespace in which all of a chart's templates live.

use permatrix_value::{Cond, FileId, Str};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::syntax::{Definition, ParsedFile};

/// The definitions of one name, under disjoint conditions.
pub(crate) type Definitions = SmallVec<[(Cond, Definition); 1]>;

#[derive(Debug, Default)]
pub struct Library {
    templates: FxHashMap<Str, Definitions>,
}

impl Library {
    /// Adds a file and its defines. Where `when` holds they replace earlier templates of the same name.
    pub fn add(&mut self, name: Str, file: FileId, parsed: &ParsedFile, when: Cond) {
        self.insert(name, Definition { template: parsed.body.clone(), file: Some(file) }, when);
        self.add_defines(Some(file), parsed, when);
    }

    pub(crate) fn add_defines(&mut self, file: Option<FileId>, parsed: &ParsedFile, when: Cond) {
        for (name, template) in &parsed.defines {
            self.insert(name.clone(), Definition { template: template.clone(), file }, when);
        }
    }

    fn insert(&mut self, name: Str, definition: Definition, mut when: Cond) {
        let known = self.templates.entry(name).or_default();
        if !known.is_empty() && definition.template.is_blank() {
            when -= Cond::any(known.iter().map(|(when, _)| *when));
        }
        known.iter_mut().for_each(|(earlier, _)| *earlier -= when);
        known.push((when, definition));
        known.retain(|(when, _)| !when.is_false());
    }

    pub(crate) fn names(&self) -> Vec<Str> {
        let mut names: Vec<Str> = self.templates.keys().cloned().collect();
        names.sort();
        names
    }

    pub(crate) fn get(&self, name: &[u8]) -> Option<&Definitions> {
        self.templates.get(name)
    }

    /// The source text of a template and of every one that it names, directly or through others.
    pub fn reachable_sources(&self, name: &Str) -> Vec<Str> {
        let (mut pending, mut seen, mut sources) = (vec![name], FxHashSet::default(), Vec::new());
        while let Some(name) = pending.pop() {
            for (_, definition) in
                self.get(name).filter(|_| seen.insert(name)).into_iter().flatten()
            {
                sources.push(definition.template.source.clone());
                pending.extend(&definition.template.calls);
            }
        }
        sources
    }
}
