//! One spelling of one line.

use std::ops::Range;
use std::rc::Rc;

use permatrix_value::{Body, Cond, Origin, Piece, Site, Str, Undecided};
use smallvec::SmallVec;

/// Where the text from an offset on came from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Mark {
    pub offset: usize,
    pub site: Site,
    pub origin: Origin,
}

pub(super) type Marks = SmallVec<[Mark; 1]>;

/// In one configuration the text is the lines whose conditions hold there, in order.
#[derive(Clone, Debug)]
pub(super) struct Line {
    pub when: Cond,
    /// Without the line break.
    pub text: Str,
    /// Never empty.
    pub marks: Marks,
    pub end: End,
}

#[derive(Clone, Debug)]
pub(super) enum End {
    Break,
    /// The line goes on with pieces that are lazy or have too many variants.
    Open(Rc<[Piece]>),
    /// As `Open`, and one of the pieces could not be worked out.
    Undecided(Rc<(Rc<[Piece]>, Undecided)>),
    /// Not a line: it takes back the line break before it, where the text ends without one.
    Unbroken,
}

pub(super) fn printed(when: Cond, mark: Mark, text: impl Into<Str>) -> Piece {
    Piece { when, site: mark.site, origin: mark.origin, body: Body::Printed(text.into()) }
}

impl Line {
    pub(super) fn rest(&self) -> &[Piece] {
        match &self.end {
            End::Open(pieces) => pieces,
            End::Undecided(stuck) => &stuck.0,
            End::Break | End::Unbroken => &[],
        }
    }

    /// Whether `text` is the whole line.
    pub(super) fn is_complete(&self) -> bool {
        matches!(self.end, End::Break | End::Unbroken)
    }

    pub(super) fn can_force(&self) -> bool {
        matches!(&self.end, End::Open(rest) if rest.iter().any(|piece| piece.literal().is_none()))
    }

    /// The least indent of the further lines that lazy pieces may hold.
    pub(super) fn hidden_indent(&self) -> Option<usize> {
        let indents = self.rest().iter().filter_map(|piece| match &piece.body {
            Body::Lazy { text, indent } if !text.is_one_line() => Some(*indent),
            _ => None,
        });
        indents.min()
    }

    pub(super) fn indent(&self) -> usize {
        self.text.iter().take_while(|byte| **byte == b' ').count()
    }

    /// Never empty.
    pub(super) fn marks_in(&self, columns: Range<usize>) -> &[Mark] {
        let first = self.marks.iter().rposition(|mark| mark.offset <= columns.start).unwrap_or(0);
        let later = self.marks[first + 1..].iter().take_while(|mark| mark.offset < columns.end);
        &self.marks[first..=first + later.count()]
    }

    /// The site of the first column, and the origin of any of them.
    pub(super) fn place(&self, columns: Range<usize>) -> (Site, Origin) {
        let marks = self.marks_in(columns);
        (marks[0].site, marks.iter().fold(Origin::NONE, |origin, mark| origin.or(mark.origin)))
    }

    pub(super) fn mentions(&self, words: &[&str]) -> bool {
        let in_piece = |piece: &Piece| match &piece.body {
            Body::Source(text) | Body::Printed(text) => text.contains_any(words),
            Body::Lazy { text, .. } => {
                permatrix_value::Value::from(text.clone()).may_mention(words)
            }
        };
        self.text.contains_any(words) || self.rest().iter().any(in_piece)
    }

    pub(super) fn site(&self) -> Site {
        let indent = self.indent();
        self.place(indent..indent).0
    }

    pub(super) fn under(&self, when: Cond) -> Line {
        Line { when, ..self.clone() }
    }

    pub(super) fn without_first(&self, count: usize) -> Line {
        let moved = |mark: &Mark| Mark { offset: mark.offset.saturating_sub(count), ..*mark };
        let (text, marks) = (self.text.slice(count..self.text.len()), self.marks.iter().map(moved));
        Line { text, marks: marks.collect(), ..self.clone() }
    }

    /// The line as pieces again, with its line break.
    pub(super) fn pieces(&self, when: Cond) -> Vec<Piece> {
        let ends = self.marks[1..].iter().map(|mark| mark.offset).chain([self.text.len()]);
        let known = self.marks.iter().zip(ends).map(|(mark, end)| {
            printed(when, *mark, self.text.slice(mark.offset..end.min(self.text.len())))
        });
        let rest = self.rest().iter().map(|piece| piece.with_condition(piece.when & when));
        known.chain(rest).chain([printed(when, self.marks[0], "\n")]).collect()
    }
}
