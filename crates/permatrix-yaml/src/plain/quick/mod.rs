//! A quick reader for ordinary YAML, which spares most texts the slower libyaml.
//!
//! It takes a single document whose root is a block mapping or sequence, with flow collections, plain,
//! quoted and block scalars, and comments within. It never reports an error. On anything else, such as
//! an anchor, a tag, a merge key, a second document or a mistake, it gives `None`, and libyaml reads the
//! text from the start.
//!
//! So it has one duty: what it accepts, it must read as libyaml does. `tests.rs` holds it to that on
//! seeded, damaged documents.

mod cursor;
mod strings;
#[cfg(test)]
mod tests;

use permatrix_value::{Cond, Origin, Site, Str};

use super::events::is_ordinary_text;
use super::{Places, scalar};
use crate::node::{Entry, Kind, Node, Scalar};
use cursor::Cursor;

/// Deeper text is left to libyaml, which also enforces the limit.
const DEEPEST: usize = 100;
/// YAML looks only 1024 characters ahead for the colon of a key.
const LONGEST_KEY: usize = 1000;

/// The only document of the text, if that is a block mapping or sequence.
pub(super) fn document(bytes: &[u8], places: &dyn Places) -> Option<Node> {
    let text = str::from_utf8(bytes).ok().filter(|_| is_ordinary_text(bytes))?;
    let mut reader = QuickReader { cursor: Cursor::new(text), places, depth: 0 };
    reader.cursor.skip_filler();
    if reader.cursor.column() == 0 && reader.cursor.rest().starts_with("---\n") {
        reader.cursor.advance(3);
        reader.cursor.finish_line()?;
    }
    let root = reader.block(0)?;
    reader.cursor.indent().is_none().then_some(root)
}

struct QuickReader<'a> {
    cursor: Cursor<'a>,
    places: &'a dyn Places,
    depth: usize,
}

impl QuickReader<'_> {
    /// Runs `read` and gives its result the place where it started.
    fn placed(&mut self, read: impl FnOnce(&mut Self) -> Option<Kind>) -> Option<Node> {
        let (line, column) = (self.cursor.line(), self.cursor.column());
        self.depth = Some(self.depth + 1).filter(|depth| *depth <= DEEPEST)?;
        let kind = read(self)?;
        self.depth -= 1;
        Some(self.places.node((line, column)..(self.cursor.line(), self.cursor.column()), kind))
    }

    /// A node that may be a block collection. `floor` is the least indent inside its parent.
    fn block(&mut self, floor: usize) -> Option<Node> {
        let mut ahead = self.cursor;
        if self.cursor.is_at_dash() {
            self.placed(Self::sequence)
        } else if key(&mut ahead, false).is_some() {
            self.placed(Self::mapping)
        } else if floor > 0 {
            self.inline(floor)
        } else {
            None
        }
    }

    fn sequence(&mut self) -> Option<Kind> {
        let (column, mut items) = (self.cursor.column(), Vec::new());
        while self.cursor.indent() == Some(column) && self.cursor.is_at_dash() {
            self.cursor.advance(1);
            items.push((Cond::TRUE, self.value(column, false)?));
        }
        (self.cursor.indent() <= Some(column)).then_some(Kind::Sequence(items))
    }

    fn mapping(&mut self) -> Option<Kind> {
        let (column, mut entries) = (self.cursor.column(), Vec::new());
        while self.cursor.indent() == Some(column) {
            let (key, (site, origin)) = self.key(false)?;
            entries.push(Entry {
                when: Cond::TRUE,
                key,
                site,
                origin,
                value: self.value(column, true)?,
            });
        }
        (self.cursor.indent() < Some(column)).then_some(Kind::Mapping(entries))
    }

    /// What follows the key or dash in `column`.
    fn value(&mut self, column: usize, after_key: bool) -> Option<Node> {
        let (line, end) = (self.cursor.line(), self.cursor.column());
        if self.cursor.finish_line().is_none() {
            return if after_key { self.inline(column + 1) } else { self.block(column + 1) };
        }
        let is_flush_list = after_key && self.cursor.column() == column && self.cursor.is_at_dash();
        if is_flush_list || self.cursor.indent() > Some(column) {
            return self.block(column + 1);
        }
        Some(self.places.node((line, end)..(line, end), Kind::Scalar(Scalar::Null)))
    }

    /// A scalar or flow collection, and the rest of its line.
    fn inline(&mut self, floor: usize) -> Option<Node> {
        let node = match self.cursor.peek()? {
            b'|' | b'>' => {
                let node =
                    self.placed(|this| strings::block(&mut this.cursor, floor).map(string))?;
                self.cursor.skip_filler();
                return Some(node);
            }
            b'[' | b'{' | b'"' | b'\'' => self.flow()?,
            _ => self.placed(|this| unquoted(&strings::plain_lines(&mut this.cursor, floor)?))?,
        };
        self.cursor.finish_line().map(|()| node)
    }

    fn flow(&mut self) -> Option<Node> {
        self.placed(|this| match this.cursor.peek()? {
            b'[' => this.members(b']', |this| Some((Cond::TRUE, this.flow()?))).map(Kind::Sequence),
            b'{' => this.members(b'}', Self::flow_entry).map(Kind::Mapping),
            b'"' | b'\'' => strings::quoted(&mut this.cursor).map(string),
            _ => unquoted(strings::plain(&mut this.cursor, true)?),
        })
    }

    fn flow_entry(&mut self) -> Option<Entry> {
        let (key, (site, origin)) = self.key(true)?;
        self.cursor.skip_filler();
        Some(Entry { when: Cond::TRUE, key, site, origin, value: self.flow()? })
    }

    fn key(&mut self, in_flow: bool) -> Option<(Str, (Site, Origin))> {
        let (line, column) = (self.cursor.line(), self.cursor.column());
        let key = key(&mut self.cursor, in_flow)?;
        let place = self.places.at(line, column..column + key.len());
        Some((key, place))
    }

    fn members<T>(&mut self, closer: u8, read: fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut members = Vec::new();
        loop {
            // Past the opening bracket or a comma.
            self.cursor.advance(1);
            self.cursor.skip_filler();
            if self.cursor.peek()? != closer {
                members.push(read(self)?);
                self.cursor.skip_filler();
            }
            if self.cursor.peek()? != b',' {
                return self.cursor.eat(closer).then_some(members);
            }
        }
    }
}

fn string(text: impl AsRef<str>) -> Kind {
    Kind::Scalar(Scalar::Str(text.as_ref().into()))
}

fn unquoted(text: &str) -> Option<Kind> {
    match scalar::unquoted(text) {
        Scalar::Float(number) if !number.is_finite() => None,
        scalar => Some(Kind::Scalar(scalar)),
    }
}

/// A key and its colon.
fn key(cursor: &mut Cursor, in_flow: bool) -> Option<Str> {
    let (line, column) = (cursor.line(), cursor.column());
    let kind = match cursor.peek()? {
        b'"' | b'\'' => string(strings::quoted(cursor)?),
        _ => unquoted(strings::plain(cursor, in_flow).filter(|text| *text != "<<")?)?,
    };
    let is_simple = cursor.line() == line && cursor.column() - column < LONGEST_KEY;
    let has_colon = cursor.eat(b':') && (in_flow || cursor.is_at_blank());
    scalar::key(kind).ok().filter(|_| is_simple && has_colon)
}
