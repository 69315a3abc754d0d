//! The one namespace in which all of a chart's templates live.

use permatrix_value::{Cond, FileId, Str};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::syntax::ast::Template;
use crate::syntax::{IncludeName, ParsedFile, TemplateDefinition};

/// The definitions of one name, under disjoint conditions.
pub(crate) type Definitions = SmallVec<[(Cond, TemplateDefinition); 1]>;

#[derive(Debug, Default)]
pub struct Library {
    templates: FxHashMap<Str, Definitions>,
}

impl Library {
    /// Adds a file and its defines. Where `when` holds they replace earlier templates of the same name.
    pub fn add(&mut self, name: Str, file: FileId, parsed: &ParsedFile, when: Cond) {
        self.insert(
            name,
            TemplateDefinition { template: parsed.body.clone(), file: Some(file) },
            when,
        );
        self.add_defines(Some(file), parsed, when);
    }

    pub(crate) fn add_defines(&mut self, file: Option<FileId>, parsed: &ParsedFile, when: Cond) {
        for (name, template) in &parsed.defines {
            self.insert(
                name.clone(),
                TemplateDefinition { template: template.clone(), file },
                when,
            );
        }
    }

    fn insert(&mut self, name: Str, definition: TemplateDefinition, mut when: Cond) {
        let known = self.templates.entry(name).or_default();
        if !known.is_empty() && definition.template.is_blank() {
            when -= Cond::any(known.iter().map(|(when, _)| *when));
        }
        known.iter_mut().for_each(|(earlier, _)| *earlier -= when);
        known.push((when, definition));
        known.retain(|(when, _)| !when.is_false());
    }

    pub(crate) fn all_names(&self) -> Vec<Str> {
        let mut names: Vec<Str> = self.templates.keys().cloned().collect();
        names.sort();
        names
    }

    /// The templates of some files, by their names.
    pub(crate) fn in_files(
        &self,
        is_wanted: impl Fn(Option<FileId>) -> bool,
    ) -> impl Iterator<Item = (Option<FileId>, &Template)> {
        let all =
            self.templates.iter().flat_map(|(name, all)| all.iter().map(move |it| (name, &it.1)));
        let mut wanted: Vec<_> = all.filter(|it| is_wanted(it.1.file)).collect();
        wanted.sort_by_key(|it| it.0);
        wanted.into_iter().map(|(_, definition)| (definition.file, &*definition.template))
    }

    pub(crate) fn get(&self, name: &[u8]) -> Option<&Definitions> {
        self.templates.get(name)
    }

    /// The names that an `include` may mean.
    pub(crate) fn names(&self, name: &IncludeName) -> Vec<&Str> {
        let known = |name: &Str| self.templates.get_key_value(name).map(|(name, _)| name);
        match name {
            IncludeName::Either(one, other) => known(one).into_iter().chain(known(other)).collect(),
            IncludeName::Exact(name) => Vec::from_iter(known(name)),
            IncludeName::Computed { start, end } => {
                let fits = |name: &&Str| name.starts_with(start) && name.ends_with(end);
                let mut names: Vec<_> = self.templates.keys().filter(fits).collect();
                names.sort_unstable();
                names
            }
        }
    }

    /// The templates that an `include` may run.
    pub(crate) fn fitting(&self, name: &IncludeName) -> Vec<&Template> {
        let definitions = self.names(name).into_iter().filter_map(|name| self.get(name)).flatten();
        definitions.map(|(_, definition)| &*definition.template).collect()
    }
}
