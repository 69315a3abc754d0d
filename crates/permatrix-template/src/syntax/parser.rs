//! The structure of a file: text, actions, blocks and definitions.

use std::sync::Arc;

use permatrix_value::{Helm, MAX_DEPTH, Str};
use smallvec::SmallVec;

use super::ast::{Block, Node, Position, Template};
use super::lexer::{Token, TokenKind};
use super::{ParseError, ParsedFile, lexer};
use crate::failure::FailureKind;

pub(super) type ParseResult<T> = Result<T, ParseError>;

/// The parts of a node while it is parsed.
pub(super) type ShortList<T> = SmallVec<[T; 4]>;

/// Much of a render's time goes to mapping fresh memory, so the tree holds no spare room.
pub(super) fn exact<T>(parts: ShortList<T>) -> Box<[T]> {
    let mut exact = Vec::with_capacity(parts.len());
    exact.extend(parts);
    exact.into()
}

/// What is known about the template being parsed.
pub(super) struct VariableScope {
    /// The visible variables. One without a slot passes the parser but fails when it is reached.
    pub variables: Vec<(Str, Option<usize>)>,
    pub slots: usize,
    loops: usize,
}

impl VariableScope {
    fn new() -> VariableScope {
        VariableScope { variables: vec![("$".into(), Some(0))], slots: 1, loops: 0 }
    }
}

pub(super) struct Parser<'a> {
    pub source: &'a Str,
    pub helm: Helm,
    pub scope: VariableScope,
    pub call_of_helm_4_3: Option<(&'static str, u32)>,
    tokens: Vec<Token>,
    next: usize,
    depth: usize,
    defines: Vec<(Str, Arc<Template>)>,
}

/// What ended a run of nodes.
#[derive(PartialEq)]
enum Ending {
    File,
    End,
    Else,
}

pub(super) fn parse(source: &Str, helm: Helm) -> ParseResult<ParsedFile> {
    let tokens = lexer::tokens(source)?;
    let mut parser = Parser {
        source,
        helm,
        scope: VariableScope::new(),
        call_of_helm_4_3: None,
        tokens,
        next: 0,
        depth: 0,
        defines: Vec::new(),
    };
    let body = parser.template(Ending::File, Position::default())?;
    Ok(ParsedFile { body, defines: parser.defines, call_of_helm_4_3: parser.call_of_helm_4_3 })
}

impl Parser<'_> {
    pub fn peek_at(&self, distance: usize) -> &Token {
        &self.tokens[(self.next + distance).min(self.tokens.len() - 1)]
    }

    pub fn peek(&self) -> &Token {
        self.peek_at(0)
    }

    pub fn advance(&mut self) -> Token {
        let token = self.peek().clone();
        self.next += 1;
        token
    }

    pub fn bytes(&self, token: &Token) -> &[u8] {
        &self.source[token.span.clone()]
    }

    pub fn unexpected(&self, token: &Token, place: &str) -> ParseError {
        let text = String::from_utf8_lossy(self.bytes(token));
        let text = if token.kind == TokenKind::Close { "}}" } else { &text };
        ParseError::new(token.at(), format!("unexpected {text:?} in {place}"))
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> ParseResult<T>) -> ParseResult<T> {
        if self.depth >= MAX_DEPTH {
            let message = format!("nested deeper than the limit of {MAX_DEPTH} levels");
            let error = ParseError::new(self.peek().at(), message);
            return Err(ParseError { kind: FailureKind::Limit, ..error });
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn close(&mut self, place: &str) -> ParseResult<()> {
        let token = self.advance();
        if token.kind == TokenKind::Close { Ok(()) } else { Err(self.unexpected(&token, place)) }
    }

    fn keyword(&mut self, word: &str) -> bool {
        let found =
            self.peek().kind == TokenKind::Word && self.bytes(self.peek()) == word.as_bytes();
        self.next += usize::from(found);
        found
    }

    fn wrong_ending(&self, found: &Ending, opened: Position) -> ParseError {
        let last = self.tokens[(self.next - 1).min(self.tokens.len() - 1)].at();
        match found {
            Ending::File => ParseError::new(opened, "this block has no {{end}}"),
            Ending::End => ParseError::new(last, "unexpected {{end}}"),
            Ending::Else => ParseError::new(last, "unexpected {{else}}"),
        }
    }

    fn template(&mut self, expected: Ending, opened: Position) -> ParseResult<Arc<Template>> {
        let outer = std::mem::replace(&mut self.scope, VariableScope::new());
        let (nodes, ending) = self.nested(Self::nodes)?;
        if ending != expected {
            return Err(self.wrong_ending(&ending, opened));
        }
        let VariableScope { slots, .. } = std::mem::replace(&mut self.scope, outer);
        Ok(Arc::new(Template { nodes, slots }))
    }

    fn nodes(&mut self) -> ParseResult<(Box<[Node]>, Ending)> {
        let mut nodes = ShortList::new();
        loop {
            let token = self.advance();
            match token.kind {
                TokenKind::End => return Ok((exact(nodes), Ending::File)),
                TokenKind::Text => {
                    nodes.push(Node::Text { text: self.source.slice(token.span), line: token.line })
                }
                _ if self.keyword("end") => {
                    return self.close("end").map(|()| (exact(nodes), Ending::End));
                }
                _ if self.keyword("else") => return Ok((exact(nodes), Ending::Else)),
                _ if self.depth == 1 && self.keyword("define") => {
                    let name = self.template_name("define")?;
                    self.close("define")?;
                    self.define(name, token.at())?;
                }
                _ => nodes.push(self.action(token.at())?),
            }
        }
    }

    fn action(&mut self, at: Position) -> ParseResult<Node> {
        if self.keyword("if") {
            self.block("if", at).map(Node::If)
        } else if self.keyword("with") {
            self.block("with", at).map(Node::With)
        } else if self.keyword("range") {
            self.block("range", at).map(Node::Range)
        } else if self.keyword("template") {
            let name = self.template_name("template")?;
            let argument = match self.peek().kind {
                TokenKind::Close => self.close("template").map(|()| None)?,
                _ => Some(self.pipeline("template", TokenKind::Close)?),
            };
            Ok(Node::Template { name, argument, at })
        } else if self.keyword("block") {
            let name = self.template_name("block")?;
            let argument = Some(self.pipeline("block", TokenKind::Close)?);
            self.define(name.clone(), at)?;
            Ok(Node::Template { name, argument, at })
        } else if self.keyword("break") {
            self.loop_exit("break", at).map(|()| Node::Break)
        } else if self.keyword("continue") {
            self.loop_exit("continue", at).map(|()| Node::Continue)
        } else {
            self.pipeline("command", TokenKind::Close).map(Node::Action)
        }
    }

    fn loop_exit(&mut self, word: &str, at: Position) -> ParseResult<()> {
        if self.scope.loops == 0 {
            return Err(ParseError::new(at, format!("{{{{{word}}}}} outside {{{{range}}}}")));
        }
        self.close(word)
    }

    fn template_name(&mut self, place: &str) -> ParseResult<Str> {
        let token = self.advance();
        match token.kind {
            TokenKind::Quoted | TokenKind::Raw => self.string(&token),
            _ => Err(self.unexpected(&token, place)),
        }
    }

    fn define(&mut self, name: Str, at: Position) -> ParseResult<()> {
        let template = self.template(Ending::End, at)?;
        match self.defines.iter_mut().find(|(known, _)| *known == name) {
            None => self.defines.push((name, template)),
            Some(_) if template.is_blank() => {}
            Some((_, known)) if known.is_blank() => *known = template,
            Some(_) => {
                return Err(ParseError::new(
                    at,
                    format!("multiple definition of template {name:?}"),
                ));
            }
        }
        Ok(())
    }

    fn block(&mut self, word: &str, at: Position) -> ParseResult<Block> {
        let outside = self.scope.variables.len();
        let test = self.pipeline(word, TokenKind::Close)?;
        let inside = self.scope.variables.len();
        self.scope.loops += usize::from(word == "range");
        let (body, mut ending) = self.nested(Self::nodes)?;
        self.scope.loops -= usize::from(word == "range");
        self.scope.variables[inside..].iter_mut().for_each(|(_, slot)| *slot = None);

        let mut otherwise = Box::default();
        if ending == Ending::Else {
            let chained = self.peek().at();
            if word != "range" && self.keyword(word) {
                let block = self.nested(|parser| parser.block(word, chained))?;
                otherwise = [if word == "if" { Node::If(block) } else { Node::With(block) }].into();
                ending = Ending::End;
            } else {
                self.close("else")?;
                (otherwise, ending) = self.nested(Self::nodes)?;
            }
        }
        if ending != Ending::End {
            return Err(self.wrong_ending(&ending, at));
        }
        self.scope.variables.truncate(outside);
        Ok(Block { test, body, otherwise })
    }
}
