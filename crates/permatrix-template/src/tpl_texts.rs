//! The texts outside the templates that `tpl` may run.

use std::cell::OnceCell;

use memchr::memmem;
use permatrix_value::{Helm, Str};

use crate::syntax::ParsedFile;
use crate::syntax::ast::Template;

/// Only texts with an action are kept, and each is parsed when it is first needed.
pub struct TplTexts {
    helm: Helm,
    texts: Vec<(TextLocation, Str, OnceCell<Option<ParsedFile>>)>,
}

pub(crate) enum TextLocation {
    File(Str),
    /// With the keys that lead to it.
    Value(Vec<Str>),
}

impl TplTexts {
    pub fn new(helm: Helm) -> TplTexts {
        TplTexts { helm, texts: Vec::new() }
    }

    pub fn add_file(&mut self, path: &str, text: &Str) {
        self.add(|| TextLocation::File(path.into()), text);
    }

    pub fn add_value(&mut self, keys: &[Str], text: &Str) {
        self.add(|| TextLocation::Value(keys.to_vec()), text);
    }

    fn add(&mut self, home: impl FnOnce() -> TextLocation, text: &Str) {
        if memmem::find(text, b"{{").is_some() {
            self.texts.push((home(), text.clone(), OnceCell::new()));
        }
    }

    pub(crate) fn is_mutating_template(&self, text: &Str) -> bool {
        memmem::find(text, b"{{").is_some()
            && ParsedFile::parse(text, self.helm).is_ok_and(|file| file.body.changes_a_map())
    }

    /// The bodies and defines of the texts that are wanted.
    pub(crate) fn templates(&self, is_wanted: impl Fn(&TextLocation) -> bool) -> Vec<&Template> {
        let wanted = self.texts.iter().filter(|(home, ..)| is_wanted(home));
        let parsed = wanted.filter_map(|(_, text, parsed)| {
            parsed.get_or_init(|| ParsedFile::parse(text, self.helm).ok()).as_ref()
        });
        let all = parsed.flat_map(|file| file.defines.iter().map(|(_, it)| it).chain([&file.body]));
        all.map(|template| &**template).collect()
    }
}
