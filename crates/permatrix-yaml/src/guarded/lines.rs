//! From guarded pieces to guarded lines.

use std::cell::OnceCell;
use std::rc::Rc;

use permatrix_cond::effort;
use permatrix_value::{Body, Cond, Piece, Str};
use smallvec::smallvec;

use super::VARIANTS;
use super::line::{End, Line, Mark, Marks};

/// Once a text has taken `TEXT_WORK` operations on conditions, a line with more variants than this may take
/// only `LINE_WORK`.
const FEW_VARIANTS: usize = 16;
const TEXT_WORK: usize = 4_000_000;
const LINE_WORK: usize = 100_000;

/// The lines of the text within `scope`, and where it ends in the middle of a line.
pub(super) fn lines(pieces: &[Piece], scope: Cond) -> (Vec<Line>, Cond) {
    lines_from(&Tails::new(pieces, scope), scope, scope)
}

/// As [`lines`], but an empty first line may be left out. In a file of optional parts, each would have one
/// under "no earlier part is there".
pub(super) fn lines_of_file(pieces: &[Piece], scope: Cond) -> Vec<Line> {
    let tails = Tails::new(pieces, scope);
    let is_likely = tails.pieces.first().is_some_and(|piece| starts_with_break(piece));
    let starts_empty = if is_likely { tails.breaks(0, scope) } else { Cond::FALSE };
    lines_from(&tails, scope, scope - starts_empty).0
}

fn lines_from(tails: &Tails, scope: Cond, mut at_line_start: Cond) -> (Vec<Line>, Cond) {
    let mut lines = Vec::new();
    for (index, piece) in tails.pieces.iter().enumerate() {
        let mut when = at_line_start & piece.when;
        let mut mark = mark_of(piece, 0);
        at_line_start -= piece.when;
        let Some(text) = piece.literal() else {
            tails.complete(Partial::new(when, b"", mark), index, &mut lines);
            continue;
        };
        let (present, mut start) = (piece.when & scope, 0);
        for end in memchr::memchr_iter(b'\n', text) {
            if !when.is_false() {
                let text = without_return(text.slice(start..end));
                lines.push(Line { when, text, marks: smallvec![mark], end: End::Break });
            }
            (when, start) = (present, end + 1);
            mark.site.line += u32::from(matches!(piece.body, Body::Source(_)));
        }
        if start == text.len() {
            at_line_start |= present;
        } else {
            tails.complete(Partial::new(when, &text[start..], mark), index + 1, &mut lines);
        }
    }
    (lines, scope - at_line_start)
}

/// What a line becomes when its lazy pieces are worked out by one step.
pub(super) fn force(line: &Line) -> Vec<Line> {
    let (mut pieces, mut forced, mut decided) = (Vec::new(), Vec::new(), line.when);
    for piece in line.pieces(line.when).iter().filter(|piece| !piece.when.is_false()) {
        match piece.force() {
            Ok(parts) => pieces.extend(parts),
            Err(_) if !decided.intersects(piece.when) => {}
            Err(reason) => {
                let end = End::Undecided(Rc::new((line.rest().into(), reason)));
                forced.push(Line { end, ..line.under(decided & piece.when) });
                decided -= piece.when;
            }
        }
    }
    forced.extend(lines(&pieces, decided).0);
    forced
}

fn starts_with_break(piece: &Piece) -> bool {
    matches!(piece.literal().map(Str::as_bytes), Some([b'\n', ..] | [b'\r', b'\n', ..]))
}

fn mark_of(piece: &Piece, offset: usize) -> Mark {
    Mark { offset, site: piece.site, origin: piece.origin }
}

fn without_return(text: Str) -> Str {
    if text.ends_with(b"\r") { text.slice(0..text.len() - 1) } else { text }
}

/// The bytes before the first line break, and whether there is one.
fn first_line(text: &Str) -> (Str, bool) {
    match memchr::memchr(b'\n', text) {
        Some(end) => (without_return(text.slice(0..end)), true),
        None => (text.clone(), false),
    }
}

/// A line as far as it has been followed.
#[derive(Clone)]
struct Partial {
    when: Cond,
    text: Vec<u8>,
    marks: Marks,
    progress: Progress,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Growing,
    Complete,
    /// Left open before the piece with this index.
    Cut(usize),
}

impl Partial {
    fn new(when: Cond, text: &[u8], mark: Mark) -> Partial {
        Partial { when, text: text.into(), marks: smallvec![mark], progress: Progress::Growing }
    }

    /// Equal text from different inputs stays apart, so that each input is traced.
    fn is_like(&self, other: &Partial) -> bool {
        let origins = |marks| <[Mark]>::iter(marks).map(|mark| mark.origin).filter(|o| o.is_some());
        (self.progress, &self.text) == (other.progress, &other.text)
            && origins(&self.marks).eq(origins(&other.marks))
    }

    /// Whether enough is known to place the line in its document.
    fn shows_structure(&self) -> bool {
        self.text.iter().any(|byte| !b" -".contains(byte)) && !self.text.ends_with(b":")
    }

    /// Applies a change where `when` holds, splitting the line if that is only in part.
    fn change(&mut self, when: Cond, split: &mut Vec<Partial>, change: impl FnOnce(&mut Partial)) {
        if self.progress != Progress::Growing || !self.when.intersects(when) {
            return;
        }
        if self.when.implies(when) {
            return change(self);
        }
        let mut changed = Partial { when: self.when & when, ..self.clone() };
        change(&mut changed);
        split.push(changed);
        self.when -= when;
    }
}

/// Follows lines that go on beyond the piece in which they start.
struct Tails<'a> {
    pieces: Vec<&'a Piece>,
    /// Where the text from each piece on is empty or starts with a line break. It spares each line of
    /// a long conditional list a walk through all the later ones.
    breaks: Vec<OnceCell<Cond>>,
    /// The effort up to which any line is followed.
    deadline: usize,
}

impl<'a> Tails<'a> {
    fn new(pieces: &'a [Piece], scope: Cond) -> Tails<'a> {
        let matters = |piece: &&Piece| {
            piece.literal().is_none_or(|text| !text.is_empty()) && piece.when.intersects(scope)
        };
        let pieces: Vec<&Piece> = pieces.iter().filter(matters).collect();
        Tails {
            breaks: vec![OnceCell::new(); pieces.len()],
            pieces,
            deadline: effort() + TEXT_WORK,
        }
    }

    /// A condition that agrees with `breaks[index]` where `when` holds.
    fn breaks(&self, index: usize, when: Cond) -> Cond {
        if when.implies(self.pieces[index].when) {
            return starts_with_break(self.pieces[index]).into();
        }
        let is_settled =
            |&at: &usize| self.breaks[at].get().is_some() || self.pieces[at].when.is_true();
        let end =
            (index..self.pieces.len()).find(is_settled).map_or(self.pieces.len(), |at| at + 1);
        (index..end).rev().fold(Cond::TRUE, |later, at| {
            let piece = self.pieces[at];
            *self.breaks[at].get_or_init(|| match starts_with_break(piece) {
                true => later | piece.when,
                false => later - piece.when,
            })
        })
    }

    fn complete(&self, start: Partial, from: usize, lines: &mut Vec<Line>) {
        if start.when.is_false() {
            return;
        }
        let (mut variants, was_too_much) = self.follow(start.clone(), from, false);
        if was_too_much {
            variants = self.follow(start, from, true).0;
        }
        lines.extend(variants.into_iter().map(|Partial { when, text, marks, progress }| {
            match progress {
                Progress::Cut(index) => {
                    Line { when, text: text.into(), marks, end: End::Open(self.rest(when, index)) }
                }
                _ => Line { when, text: without_return(text.into()), marks, end: End::Break },
            }
        }));
    }

    /// The variants of a line. They are cut at a lazy piece, beyond the budget, and if `thrifty`, as
    /// soon as they show their structure. Also tells whether the budget was passed.
    fn follow(&self, start: Partial, from: usize, thrifty: bool) -> (Vec<Partial>, bool) {
        let (mut variants, mut split, deadline) =
            (vec![start], Vec::new(), self.deadline.max(effort() + LINE_WORK));
        let mut is_over_budget = false;
        for (index, piece) in self.pieces.iter().enumerate().skip(from) {
            for variant in variants.iter_mut().filter(|it| it.progress == Progress::Growing) {
                let varies = |variant: &Partial| {
                    variant.when.intersects(piece.when) && !variant.when.implies(piece.when)
                };
                if is_over_budget || (thrifty && variant.shows_structure() && varies(variant)) {
                    variant.change(Cond::TRUE, &mut split, |v| v.progress = Progress::Cut(index));
                }
                let breaks = self.breaks(index, variant.when);
                variant.change(breaks, &mut split, |v| v.progress = Progress::Complete);
                variant.change(piece.when, &mut split, |variant| extend(variant, piece, index));
            }
            if variants.len() + split.len() > 1 {
                variants = join_alike(variants.into_iter().chain(split.drain(..)));
                is_over_budget |= variants.len() > VARIANTS
                    || variants.len() > FEW_VARIANTS && effort() > deadline;
            }
            if variants.iter().all(|variant| variant.progress != Progress::Growing) {
                break;
            }
        }
        (variants, is_over_budget)
    }

    /// The pieces from `from` to the end of the line.
    fn rest(&self, mut open: Cond, from: usize) -> Rc<[Piece]> {
        let mut rest = Vec::new();
        for (index, piece) in self.pieces.iter().enumerate().skip(from) {
            if open.is_false() || open.implies(self.breaks(index, open)) {
                break;
            }
            let mut part = piece.with_condition(open & piece.when);
            if let Some((text, true)) = piece.literal().map(first_line) {
                part = part.with_literal(text);
                open -= piece.when;
            }
            if !part.when.is_false() {
                rest.push(part);
            }
        }
        rest.into()
    }
}

fn extend(variant: &mut Partial, piece: &Piece, index: usize) {
    variant.marks.push(mark_of(piece, variant.text.len()));
    let Some((text, ends)) = piece.literal().map(first_line) else {
        variant.progress = Progress::Cut(index);
        return;
    };
    variant.text.extend_from_slice(&text);
    if ends {
        variant.progress = Progress::Complete;
    }
}

fn join_alike(variants: impl Iterator<Item = Partial>) -> Vec<Partial> {
    let mut joined: Vec<Partial> = Vec::new();
    for variant in variants {
        match joined.iter_mut().find(|known| known.is_like(&variant)) {
            Some(known) => known.when |= variant.when,
            None => joined.push(variant),
        }
    }
    joined
}
