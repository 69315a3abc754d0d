//! Block mappings and sequences, split by indentation so that each member costs only its own variants.

use std::iter::Peekable;

use permatrix_value::{Cond, FileId, MAX_DEPTH, Origin, Site, Str};

use super::fragment::not_worked_out;
use super::reader::{Alternatives, Reader, Request};
use super::states::{Group, give};
use super::tokens::{Token, TokenRole};
use crate::error::Error;
use crate::node::{Entry, Kind, Node};
use crate::plain::{parse_first, parse_value};
use crate::select::Select;

/// What a node's first token makes of it.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Sequence { column: usize },
    Mapping { column: usize },
    Other,
}

impl Shape {
    fn of(token: &Token) -> Shape {
        match token.role {
            TokenRole::Dash => Shape::Sequence { column: token.column },
            TokenRole::Key(_) => Shape::Mapping { column: token.column },
            _ => Shape::Other,
        }
    }

    /// Whether the token lies inside one of the collection's members.
    fn nests(self, token: &Token) -> bool {
        match (self, token.role) {
            (Shape::Other, _) | (_, TokenRole::More) => true,
            (Shape::Mapping { column }, TokenRole::Dash) => token.column >= column,
            (Shape::Mapping { column } | Shape::Sequence { column }, _) => token.column > column,
        }
    }
}

/// An entry or item. An entry that is not selected collects no tokens.
struct Member<'a> {
    key: Option<Str>,
    site: Site,
    origin: Origin,
    select: Option<&'a Select>,
    tokens: Vec<Token>,
}

impl Member<'_> {
    fn push(&mut self, token: Token) {
        if self.select.is_some() {
            self.tokens.push(token);
        }
    }
}

fn content<'a>(request: Request<'a>) -> impl Iterator<Item = Token> + 'a {
    let narrowed = move |token: &Token| Token { when: token.when & request.scope, ..*token };
    let tokens = request.tokens.iter().filter(|token| token.role != TokenRole::Head);
    tokens.map(narrowed).filter(|token| !token.when.is_false())
}

/// Where `first` or one of the members of its shape that follow it is present. Takes those members, until one
/// covers all that is `empty`. Joining them in one go costs far less than one by one.
fn run_of(first: &Token, tokens: &mut Peekable<impl Iterator<Item = Token>>, empty: Cond) -> Cond {
    let (shape, mut latest) = (Shape::of(first), first.when);
    let mut run = vec![latest];
    while shape != Shape::Other
        && !empty.implies(latest)
        && let Some(next) = tokens.next_if(|it| Shape::of(it) == shape || it.when.implies(latest))
    {
        if !next.when.implies(latest) {
            latest = next.when;
            run.push(latest);
        }
    }
    Cond::any(run)
}

impl Reader<'_> {
    pub(super) fn node(&mut self, request: Request) -> Node {
        if request.depth > MAX_DEPTH {
            return Node::unknown(request.site, Error::too_deep(0));
        }
        let is_fixed = |token: &Token| {
            request.scope.implies(token.when) && self.lines[token.line].is_complete()
        };
        if matches!(request.select, Select::All) && request.tokens.iter().all(is_fixed) {
            return Node::choice(request.site, self.enumerate(request));
        }
        let (mut alternatives, mut firsts) = (Vec::new(), Vec::<Token>::new());
        let mut empty = request.scope;
        let mut tokens = content(request).peekable();
        while let Some(token) = tokens.next() {
            if !token.when.intersects(empty) {
                continue;
            }
            let shape = Shape::of(&token);
            let when = run_of(&token, &mut tokens, empty) & empty;
            if shape == Shape::Other && self.want(token.line) {
                alternatives.push((when, not_worked_out(request.site)));
            } else if let Some(first) = firsts.iter_mut().find(|first| Shape::of(first) == shape) {
                first.when |= when;
            } else {
                firsts.push(Token { when, ..token });
            }
            empty -= when;
            if empty.is_false() {
                break;
            }
        }
        for first in firsts {
            alternatives.extend(match Shape::of(&first) {
                Shape::Other => self.leaf(request.within(first.when)),
                _ => self.collection(request.within(first.when), &first),
            });
        }
        alternatives.push((empty, Node::null(request.site)));
        Node::choice(request.site, alternatives)
    }

    fn leaf(&mut self, request: Request) -> Alternatives {
        let (mut alternatives, left) = self.try_enumerate(request);
        if !left.is_false() {
            let tokens: Vec<Token> = content(request.within(left)).collect();
            alternatives.extend(self.flow_sequence(&tokens, request.within(left)));
        }
        alternatives
    }

    fn collection(&mut self, request: Request, first: &Token) -> Alternatives {
        let shape = Shape::of(first);
        let (mut alternatives, mut members) = (Vec::new(), Vec::new());
        let (mut regular, mut irregular) = (request.scope, Cond::FALSE);
        for token in content(request) {
            if shape.nests(&token) {
                give(&mut members, token.when, |member: &mut Member, when| {
                    member.push(Token { when, ..token });
                });
                continue;
            }
            if Shape::of(&token) == shape && self.start_member(token, request.select, &mut members)
            {
                continue;
            }
            let (when, site) = (token.when & regular, self.site(&token));
            regular -= when;
            if when.is_false() {
                continue;
            } else if token.role == TokenRole::Value && self.want(token.line) {
                alternatives.push((when, not_worked_out(site)));
            } else if let Some(message) = self.certain_fault(&token, first, request.depth) {
                alternatives.push(self.fault(when, site, message));
            } else {
                irregular |= when;
            }
        }
        alternatives.extend(self.enumerate(request.within(irregular)));
        if !regular.is_false() {
            let kind = self.members(members, shape, request.within(regular));
            let (site, origin) = self.lines[first.line].place(first.column..first.column);
            alternatives.push((regular, Node { origin, ..Node::new(site, kind) }));
        }
        alternatives
    }

    /// Fails for a key that does not stand for one string by itself, such as `<<` or an alias.
    fn start_member<'a>(
        &self,
        token: Token,
        select: &'a Select,
        members: &mut Vec<Group<Member<'a>>>,
    ) -> bool {
        let (mut key, mut origin, mut select) = (None, Origin::NONE, Some(select));
        if let TokenRole::Key(length) = token.role {
            let text = &self.lines[token.line].text[token.column..][..length];
            let Some(name) = key_name(text) else { return false };
            select = select.and_then(|select| select.below(&name));
            key = Some(name);
            origin = self.lines[token.line].place(token.column..token.column + length).1;
        }
        let (site, head) = (self.site(&token), Token { role: TokenRole::Head, ..token });
        // The spellings of one line make one member, so that what follows is not read once for each.
        let is_respelling = |last: &&mut Group<Member>| {
            (&last.content.key, last.content.site) == (&key, site)
                && !last.when.intersects(token.when)
        };
        if let Some(last) = members.last_mut().filter(is_respelling) {
            last.when |= token.when;
            last.content.push(head);
        } else {
            let content = Member { key, site, origin, select, tokens: vec![head] };
            members.push(Group { when: token.when, content });
        }
        true
    }

    fn members(&mut self, members: Vec<Group<Member>>, shape: Shape, parent: Request) -> Kind {
        let (mut items, mut entries) = (Vec::new(), Vec::new());
        for Group { when, content: Member { key, site, origin, select, tokens } } in members {
            let scope = when & parent.scope;
            let depth = parent.depth + 1;
            let value = match select {
                _ if scope.is_false() => continue,
                Some(select) => self.node(Request { tokens: &tokens, scope, select, site, depth }),
                None if origin.is_some() => Node::null(site),
                None => continue,
            };
            let when = parent.relative(when);
            match key {
                Some(key) => entries.push(Entry { when, key, site, origin, value }),
                None => items.push((when, value)),
            }
        }
        if let Shape::Mapping { .. } = shape {
            Kind::Mapping(entries)
        } else {
            Kind::Sequence(items)
        }
    }

    /// Why a token that is neither a member nor inside one is an error, unless YAML may allow it.
    fn certain_fault(&self, token: &Token, first: &Token, depth: usize) -> Option<&'static str> {
        let line = &self.lines[token.line];
        let is_plain = || {
            line.is_complete()
                && line.text.get(token.column).is_some_and(|c| !b"|>?:%&!".contains(c))
        };
        match (token.role, first.role) {
            // A line to the left of the root ends the document.
            _ if depth == 0 && token.column < first.column => None,
            (TokenRole::Value, _) if !is_plain() => None,
            (TokenRole::Key(_), TokenRole::Key(_)) if token.column == first.column => None,
            (TokenRole::Value, _) if token.column == first.column => {
                Some("could not find expected ':'")
            }
            (_, TokenRole::Dash) => Some("did not find expected '-' indicator"),
            _ => Some("did not find expected key"),
        }
    }
}

fn key_name(text: &[u8]) -> Option<Str> {
    // The parser stops after `{a}` in `{a}b:`, so that is a mapping too, whatever value follows.
    let takes_value = || {
        let with = |value: &[u8]| parse_value(&[text, value].concat()).map(|it| it.to_json()).ok();
        with(b" 1") != with(b" 2")
    };
    match parse_first(text, FileId::default()).ok()?.kind {
        Kind::Mapping(mut entries) if !text.contains(&b'{') || takes_value() => {
            entries.pop().map(|entry| entry.key)
        }
        _ => None,
    }
}
