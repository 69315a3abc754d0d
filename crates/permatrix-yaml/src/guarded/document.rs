//! Documents of guarded text, and what can be asked of them.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::BTreeSet;

use permatrix_cond::Configuration;
use permatrix_value::{Body, Cond, MAX_DEPTH, Origin, Piece, Site, Str, Text};
use smallvec::smallvec;

use super::VARIANTS;
use super::fragment::Fragment;
use super::line::{End, Line, Mark};
use super::lines::{force, lines, lines_of_file};
use super::reader::Reader;
use super::split::split;
use super::tokens::{Tokens, tokens};
use crate::error::SyntaxError;
use crate::node::Node;
use crate::select::Select;

/// The most variants of one node that are searched for syntax errors.
const CHECKED_VARIANTS: usize = 32;

/// One document of a template's output, in every configuration that has it.
#[derive(Clone, Debug)]
pub struct Document {
    pub when: Cond,
    pub site: Site,
    lines: Vec<Line>,
    /// Those of `lines`, kept because a document is read once for each selection.
    tokens: OnceCell<Tokens>,
}

/// The documents of one template's output, as Helm splits it. Text that cannot be worked out, and may
/// hold separators, makes one document that reads as unknown.
pub fn documents(text: &Text, context: Cond) -> Vec<Document> {
    let groups = split(lines_of_file(text.pieces(), context), context).into_iter();
    groups
        .map(|group| Document {
            when: group.when,
            site: group.content[0].site(),
            lines: group.content,
            tokens: OnceCell::new(),
        })
        .collect()
}

/// The first document, as `fromYaml` reads it, and where the text is invalid YAML. There the node is
/// meaningless.
pub fn read(text: &Text, context: Cond) -> (Node, Cond) {
    let site = text.pieces().first().map(|piece| piece.site).unwrap_or_default();
    if context.is_false() {
        return (Node::null(site), Cond::FALSE);
    }
    let (mut lines, unbroken) =
        lines(&forced(text.pieces().to_vec(), |when| when.intersects(context)), context);
    if !unbroken.is_false() {
        let marks = smallvec![Mark { site, ..Mark::default() }];
        lines.push(Line { when: unbroken, text: Str::default(), marks, end: End::Unbroken });
    }
    let document = Document { when: context, site, lines, tokens: OnceCell::new() };
    let (node, faults) = document.settle(&Select::All, VARIANTS, |_| true);
    (node, Cond::any(faults.iter().map(|fault| fault.when)))
}

/// The relevant pieces, with each lazy one worked out if it can be.
fn forced(mut pending: Vec<Piece>, is_relevant: impl Fn(Cond) -> bool) -> Vec<Piece> {
    let mut pieces = Vec::with_capacity(pending.len());
    pending.reverse();
    while let Some(piece) = pending.pop() {
        if is_relevant(piece.when) {
            match piece.literal().is_none().then(|| piece.force()) {
                Some(Ok(parts)) => pending.extend(parts.into_iter().rev()),
                _ => pieces.push(piece),
            }
        }
    }
    pieces
}

/// Helm's parser takes UTF-16 after a byte order mark, but such text cannot be cut into lines bytewise.
fn unknown_where_utf16(
    lines: &[Line],
    node: Node,
    mut faults: Vec<SyntaxError>,
) -> (Node, Vec<SyntaxError>) {
    let is_marked = |line: &&Line| matches!(line.text[..], [0xfe, 0xff, ..] | [0xff, 0xfe, ..]);
    let Some(first) = lines.iter().find(is_marked) else { return (node, faults) };
    let when = Cond::any(lines.iter().filter(is_marked).map(|line| line.when));
    faults.iter_mut().for_each(|fault| fault.when -= when);
    faults.retain(|fault| !fault.when.is_false());
    let unknown = Node::unknown(first.site(), "this YAML is in UTF-16");
    (Node::choice(node.site, vec![(when, unknown), (!when, node)]), faults)
}

impl Document {
    /// The selected parts. Where the document is invalid YAML, they are unknown or meaningless.
    pub fn read(&self, select: &Select) -> Node {
        self.tokens.get_or_init(|| tokens(&self.lines, self.when));
        self.settle(select, VARIANTS, |_| true).0
    }

    /// Whether a line has one of the words, in any configuration.
    pub fn mentions(&self, words: &[&str]) -> bool {
        self.lines.iter().any(|line| line.mentions(words))
    }

    /// The document with fewer variants: whatever decides no line with one of the words stays at its baseline.
    pub fn about(&self, words: &[&str]) -> Document {
        let telling = self.lines.iter().filter(|line| line.mentions(words)).map(|line| line.when);
        let kept = BTreeSet::from_iter(telling.chain([self.when]).flat_map(Cond::dimensions));
        let narrowed = |line: &Line| {
            line.under(line.when.at_baseline(&Vec::from_iter(&line.when.dimensions() - &kept)))
        };
        let lines = self.lines.iter().map(narrowed).filter(|line| !line.when.is_false()).collect();
        Document { when: self.when, site: self.site, lines, tokens: OnceCell::new() }
    }

    /// The lines that an input starts. Such an input may be meant to hold YAML.
    pub fn printed_lines(&self) -> impl Iterator<Item = (Cond, Site, Origin)> {
        let start = |line: &Line| {
            let (site, origin) = line.place(line.indent()..line.indent());
            (origin.is_some() && line.indent() < line.text.len())
                .then_some((line.when, site, origin))
        };
        self.lines.iter().filter_map(start)
    }

    /// Conditions under which the document is invalid YAML. Of the lazy pieces, only serialised values
    /// are searched, so there may be more.
    pub fn syntax_errors(&self) -> Vec<SyntaxError> {
        let is_serialized = |piece: &Piece| matches!(&piece.body, Body::Lazy { text, .. } if text.serialized().is_some());
        let (_, faults) = self
            .settle(&Select::All, CHECKED_VARIANTS, |line| line.rest().iter().any(is_serialized));
        let mut errors: Vec<SyntaxError> = Vec::new();
        for fault in faults {
            let Some(message) = self.confirm(fault.when) else { continue };
            match errors.iter_mut().find(|known| known.site == fault.site) {
                Some(known) => known.when |= fault.when,
                None => errors.push(SyntaxError { message, ..fault }),
            }
        }
        errors
    }

    /// Reads the document until no lazy piece that may be forced is in the way.
    fn settle(
        &self,
        select: &Select,
        budget: usize,
        may_force: impl Fn(&Line) -> bool,
    ) -> (Node, Vec<SyntaxError>) {
        let (mut lines, mut rounds) = (Cow::Borrowed(&self.lines[..]), 0);
        loop {
            let mut reader = Reader::new(&lines, budget);
            let known = self.tokens.get().filter(|_| rounds == 0);
            let found = known.map_or_else(|| Cow::Owned(tokens(&lines, self.when)), Cow::Borrowed);
            let node = reader.document(&found, self.when, select, self.site);
            let Reader { mut wanted, faults, .. } = reader;
            wanted.retain(|index| may_force(&lines[*index]));
            if wanted.is_empty() || rounds == MAX_DEPTH {
                return unknown_where_utf16(&lines, node, faults);
            }
            let mut next = Vec::with_capacity(lines.len());
            for (index, line) in lines.iter().enumerate() {
                if wanted.contains(&index) {
                    next.extend(force(line))
                } else {
                    next.push(line.clone())
                }
            }
            (lines, rounds) = (next.into(), rounds + 1);
        }
    }

    /// What the real parser says of the whole document in one of these configurations, if it fails.
    fn confirm(&self, when: Cond) -> Option<String> {
        let witness = when.cheapest(|_, _| 1)?;
        let lines = self.lines_at(&witness);
        let (_, error) =
            Fragment(lines.iter().map(|line| (line, 0)).collect()).parse(false).err()?;
        (!error.is_limit).then_some(error.message)
    }

    /// The lines of one configuration. What cannot be worked out, such as a hash, is left out.
    fn lines_at(&self, configuration: &Configuration) -> Vec<Line> {
        let present = self.lines.iter().filter(|line| line.when.holds(configuration));
        let pieces = present.flat_map(|line| line.pieces(Cond::TRUE)).collect();
        let mut pieces = forced(pieces, |when| when.holds(configuration));
        pieces.retain(|piece| piece.literal().is_some());
        pieces.iter_mut().for_each(|piece| piece.when = Cond::TRUE);
        lines(&pieces, Cond::TRUE).0
    }
}
