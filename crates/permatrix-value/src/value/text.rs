//! Output as a sequence of pieces, each with a condition and a place.

use std::rc::Rc;

use permatrix_cond::Cond;

use super::{Data, Lazy};
use crate::site::{FileId, Origin, Site};
use crate::string::Str;
use crate::undecided::Undecided;

#[derive(Clone, Debug)]
pub enum Body {
    /// Text of a source file: after each line break it is on the next line of that file.
    Source(Str),
    /// What an action printed: all of it belongs to the action's line.
    Printed(Str),
    /// Text not worked out yet, with `indent` spaces to be added after each of its line breaks.
    Lazy { text: Lazy, indent: usize },
}

#[derive(Clone, Debug)]
pub struct Piece {
    pub when: Cond,
    pub site: Site,
    /// The input that was printed, if one was.
    pub origin: Origin,
    pub body: Body,
}

/// In one configuration the text is the pieces whose conditions hold there, in order.
#[derive(Clone, Debug, Default)]
pub struct Text(Rc<[Piece]>);

impl Piece {
    /// The bytes, unless the piece is lazy.
    pub fn literal(&self) -> Option<&Str> {
        match &self.body {
            Body::Source(text) | Body::Printed(text) => Some(text),
            Body::Lazy { .. } => None,
        }
    }

    /// The piece with other bytes, from the same place.
    pub fn with_literal(&self, text: Str) -> Piece {
        let body = if matches!(self.body, Body::Source(_)) {
            Body::Source(text)
        } else {
            Body::Printed(text)
        };
        Piece { body, ..*self }
    }

    pub fn with_condition(&self, when: Cond) -> Piece {
        Piece { when, ..self.clone() }
    }

    /// The piece with `width` spaces after each line break.
    pub fn indented(&self, width: usize) -> Piece {
        let text = match &self.body {
            Body::Lazy { text, indent } => {
                return Piece {
                    body: Body::Lazy { text: text.clone(), indent: indent + width },
                    ..*self
                };
            }
            Body::Source(text) | Body::Printed(text) => text,
        };
        if width == 0 || memchr::memchr(b'\n', text).is_none() {
            return self.clone();
        }
        let mut padded = Vec::with_capacity(text.len() + 4 * width);
        for line in text.split_inclusive(|&byte| byte == b'\n') {
            padded.extend_from_slice(line);
            if line.ends_with(b"\n") {
                padded.resize(padded.len() + width, b' ');
            }
        }
        self.with_literal(padded.into())
    }

    /// Works out a lazy piece by one step. The pieces that it gives may be lazy in turn.
    pub fn force(&self) -> Result<Vec<Piece>, Undecided> {
        let Body::Lazy { text, indent } = &self.body else { return Ok(vec![self.clone()]) };
        let mut pieces = Vec::new();
        for (when, value) in text.force()?.alternatives(self.when) {
            let part = |body| Piece {
                when: self.when & when,
                origin: value.origin.or(self.origin),
                body,
                ..*self
            };
            match &value.data {
                Data::Str(text) => pieces.push(part(Body::Printed(text.clone())).indented(*indent)),
                Data::Lazy(text) => {
                    pieces.push(part(Body::Lazy { text: text.clone(), indent: *indent }))
                }
                Data::Text(inner) => pieces.extend(inner.pieces().iter().map(|piece| {
                    let site = if piece.site.line == 0 { self.site } else { piece.site };
                    let (when, origin) =
                        (self.when & when & piece.when, piece.origin.or(self.origin));
                    Piece { when, site, origin, ..piece.indented(*indent) }
                })),
                Data::Missing => {}
                Data::Bool(truth) => pieces.push(part(Body::Printed(truth.to_string().into()))),
                Data::Int(number) | Data::Int64(number) => {
                    pieces.push(part(Body::Printed(number.to_string().into())))
                }
                _ => return Err(Undecided::new("a value with too many variants is printed")),
            }
        }
        pieces.retain(|piece| !piece.when.is_false());
        Ok(pieces)
    }
}

impl Text {
    /// The whole content of a source file.
    pub fn source(file: FileId, content: Str) -> Text {
        let site = Site::new(file, 1);
        vec![Piece { when: Cond::TRUE, site, origin: Origin::NONE, body: Body::Source(content) }]
            .into()
    }

    pub fn pieces(&self) -> &[Piece] {
        &self.0
    }

    /// The input that the text prints, if it prints exactly one.
    pub fn origin(&self) -> Origin {
        let mut origins = self.0.iter().map(|piece| piece.origin).filter(|origin| origin.is_some());
        origins.next().filter(|first| origins.all(|other| other == *first)).unwrap_or_default()
    }

    pub(crate) fn same(&self, other: &Text) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    /// The bytes, if no piece is lazy and each is either always or never there within `context`.
    pub fn uniform(&self, context: Cond) -> Option<Str> {
        let mut parts: Vec<&Str> = Vec::with_capacity(self.0.len());
        for piece in self.0.iter() {
            if context.implies(piece.when) {
                parts.push(piece.literal()?);
            } else if context.intersects(piece.when) {
                return None;
            }
        }
        Some(match parts[..] {
            [single] => single.clone(),
            _ => parts.iter().map(|part| part.as_bytes()).collect::<Vec<_>>().concat().into(),
        })
    }

    /// The pieces that are possible within `context`, with every lazy one worked out.
    pub fn forced(&self, context: Cond) -> Result<Vec<Piece>, Undecided> {
        let mut pending: Vec<Piece> = self.0.iter().rev().cloned().collect();
        let mut pieces = Vec::with_capacity(pending.len());
        while let Some(piece) = pending.pop() {
            match piece.literal() {
                _ if !piece.when.intersects(context) => {}
                Some(_) => pieces.push(piece),
                None => pending.extend(piece.force()?.into_iter().rev()),
            }
        }
        Ok(pieces)
    }

    /// Each string that the text can be within `context`, if there are at most `budget`.
    /// The conditions are disjoint, and cover the context without being narrowed to it.
    pub fn variants(&self, context: Cond, budget: usize) -> Result<Vec<(Cond, Str)>, Undecided> {
        let mut variants: Vec<(Cond, Vec<u8>)> = vec![(Cond::TRUE, Vec::new())];
        for piece in self.forced(context)? {
            let Some(bytes) = piece.literal().filter(|bytes| !bytes.is_empty()) else { continue };
            let before = variants.len();
            for index in 0..before {
                let when = variants[index].0;
                let scope = when & context;
                if scope.implies(piece.when) {
                    variants[index].1.extend_from_slice(bytes);
                } else if scope.intersects(piece.when) {
                    variants[index].0 = when - piece.when;
                    variants
                        .push((when & piece.when, [&variants[index].1, bytes.as_bytes()].concat()));
                }
            }
            if variants.len() > before {
                join_equal(&mut variants);
            }
            if variants.len() > budget {
                return Err(Undecided::new(format!("the text has more than {budget} variants")));
            }
        }
        join_equal(&mut variants);
        Ok(variants.into_iter().map(|(when, bytes)| (when, bytes.into())).collect())
    }
}

fn join_equal(variants: &mut Vec<(Cond, Vec<u8>)>) {
    variants.sort_by(|left, right| left.1.cmp(&right.1));
    variants.dedup_by(|later, earlier| {
        let equal = later.1 == earlier.1;
        if equal {
            earlier.0 |= later.0;
        }
        equal
    });
}

impl From<Vec<Piece>> for Text {
    fn from(pieces: Vec<Piece>) -> Text {
        Text(pieces.into())
    }
}
