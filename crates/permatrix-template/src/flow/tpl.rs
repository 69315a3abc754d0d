//! `tpl`, whose text may come from a value, a file or the template itself.

use permatrix_value::Str;
use rustc_hash::FxHashSet;

use super::FlowWalker;
use super::paths::{Key, PathId};
use super::term::{Term, TermId};
use crate::probe::TypeHint;
use crate::syntax::ParsedFile;
use crate::tpl_texts::TplTexts;

impl FlowWalker<'_> {
    /// Text without an action comes out as it is, so the result stands for the text.
    pub(super) fn tpl(&mut self, text: TermId, context: TermId) -> TermId {
        self.use_whole(text, Some(TypeHint::Text));
        self.file.has_tpl = true;
        if !self.tpl_contexts.contains(&context) {
            self.tpl_contexts.push(context);
        }
        let mut result = self.plain(text);
        for written in
            self.literals_in(text).iter().filter(|it| it.contains_any(&["{{", "}}", ".Values"]))
        {
            match ParsedFile::parse(written, self.helm) {
                Ok(file)
                    if written.contains_any(&["{{"]) && !written.contains_any(&["%s", "%v"]) =>
                {
                    self.under(TermId::UNKNOWN, |walker| walker.enter(&file.body, None, context));
                    result = TermId::UNKNOWN;
                }
                _ => self.use_spelled(written, context),
            }
        }
        result
    }

    /// The texts that templates put into a term.
    fn literals_in(&mut self, term: TermId) -> Vec<Str> {
        let (mut waiting, mut seen, mut found) = (vec![term], FxHashSet::default(), Vec::new());
        while let Some(term) = waiting.pop() {
            self.steps += 1;
            match &self.flow.terms[term] {
                _ if !seen.insert(term) => {}
                Term::Either(_, then, otherwise) => waiting.extend([then, otherwise]),
                Term::Call(_, args) => waiting.extend(args),
                Term::Text(parts) | Term::List(parts) => {
                    waiting.extend(parts.iter().map(|it| it.1))
                }
                _ => found.extend(self.flow.terms.as_text(term).cloned()),
            }
        }
        found
    }

    /// For a part of a template, which does not parse: all is used beneath each path that it spells.
    fn use_spelled(&mut self, part: &Str, context: TermId) {
        self.use_all_but_root(context);
        let text = part.text();
        for rest in text.split(".Values").skip(1) {
            let chain = rest
                .split(|it: char| !it.is_alphanumeric() && !"._".contains(it))
                .next()
                .unwrap_or_default();
            // Where the text ends or has a gap, its last key may go on.
            let is_complete = rest[chain.len()..].starts_with([' ', ')', '}', '|']);
            let keys = Vec::from_iter(chain.split('.').skip(1));
            let keys = &keys[..keys.len().saturating_sub(usize::from(!is_complete))];
            let child =
                |at, key: &&str| self.flow.paths.child(at, Key::Name((*key).into()), self.site);
            let path = keys.iter().fold(PathId::ROOT, child);
            let input = self.flow.terms.add(Term::Input(path));
            self.use_whole(input, None);
        }
    }

    /// Any text may meet any context. Nothing is kept of these walks but the uses of paths.
    pub(super) fn walk_tpl_texts(&mut self, texts: &TplTexts) {
        let (mut contexts, mut seen) =
            (std::mem::take(&mut self.tpl_contexts), FxHashSet::default());
        contexts.retain(|context| {
            if *context != self.root {
                self.use_all_but_root(*context);
            }
            seen.insert(self.roots_in(*context))
        });
        for template in texts.templates(|_| true) {
            for context in &contexts {
                self.site = Default::default();
                self.enter(template, None, *context);
            }
        }
    }
}
