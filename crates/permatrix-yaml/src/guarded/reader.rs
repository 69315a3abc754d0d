//! Reading one document: the state shared by all its nodes, and the root.

use std::collections::BTreeSet;

use permatrix_value::{Cond, Site, UndecidedCause};

use super::line::Line;
use super::tokens::{Token, Tokens};
use crate::error::SyntaxError;
use crate::node::{Kind, Node};
use crate::select::Select;
use crate::unreadable::Unreadable;

pub(super) struct Reader<'a> {
    pub lines: &'a [Line],
    /// The most variants of one node that are parsed one by one.
    pub budget: usize,
    /// Lines whose lazy pieces were in the way. The result is provisional while there are any.
    pub wanted: BTreeSet<usize>,
    /// Where a part of the document is invalid.
    pub faults: Vec<SyntaxError>,
    /// Where a part refers to an anchor outside itself.
    pub aliased: Cond,
}

/// A node to be read.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    /// Below the root, these begin with the node's key or dash.
    pub tokens: &'a [Token],
    pub scope: Cond,
    pub select: &'a Select,
    pub site: Site,
    pub depth: usize,
}

impl Request<'_> {
    pub(super) fn within(self, scope: Cond) -> Self {
        Request { scope, ..self }
    }

    /// The condition as it is stored in the node.
    pub(super) fn relative(&self, when: Cond) -> Cond {
        if self.scope.implies(when) { Cond::TRUE } else { when }
    }
}

/// Nodes under disjoint conditions.
pub(super) type Alternatives = Vec<(Cond, Node)>;

impl<'a> Reader<'a> {
    pub(super) fn new(lines: &'a [Line], budget: usize) -> Reader<'a> {
        Reader { lines, budget, wanted: BTreeSet::new(), faults: Vec::new(), aliased: Cond::FALSE }
    }

    pub(super) fn document(
        &mut self,
        found: &Tokens,
        scope: Cond,
        select: &Select,
        site: Site,
    ) -> Node {
        let root = Request { tokens: &found.list, scope, select, site, depth: 0 };
        // A quote that seems to stay open may be closed by a lazy piece.
        let hidden = self.lines.iter().filter(|line| !line.is_complete()).map(|line| line.when);
        let irregular = match found.unclosed {
            Cond::FALSE => found.irregular,
            unclosed => found.irregular | (unclosed & Cond::any(hidden)),
        };
        let mut alternatives = self.enumerate(root.within(irregular));
        if scope != irregular {
            alternatives.push((scope - irregular, self.node(root.within(scope - irregular))));
        }
        let node = Node::choice(site, alternatives);
        if self.aliased.is_false() {
            return node;
        }
        let (mut whole, _) = self.try_enumerate(root.within(self.aliased));
        whole.retain(|(_, node)| !matches!(node.kind, Kind::Unknown(_)));
        whole.push((scope - Cond::any(whole.iter().map(|(when, _)| *when)), node));
        Node::choice(site, whole)
    }

    /// Asks for a line to be worked out, if it can be.
    pub(super) fn want(&mut self, line: usize) -> bool {
        let can_force = self.lines[line].can_force();
        if can_force {
            self.wanted.insert(line);
        }
        can_force
    }

    pub(super) fn site(&self, token: &Token) -> Site {
        self.lines[token.line].place(token.column..token.column).0
    }

    /// Records a fault and gives the node that stands in for the invalid text.
    pub(super) fn fault(&mut self, when: Cond, site: Site, message: &str) -> (Cond, Node) {
        self.faults.push(SyntaxError { when, site, message: message.into() });
        let message = format!("invalid YAML: {message}").into();
        (when, Node::unknown(site, Unreadable { message, cause: UndecidedCause::InvalidYaml }))
    }
}
