//! Splits template text into text runs and the tokens of actions.

use memchr::memmem;

use super::ParseError;
use super::ast::{Position, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
    Text,
    Open,
    Close,
    Word,
    /// `.name`, with the dot.
    Field,
    Variable,
    Dot,
    Number,
    Char,
    Quoted,
    Raw,
    Declare,
    Assign,
    Pipe,
    Comma,
    LeftParen,
    RightParen,
    End,
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub kind: TokenKind,
    pub span: Span,
    pub line: u32,
    /// White space stands before the token.
    pub spaced: bool,
}

impl Token {
    pub fn at(&self) -> Position {
        Position { line: self.line, offset: self.span.start as u32 }
    }
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n')
}

struct Lexer<'a> {
    source: &'a [u8],
    position: usize,
    line: u32,
    tokens: Vec<Token>,
}

pub(super) fn tokens(source: &[u8]) -> Result<Vec<Token>, ParseError> {
    let mut lexer =
        Lexer { source, position: 0, line: 1, tokens: Vec::with_capacity(source.len() / 16) };
    let opening = memmem::Finder::new(b"{{");
    while let Some(distance) = opening.find(lexer.rest()) {
        let open = lexer.position + distance;
        let trims = matches!(source[open + 2..], [b'-', next, ..] if is_space(next));
        let blank = if trims {
            lexer.rest()[..distance].iter().rev().take_while(|&&b| is_space(b)).count()
        } else {
            0
        };
        lexer.text(open - blank);
        lexer.skip_to(open);
        lexer.action(if trims { 4 } else { 2 })?;
    }
    lexer.text(source.len());
    lexer.push(TokenKind::End, 0, false);
    Ok(lexer.tokens)
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.source[self.position..]
    }

    fn error(&self, message: impl Into<String>) -> ParseError {
        ParseError::new(Position { line: self.line, offset: self.position as u32 }, message)
    }

    fn skip_to(&mut self, position: usize) {
        let skipped = &self.source[self.position..position];
        self.line += match skipped.len() {
            0..32 => skipped.iter().filter(|&&byte| byte == b'\n').count(),
            _ => memchr::memchr_iter(b'\n', skipped).count(),
        } as u32;
        self.position = position;
    }

    fn push(&mut self, kind: TokenKind, length: usize, spaced: bool) {
        let span = self.position..self.position + length;
        self.tokens.push(Token { kind, span: span.clone(), line: self.line, spaced });
        match kind {
            TokenKind::Text | TokenKind::Raw | TokenKind::Open => self.skip_to(span.end),
            _ => self.position = span.end,
        }
    }

    fn text(&mut self, end: usize) {
        if end > self.position {
            self.push(TokenKind::Text, end - self.position, false);
        }
    }

    fn skip_spaces(&mut self) {
        self.skip_to(
            self.position + self.rest().iter().take_while(|&&byte| is_space(byte)).count(),
        );
    }

    /// Steps over a closing delimiter and the white space that it trims, if one is next.
    fn close(&mut self) -> bool {
        match self.rest() {
            [b'}', b'}', ..] => self.position += 2,
            [space, b'-', b'}', b'}', ..] if is_space(*space) => {
                self.skip_to(self.position + 4);
                self.skip_spaces();
            }
            _ => return false,
        }
        true
    }

    fn action(&mut self, opening: usize) -> Result<(), ParseError> {
        if let Some(comment) = self.rest()[opening..].strip_prefix(b"/*") {
            let length =
                memmem::find(comment, b"*/").ok_or_else(|| self.error("unclosed comment"))?;
            self.skip_to(self.position + opening + length + 4);
            return if self.close() {
                Ok(())
            } else {
                Err(self.error("comment ends before closing delimiter"))
            };
        }
        let unclosed = Position { line: self.line, offset: self.position as u32 };
        self.push(TokenKind::Open, opening, false);
        let mut spaced = false;
        loop {
            let (start, line) = (self.position, self.line);
            if self.close() {
                self.tokens.push(Token {
                    kind: TokenKind::Close,
                    span: start..start + 2,
                    line,
                    spaced,
                });
                return Ok(());
            }
            match self.rest().first() {
                None => return Err(ParseError::new(unclosed, "unclosed action")),
                Some(&byte) if is_space(byte) => {
                    self.line += u32::from(byte == b'\n');
                    self.position += 1;
                    spaced = true;
                }
                Some(_) => {
                    let (kind, length) = self.token()?;
                    self.push(kind, length, std::mem::take(&mut spaced));
                }
            }
        }
    }

    fn token(&self) -> Result<(TokenKind, usize), ParseError> {
        Ok(match self.rest() {
            [b':', b'=', ..] => (TokenKind::Declare, 2),
            [b'=', ..] => (TokenKind::Assign, 1),
            [b'|', ..] => (TokenKind::Pipe, 1),
            [b',', ..] => (TokenKind::Comma, 1),
            [b'(', ..] => (TokenKind::LeftParen, 1),
            [b')', ..] => (TokenKind::RightParen, 1),
            [b'"', ..] => (TokenKind::Quoted, self.quoted(b'"', "unterminated quoted string")?),
            [b'\'', ..] => {
                (TokenKind::Char, self.quoted(b'\'', "unterminated character constant")?)
            }
            [b'`', rest @ ..] => (
                TokenKind::Raw,
                memchr::memchr(b'`', rest)
                    .ok_or_else(|| self.error("unterminated raw quoted string"))?
                    + 2,
            ),
            [b'$', ..] => (TokenKind::Variable, self.name(1)?),
            [b'.', b'0'..=b'9', ..] | [b'+' | b'-' | b'0'..=b'9', ..] => {
                (TokenKind::Number, self.number())
            }
            [b'.', ..] => self.name(1).map(|length| {
                (if length == 1 { TokenKind::Dot } else { TokenKind::Field }, length)
            })?,
            _ => match self.name(0)? {
                0 => return Err(self.bad_character(0)),
                length => (TokenKind::Word, length),
            },
        })
    }

    fn character(&self, distance: usize) -> Option<char> {
        let rest = &self.rest()[distance..];
        rest[..rest.len().min(4)].utf8_chunks().next()?.valid().chars().next()
    }

    fn bad_character(&self, distance: usize) -> ParseError {
        self.error(format!(
            "bad character {:?} in action",
            self.character(distance).unwrap_or('\u{fffd}')
        ))
    }

    fn name(&self, mut length: usize) -> Result<usize, ParseError> {
        loop {
            match self.rest()[length..] {
                [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_', ..] => length += 1,
                [] | [b'.' | b',' | b'|' | b':' | b'(' | b')', ..] | [b'}', b'}', ..] => {
                    return Ok(length);
                }
                [byte, ..] if is_space(byte) => return Ok(length),
                _ => match self.character(length).filter(|letter| letter.is_alphanumeric()) {
                    Some(letter) => length += letter.len_utf8(),
                    None => return Err(self.bad_character(length)),
                },
            }
        }
    }

    /// Takes everything that could belong to a number, and leaves judging it to the parser.
    fn number(&self) -> usize {
        let continues = |pair: &&[u8]| match pair[1] {
            b'+' | b'-' => matches!(pair[0], b'e' | b'E' | b'p' | b'P'),
            byte => byte.is_ascii_alphanumeric() || byte == b'.' || byte == b'_',
        };
        1 + self.rest().windows(2).take_while(continues).count()
    }

    fn quoted(&self, quote: u8, unterminated: &str) -> Result<usize, ParseError> {
        let mut length = 1;
        loop {
            match self.rest()[length..] {
                [] | [b'\n', ..] | [b'\\'] | [b'\\', b'\n', ..] => {
                    return Err(self.error(unterminated));
                }
                [b'\\', ..] => length += 2,
                [byte, ..] if byte == quote => return Ok(length + 1),
                _ => length += 1,
            }
        }
    }
}
