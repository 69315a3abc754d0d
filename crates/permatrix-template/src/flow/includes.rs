//! `include` and `template`.

use permatrix_value::{FileId, Str};

use super::FlowWalker;
use super::term::{Term, TermId};
use crate::syntax::IncludeName;
use crate::syntax::ast::{Operand, Template};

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
        // A name without a fixed part could be that of any manifest, and those are walked anyway.
        let written = IncludeName::of(written);
        for candidate in self.library.names(&written) {
            let is_walked = self.running.contains(&(candidate.clone(), argument));
            if !is_walked && (argument != self.root || !is_executed(candidate)) {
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
            match outer.iter().any(|it| self.roots_in(*it) == self.roots_in(argument)) {
                true => self.use_all_but_root(argument),
                false => self.use_whole(argument, None),
            }
            return TermId::UNKNOWN;
        }
        let Some((_, definition)) = self.library.get(name).and_then(|it| it.last()) else {
            // Text for `tpl` may define it, and is walked with the root object only.
            if argument != self.root {
                self.use_whole(argument, None);
            }
            return TermId::UNKNOWN;
        };
        self.running.push((name.clone(), argument));
        let text = self.enter(&definition.template, definition.file, argument);
        self.running.pop();
        text
    }

    pub(super) fn enter(
        &mut self,
        template: &Template,
        file: Option<FileId>,
        argument: TermId,
    ) -> TermId {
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
}

/// Whether a template is a file that Helm runs by itself.
fn is_executed(name: &Str) -> bool {
    let file = name.rsplit(|it| *it == b'/').next().unwrap_or_default();
    name.contains_any(&["/templates/"]) && !file.starts_with(b"_")
}
