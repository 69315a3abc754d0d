//! Handing each variant of a small part of a document to the real parser.

use std::ops::Range;

use permatrix_value::{Cond, Origin, Site};

use super::line::{End, Line};
use super::reader::{Alternatives, Reader, Request};
use super::tokens::{Token, TokenRole};
use crate::error::{Error, Problem};
use crate::node::{Kind, Node};
use crate::plain::{Places, parse_placed};

/// A line under a condition, with spaces in place of its first `blanked` bytes.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub when: Cond,
    pub index: usize,
    pub blanked: usize,
}

impl Part {
    pub(super) fn all(lines: &[Line]) -> Vec<Part> {
        let whole = |(index, line): (usize, &Line)| Part { when: line.when, index, blanked: 0 };
        lines.iter().enumerate().map(whole).collect()
    }
}

/// Complete lines that are present together.
#[derive(Clone, Default)]
pub(super) struct Fragment<'a>(pub Vec<(&'a Line, usize)>);

impl Places for Fragment<'_> {
    fn at(&self, line: usize, columns: Range<usize>) -> (Site, Origin) {
        let found = self.0.get(line).or(self.0.last());
        found.map(|(line, _)| line.place(columns)).unwrap_or_default()
    }

    fn origins(&self, Range { start, end }: Range<(usize, usize)>) -> Vec<Origin> {
        let mut origins = Vec::new();
        for (index, (line, _)) in self.0.iter().enumerate().take(end.0 + 1).skip(start.0) {
            let from = if index == start.0 { start.1 } else { line.indent() };
            let to = if index == end.0 { end.1 } else { line.text.len() };
            let marks = if from < to { line.marks_in(from..to) } else { &[] };
            origins.extend(marks.iter().map(|mark| mark.origin).filter(|origin| origin.is_some()));
        }
        origins
    }
}

impl Fragment<'_> {
    /// The parser stops at the end of a document, but nothing may follow a member of one.
    pub(super) fn parse(&self, is_member: bool) -> Result<Node, (Site, Error)> {
        let mut text = Vec::with_capacity(self.0.iter().map(|(line, _)| line.text.len() + 1).sum());
        for (line, blanked) in &self.0 {
            if matches!(line.end, End::Unbroken) {
                text.pop();
            } else {
                text.resize(text.len() + blanked, b' ');
                text.extend_from_slice(&line.text[*blanked..]);
                text.push(b'\n');
            }
        }
        let first = |documents: Vec<Node>| {
            documents.into_iter().next().unwrap_or_else(|| Node::null(self.at(0, 0..0).0))
        };
        parse_placed(&text, self, if is_member { 2 } else { 1 }).map(first).map_err(|error| {
            let line = self.0.get((error.line as usize).saturating_sub(1)).or(self.0.last());
            (line.map(|(line, _)| line.site()).unwrap_or_default(), error)
        })
    }
}

/// The ways in which the parts can be present within `scope`, unless there are more than `budget`.
pub(super) fn variants<'a>(
    lines: &'a [Line],
    parts: &[Part],
    scope: Cond,
    budget: usize,
) -> Option<Vec<(Cond, Fragment<'a>)>> {
    let mut variants = vec![(scope, Fragment::default())];
    for run in parts.chunk_by(|one, next| one.when == next.when) {
        for index in 0..variants.len() {
            let (when, present) = (variants[index].0, variants[index].0 & run[0].when);
            if present.is_false() {
                continue;
            }
            if present != when {
                variants.push((when - present, variants[index].1.clone()));
                variants[index].0 = present;
            }
            variants[index].1.0.extend(run.iter().map(|part| (&lines[part.index], part.blanked)));
        }
        if variants.len() > budget {
            return None;
        }
    }
    Some(variants)
}

impl Reader<'_> {
    /// The lines that the real parser needs to read a node.
    pub(super) fn parts(&self, request: Request) -> Vec<Part> {
        if request.depth == 0 {
            return Part::all(self.lines);
        }
        let needed = request.tokens.iter().filter(|token| {
            token.starts_line
                || token.role == TokenRole::Head
                || !self.lines[token.line].is_complete()
        });
        let part = |token: &Token| Part {
            when: token.when,
            index: token.line,
            blanked: if token.role == TokenRole::Head { token.column } else { 0 },
        };
        needed.map(part).collect()
    }

    pub(super) fn enumerate(&mut self, request: Request) -> Alternatives {
        let (mut alternatives, left) = self.try_enumerate(request);
        alternatives.push((left, self.too_varied(request.site)));
        alternatives
    }

    pub(super) fn too_varied(&self, site: Site) -> Node {
        Node::unknown(site, format!("this YAML has more than {} variants", self.budget).as_str())
    }

    /// Parses each variant of a node. Also tells where it has too many, and was left alone.
    pub(super) fn try_enumerate(&mut self, request: Request) -> (Alternatives, Cond) {
        let (mut alternatives, mut scope, mut left) = (Vec::new(), request.scope, Cond::FALSE);
        if scope.is_false() {
            return (alternatives, left);
        }
        let (lines, parts) = (self.lines, self.parts(request));
        for part in parts.iter().filter(|part| !lines[part.index].is_complete()) {
            let (line, when) = (&lines[part.index], scope & part.when);
            if let End::Undecided(stuck) = &line.end {
                alternatives.push((when, Node::unknown(line.site(), &stuck.1)));
            } else if part.when.intersects(request.scope) && self.want(part.index) {
                alternatives.push((when, not_worked_out(line.site())));
            } else {
                left |= when;
            }
            scope -= when;
        }
        if scope.is_false() {
            return (alternatives, left);
        }
        let Some(variants) = variants(lines, &parts, scope, self.budget) else {
            return (alternatives, left | scope);
        };
        for (when, fragment) in variants {
            let mut node = self.parse(&fragment, when, request.depth > 0);
            request.select.prune(&mut node);
            alternatives.push((when, node));
        }
        (alternatives, left)
    }

    /// `is_member` says that the fragment is one entry or item, of which the value is wanted.
    pub(super) fn parse(&mut self, fragment: &Fragment, when: Cond, is_member: bool) -> Node {
        match fragment.parse(is_member) {
            Ok(node) if is_member => only_member(node),
            Ok(node) => node,
            Err((site, error)) if error.is_limit => Node::unknown(site, error),
            Err((site, error)) if is_member && error.problem == Problem::UnknownAnchor => {
                self.aliased |= when;
                Node::unknown(site, "an alias refers to another part of a document that varies")
            }
            Err((site, error)) => self.fault(when, site, &error.message).1,
        }
    }
}

pub(super) fn not_worked_out(site: Site) -> Node {
    Node::unknown(site, "lazy text is nested too deeply")
}

fn only_member(node: Node) -> Node {
    match node.kind {
        Kind::Sequence(mut items) if items.len() == 1 => items.remove(0).1,
        Kind::Mapping(mut entries) if entries.len() == 1 => entries.remove(0).value,
        _ => Node::unknown(node.site, "this YAML cannot be read apart from its surroundings"),
    }
}
