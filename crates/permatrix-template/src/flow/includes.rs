//! `include`, `template` and `tpl`.

use permatrix_value::{FileId, Str};

use super::FlowWalker;
use super::term::{Term, TermId};
use crate::probe::TypeHint;
use crate::syntax::IncludeName;
use crate::syntax::ParsedFile;
use crate::syntax::ast::{Operand, Template};
use crate::tpl_texts::TplTexts;

/// A longer output is a block of YAML, of which tests only ask whether it is empty.
const MAX_PARTS: usize = 64;
/// How often a helper is entered within itself.
const MAX_RECURSION: usize = 2;

impl FlowWalker<'_> {
    pub(super) fn include(&mut self, written: Option<&Operand>, args: &[TermId]) -> TermId {
        let &[name, argument] = args else { return TermId::UNKNOWN };
        self.use_whole(name, None);
        if let Some(name) = self.flow.terms.as_text(name).cloned() {
            return self.include_named(&name, argument);
        }
        // A name without a fixed part could be that of any file, and those are walked anyway.
        let written = IncludeName::of(written);
        for candidate in self.library.names(&written) {
            let is_walked = self.running.iter().any(|it| it.0 == *candidate);
            if !is_walked && (argument != self.root || !candidate.contains(&b'/')) {
                self.under(TermId::UNKNOWN, |walker| walker.include_named(candidate, argument));
            }
        }
        TermId::UNKNOWN
    }

    pub(super) fn include_named(&mut self, name: &Str, argument: TermId) -> TermId {
        let outer = Vec::from_iter(self.running.iter().filter(|it| it.0 == *name).map(|it| it.1));
        if outer.contains(&argument) {
            return TermId::UNKNOWN;
        }
        if outer.len() >= MAX_RECURSION {
            self.use_all_but_root(argument);
            return TermId::UNKNOWN;
        }
        let Some((_, definition)) = self.library.get(name).and_then(|it| it.last()) else {
            return TermId::UNKNOWN;
        };
        self.running.push((name.clone(), argument));
        let text = self.enter(&definition.template, definition.file, argument);
        self.running.pop();
        text
    }

    fn enter(&mut self, template: &Template, file: Option<FileId>, argument: TermId) -> TermId {
        let frame = vec![(argument, self.loops); template.slots.max(1)];
        let variables = std::mem::replace(&mut self.variables, frame);
        let (output, site) = (std::mem::take(&mut self.output), self.site);
        let local_guard = std::mem::replace(&mut self.local_guard, TermId::TRUE);
        self.site.file = file.unwrap_or(site.file);
        self.walk(&template.nodes, argument);
        (self.variables, self.site, self.local_guard) = (variables, site, local_guard);
        let mut parts = std::mem::replace(&mut self.output, output);
        parts.retain(|(test, _)| *test != TermId::FALSE);
        match parts[..] {
            [(TermId::TRUE, only)] if self.flow.terms.as_text(only).is_some() => only,
            _ if parts.len() > MAX_PARTS => {
                parts.truncate(MAX_PARTS);
                parts.push((TermId::TRUE, TermId::UNKNOWN));
                self.flow.terms.add(Term::Text(parts.into()))
            }
            _ => self.flow.terms.add(Term::Text(parts.into())),
        }
    }

    /// Text without an action comes out as it is, so the result stands for the text.
    pub(super) fn tpl(&mut self, text: TermId, context: TermId) -> TermId {
        self.use_whole(text, Some(TypeHint::Text));
        self.file.has_tpl = true;
        if !self.tpl_contexts.contains(&context) {
            self.tpl_contexts.push(context);
        }
        let written = self.flow.terms.as_text(text).map(|it| ParsedFile::parse(it, self.helm));
        match written {
            Some(Ok(file)) => self.enter(&file.body, None, context),
            _ => self.plain(text),
        }
    }

    /// Any text may meet any context. Nothing is kept of these walks but the uses of paths.
    pub(super) fn walk_tpl_texts(&mut self, texts: &TplTexts) {
        let mut contexts = std::mem::take(&mut self.tpl_contexts);
        let mut seen = Vec::new();
        contexts.retain(|context| {
            let values = self.field(*context, &"Values".into());
            let is_new = !seen.contains(&values);
            seen.push(values);
            if *context != self.root {
                self.use_all_but_root(*context);
            }
            is_new
        });
        for template in texts.templates(|_| true) {
            for context in &contexts {
                self.site = Default::default();
                self.enter(template, None, *context);
            }
        }
    }
}
