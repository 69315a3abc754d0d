//! The texts outside the templates that `tpl` may run.

use std::cell::OnceCell;

use memchr::memmem;
use permatrix_value::{Helm, Str};

use crate::ParsedFile;
use crate::syntax::ast::Template;

/// Only texts with an action are kept, and each is parsed when it is first needed.
pub struct TplTexts {
    helm: Helm,
    /// A value has no path.
    texts: Vec<(Option<Str>, Str, OnceCell<Option<ParsedFile>>)>,
}

impl TplTexts {
    pub fn new(helm: Helm) -> TplTexts {
        TplTexts { helm, texts: Vec::new() }
    }

    pub fn add_file(&mut self, path: &str, text: &Str) {
        self.add(Some(path.into()), text);
    }

    pub fn add_value(&mut self, text: &Str) {
        self.add(None, text);
    }

    fn add(&mut self, path: Option<Str>, text: &Str) {
        if memmem::find(text, b"{{").is_some() {
            self.texts.push((path, text.clone(), OnceCell::new()));
        }
    }

    /// The bodies and defines of the texts whose path, or lack of one, is wanted.
    pub(crate) fn templates(&self, is_wanted: impl Fn(Option<&Str>) -> bool) -> Vec<&Template> {
        let wanted = self.texts.iter().filter(|(path, ..)| is_wanted(path.as_ref()));
        let parsed = wanted.filter_map(|(_, text, parsed)| {
            parsed.get_or_init(|| ParsedFile::parse(text, self.helm).ok()).as_ref()
        });
        let all = parsed.flat_map(|file| file.defines.iter().map(|(_, it)| it).chain([&file.body]));
        all.map(|template| &**template).collect()
    }
}
