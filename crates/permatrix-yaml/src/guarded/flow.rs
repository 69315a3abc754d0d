//! A flow sequence with too many variants, split at its commas.

use permatrix_value::{Cond, Piece, Site};

use super::fragment::{Part, variants};
use super::inline::{Inline, Mode, is_blank};
use super::line::{Mark, printed};
use super::lines::lines;
use super::reader::{Alternatives, Reader, Request};
use super::states::{Group, States, give};
use super::tokens::{Token, TokenRole};
use crate::node::{Kind, Node};

#[derive(Clone, Copy, PartialEq)]
enum FlowPhase {
    Before,
    AwaitingItem,
    /// White space is held back until more of the item follows, or it would multiply the variants.
    InItem {
        after_space: bool,
    },
    Closed,
    /// A comma where an item should be.
    Invalid,
    /// Anything else that does not split.
    Irregular,
}

#[derive(Default)]
struct Items(Vec<Group<Vec<Piece>>>);

impl Items {
    fn scan(
        &mut self,
        piece: &Piece,
        when: Cond,
        state: (FlowPhase, Inline),
    ) -> (FlowPhase, Inline) {
        let (mut phase, mut inline) = state;
        let mut text = Vec::new();
        for &byte in piece.literal().map_or(&[][..], |text| text) {
            let before = inline;
            inline.step(byte);
            let is_space = inline.mode == Mode::Comment
                || is_blank(byte) && !before.is_quoted() && before.mode != Mode::Colon;
            let is_outermost = before.depth == 1 && !before.is_quoted() && before.mode != Mode::Tag;
            let ends_item = is_outermost && matches!(byte, b',' | b']');
            phase = match phase {
                FlowPhase::Invalid | FlowPhase::Irregular => break,
                FlowPhase::InItem { .. } if is_space => FlowPhase::InItem { after_space: true },
                _ if is_space && (byte != b'\t' || before.depth > 0) => phase,
                FlowPhase::Before if byte == b'[' => FlowPhase::AwaitingItem,
                FlowPhase::Before | FlowPhase::Closed => FlowPhase::Irregular,
                FlowPhase::AwaitingItem if byte == b',' => FlowPhase::Invalid,
                _ if ends_item => {
                    self.extend(piece, when, &mut text);
                    if byte == b',' { FlowPhase::AwaitingItem } else { FlowPhase::Closed }
                }
                _ if inline.depth == 0 => FlowPhase::Irregular,
                FlowPhase::InItem { after_space: true }
                    if byte == b':' || (before.mode == Mode::Gap && inline.mode == Mode::Plain) =>
                {
                    FlowPhase::Irregular
                }
                _ => {
                    if phase == FlowPhase::AwaitingItem {
                        self.0.push(Group { when, content: Vec::new() });
                    } else if phase == (FlowPhase::InItem { after_space: true }) {
                        text.push(b' ');
                    }
                    text.push(byte);
                    FlowPhase::InItem { after_space: false }
                }
            };
        }
        self.extend(piece, when, &mut text);
        match phase {
            FlowPhase::Invalid | FlowPhase::Irregular => (phase, Inline::default()),
            _ => (phase, inline),
        }
    }

    fn extend(&mut self, from: &Piece, when: Cond, text: &mut Vec<u8>) {
        if !text.is_empty() {
            let piece = from.with_literal(std::mem::take(text).into());
            give(&mut self.0, when, |pieces, when| pieces.push(piece.with_condition(when)));
        }
    }
}

impl Reader<'_> {
    /// `tokens` are those of the value alone. What is no flow sequence is unknown.
    pub(super) fn flow_sequence(&mut self, tokens: &[Token], request: Request) -> Alternatives {
        let mut items = Items::default();
        let mut states = States::new(request.scope, (FlowPhase::Before, Inline::default()));
        let irregular = (FlowPhase::Irregular, Inline::default());
        for token in tokens {
            let line = &self.lines[token.line];
            if !matches!(token.role, TokenRole::Value | TokenRole::More) {
                states.step(token.when, |_, _| irregular);
                continue;
            }
            for piece in line.without_first(token.column).pieces(token.when) {
                states.step(piece.when, |when, state| match piece.literal() {
                    Some(_) => items.scan(&piece, when, state),
                    None => irregular,
                });
            }
        }
        let site = tokens.first().map_or(request.site, |first| self.site(first));
        let (mut alternatives, mut closed) = (Vec::new(), Cond::FALSE);
        for (when, (phase, _)) in states.finish() {
            match phase {
                FlowPhase::Closed => closed |= when,
                FlowPhase::Invalid => {
                    alternatives.push(self.fault(when, site, "did not find expected node content"));
                }
                _ => alternatives.push((when, self.too_varied(site))),
            }
        }
        let request = request.within(closed);
        let present = items.0.into_iter().filter(|item| item.when.intersects(closed));
        let items = present.map(|Group { when, content }| {
            (request.relative(when), self.flow_item(content, site, request.within(when & closed)))
        });
        alternatives.push((closed, Node::new(site, Kind::Sequence(items.collect()))));
        alternatives
    }

    fn flow_item(&mut self, mut pieces: Vec<Piece>, site: Site, request: Request) -> Node {
        let bracket = |text| printed(Cond::TRUE, Mark { site, ..Mark::default() }, text);
        pieces.insert(0, bracket("["));
        pieces.push(bracket(" ]"));
        let (lines, _) = lines(&pieces, request.scope);
        let parts = Part::all(&lines);
        let found = variants(&lines, &parts, request.scope, self.budget);
        let Some(found) = found.filter(|_| lines.iter().all(|line| line.is_complete())) else {
            return self.too_varied(site);
        };
        let parsed = found.iter().map(|(when, text)| (*when, self.parse(text, *when, true)));
        let mut node = Node::choice(site, parsed.collect());
        request.select.prune(&mut node);
        node
    }
}
