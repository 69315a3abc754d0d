//! From the lines of a document to the dashes, keys and values that give it structure.
//!
//! A lazy piece that is not worked out is taken to close the quotes and brackets that it opens.

use std::cell::LazyCell;

use permatrix_value::Cond;

use super::inline::{Inline, Mode, is_blank, is_name};
use super::line::{End, Line};
use super::states::States;
use crate::plain::is_ordinary_text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum TokenRole {
    Dash,
    /// A key of this length, with its colon.
    Key(usize),
    /// The start of anything else: a scalar, a bracket, an explicit key, or text not worked out.
    Value,
    /// A further line of a scalar or a flow collection.
    More,
    /// The dash or key whose value is being read.
    Head,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub when: Cond,
    pub line: usize,
    pub column: usize,
    pub role: TokenRole,
    pub starts_line: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Tokens {
    pub list: Vec<Token>,
    /// Where the tokens cannot be trusted, so that only the real parser can tell.
    pub irregular: Cond,
    /// Where a quote or bracket is never closed.
    pub unclosed: Cond,
}

/// `floor` is the least indent of a line that is inside the latest key or dash.
#[derive(Clone, Copy, PartialEq)]
enum State {
    Start,
    AwaitingValue { floor: usize },
    AfterValue { floor: usize, kind: ValueKind },
    Open { floor: usize, inline: Inline },
    Ended,
}

impl State {
    /// Whether a blank line or comment means nothing, if no line up to the next content is indented further.
    fn skips_filler(self, indent: impl Fn() -> usize) -> bool {
        match self {
            State::Open { .. } => false,
            State::AfterValue { floor, kind: ValueKind::BlockScalar { keeps_blanks } } => {
                !keeps_blanks && indent() < floor
            }
            _ => true,
        }
    }

    /// Whether a line with this indent is structure, and no further line of a value.
    fn ends_before(self, indent: usize) -> bool {
        match self {
            State::Start | State::AwaitingValue { .. } => true,
            State::AfterValue { floor, .. } => indent < floor,
            State::Open { .. } | State::Ended => false,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum ValueKind {
    Inline,
    BlockScalar {
        keeps_blanks: bool,
    },
    /// Not all of it is known, so the deeper lines may have a structure of their own.
    Unseen,
}

pub(super) fn tokens(lines: &[Line], scope: Cond) -> Tokens {
    let tokens = Tokens { list: Vec::new(), irregular: Cond::FALSE, unclosed: Cond::FALSE };
    let mut lexer = Lexer { lines, tokens, index: 0, when: scope, starts_line: true };
    let mut states = States::new(scope, State::Start);
    let indents = LazyCell::new(|| indents_ahead(lines));
    for (index, line) in lines.iter().enumerate() {
        let rest = line.rest().iter().filter_map(|piece| piece.literal());
        if !rest.chain([&line.text]).all(|text| is_ordinary_text(text)) {
            lexer.tokens.irregular |= line.when;
        }
        let skips = |state: State| state.skips_filler(|| indents[index]);
        if is_filler(line) && line.is_complete() && states.all(skips) {
            continue;
        }
        states.expect(line.when, |state| state.ends_before(line.indent()) && starts_member(line));
        let (first, has_cases) = (lexer.tokens.list.len(), states.under(line.when).len() > 1);
        let mut advance = |when, state| {
            (lexer.index, lexer.when, lexer.starts_line) = (index, when, true);
            lexer.line(state)
        };
        if line.is_complete() {
            states.step(line.when, |when, state| closed(advance(when, state)));
        } else {
            states.branch(line.when, |when, state| after_rest(line, when, advance(when, state)));
        }
        if has_cases {
            join_equal(&mut lexer.tokens.list, first);
        }
        if let Some(indent) = line.hidden_indent() {
            states.step(line.when, |when, state| lexer.hidden_lines(when, indent, state));
        }
    }
    if !states.all(|state| !matches!(state, State::Open { .. })) {
        let open = states.finish().filter(|(_, state)| matches!(state, State::Open { .. }));
        lexer.tokens.unclosed |= Cond::any(open.map(|(when, _)| when));
    }
    lexer.tokens
}

/// For each line, the most that it or any line up to the next content may be indented.
fn indents_ahead(lines: &[Line]) -> Vec<usize> {
    // The later lines that may come first, the nearest last. Each has the greatest indent from there on.
    let mut ahead: Vec<(Cond, usize)> = Vec::new();
    let mut indents = vec![0; lines.len()];
    for (index, line) in lines.iter().enumerate().rev() {
        let is_all_space = line.indent() == line.text.len();
        let is_unknown = is_all_space && !matches!(line.end, End::Break);
        let own = if is_unknown { usize::MAX } else { line.indent() };
        let is_content = !is_all_space && !is_filler(line);
        while ahead.pop_if(|(when, _)| is_content && when.implies(line.when)).is_some() {}
        indents[index] = own.max(ahead.last().map_or(0, |(_, indent)| *indent));
        ahead.push((line.when, indents[index]));
    }
    indents
}

/// A line is read once for each state before it, mostly with the same result.
fn join_equal(tokens: &mut Vec<Token>, first: usize) {
    let identity = |token: &Token| (token.line, token.column, token.role, token.starts_line);
    let mut latest = tokens.split_off(first);
    latest.sort_by_key(identity);
    latest.dedup_by(|later, earlier| {
        let equal = identity(later) == identity(earlier);
        if equal {
            earlier.when |= later.when;
        }
        equal
    });
    tokens.append(&mut latest);
}

/// The state after the line break.
fn closed(state: State) -> State {
    let State::Open { floor, inline } = state else { return state };
    match inline.after(b"\n") {
        inline if inline.is_open() => State::Open { floor, inline },
        Inline { has_content: false, .. } => State::AwaitingValue { floor },
        Inline { mode: mode @ (Mode::Header | Mode::KeepingHeader), .. } => {
            let keeps_blanks = mode == Mode::KeepingHeader;
            State::AfterValue { floor, kind: ValueKind::BlockScalar { keeps_blanks } }
        }
        _ => State::AfterValue { floor, kind: ValueKind::Inline },
    }
}

fn after_rest(line: &Line, when: Cond, state: State) -> Vec<(Cond, State)> {
    let State::Open { floor, inline } = state else { return vec![(when, state)] };
    let mut inlines = States::new(when, inline);
    for piece in line.rest() {
        let text = piece.literal().map_or(&b"word"[..], |text| text);
        inlines.step(piece.when & when, |_, inline| inline.after(text));
    }
    let end = |inline| match closed(State::Open { floor, inline }) {
        State::AfterValue { floor, kind: ValueKind::Inline } => {
            State::AfterValue { floor, kind: ValueKind::Unseen }
        }
        state => state,
    };
    inlines.finish().map(|(when, inline)| (when, end(inline))).collect()
}

/// Where the line, read as structure, would leave a quote or bracket open.
fn leaves_open(line: &Line, when: Cond) -> Cond {
    let skipped = line.text.iter().take_while(|byte| b" -?:".contains(byte)).count();
    let start = State::Open { floor: 0, inline: Inline::default().after(&line.text[skipped..]) };
    let ends = after_rest(line, when, start).into_iter();
    Cond::any(ends.filter(|(_, end)| matches!(end, State::Open { .. })).map(|(when, _)| when))
}

struct Lexer<'a> {
    lines: &'a [Line],
    tokens: Tokens,
    index: usize,
    when: Cond,
    starts_line: bool,
}

impl Lexer<'_> {
    fn emit(&mut self, column: usize, role: TokenRole) {
        let starts_line = std::mem::take(&mut self.starts_line);
        self.tokens.list.push(Token {
            when: self.when,
            line: self.index,
            column,
            role,
            starts_line,
        });
    }

    /// Reads the known part of the current line. A value that reaches its end is left `Open`.
    fn line(&mut self, state: State) -> State {
        let line = &self.lines[self.index];
        let indent = line.indent();
        match state {
            State::Ended => state,
            _ if indent == 0 && is_document_marker(&line.text) => self.marker(state),
            State::Open { floor, inline } => {
                self.emit(0, TokenRole::More);
                State::Open { floor, inline: inline.after(&line.text) }
            }
            State::AfterValue { floor, kind: ValueKind::BlockScalar { .. } }
                if indent >= floor || is_filler(line) =>
            {
                self.emit(0, TokenRole::More);
                state
            }
            _ if is_filler(line) => state,
            State::AfterValue { floor, kind } if indent >= floor => {
                if kind == ValueKind::Unseen {
                    self.tokens.irregular |= leaves_open(line, self.when);
                }
                self.recall_fillers();
                self.emit(0, TokenRole::More);
                state
            }
            State::Start => self.structure(indent, 0),
            State::AwaitingValue { floor } | State::AfterValue { floor, .. } => {
                self.structure(indent, floor.min(indent + 1))
            }
        }
    }

    fn marker(&mut self, state: State) -> State {
        let line = &self.lines[self.index];
        let is_bare = line.is_complete() && is_comment_or_empty(line.text[3..].trim_ascii_start());
        match state {
            State::Start if is_bare && line.text[0] == b'-' => {
                return State::AwaitingValue { floor: 0 };
            }
            State::Open { .. } => self.tokens.unclosed |= self.when,
            _ if state == State::Start || !line.is_complete() => self.tokens.irregular |= self.when,
            _ => {}
        }
        State::Ended
    }

    fn structure(&mut self, mut column: usize, mut floor: usize) -> State {
        let line = &self.lines[self.index];
        let (text, is_complete) = (line.text.as_bytes(), line.is_complete());
        let after = |column: usize, skipped: &[u8]| {
            column + text[column..].iter().take_while(|byte| skipped.contains(byte)).count()
        };
        while let [indicator @ (b'-' | b'?' | b':'), rest @ ..] = &text[column..]
            && rest.first().map_or(is_complete, |next| *next == b' ')
        {
            self.emit(column, if *indicator == b'-' { TokenRole::Dash } else { TokenRole::Value });
            (floor, column) = (column + 1, after(column + 1, b" "));
        }
        if let Some(length) = Inline::key_length(&text[column..], is_complete) {
            self.emit(column, TokenRole::Key(length));
            (floor, column) = (column + 1, after(column + length, b" \t"));
        }
        let value = &text[column..];
        if self.starts_line || !is_void(value, is_complete) {
            self.emit(column, TokenRole::Value);
        }
        State::Open { floor, inline: Inline::default().after(value) }
    }

    /// Blank lines and comments matter only if the value before them goes on, as it now does.
    fn recall_fillers(&mut self) {
        let (mut unsettled, first) = (self.when, self.tokens.list.len());
        for (index, line) in self.lines[..self.index].iter().enumerate().rev() {
            if !is_filler(line) {
                unsettled -= line.when;
            } else if unsettled.intersects(line.when) {
                let (when, role) = (unsettled & line.when, TokenRole::More);
                self.tokens.list.push(Token {
                    when,
                    line: index,
                    column: 0,
                    role,
                    starts_line: true,
                });
            }
            if unsettled.is_false() {
                break;
            }
        }
        self.tokens.list[first..].reverse();
    }

    /// Stands for the lines inside a lazy piece, of which only the least indent is known.
    fn hidden_lines(&mut self, when: Cond, indent: usize, state: State) -> State {
        (self.when, self.starts_line) = (when, false);
        match state {
            State::Ended if indent == 0 => self.tokens.irregular |= when,
            State::Ended => {}
            _ => self.emit(indent, TokenRole::Value),
        }
        match state {
            State::AfterValue { floor, .. } if floor <= indent => state,
            State::Open { .. } | State::Ended => state,
            _ => State::AfterValue { floor: indent + 1, kind: ValueKind::Unseen },
        }
    }
}

/// Whether the line begins with a dash or key, which sets a floor of its own.
fn starts_member(line: &Line) -> bool {
    let text = &line.text[line.indent()..];
    !is_filler(line)
        && !is_document_marker(&line.text)
        && (text.starts_with(b"- ") || Inline::key_length(text, line.is_complete()).is_some())
}

fn is_document_marker(text: &[u8]) -> bool {
    (text.starts_with(b"---") || text.starts_with(b"..."))
        && text.get(3).copied().is_none_or(is_blank)
}

fn is_comment_or_empty(text: &[u8]) -> bool {
    text.first().is_none_or(|first| *first == b'#')
}

/// A blank line or a comment.
fn is_filler(line: &Line) -> bool {
    line.text.get(line.indent()).map_or(line.is_complete(), |first| *first == b'#')
}

/// Whether what follows a key or dash leaves its value to the next lines.
fn is_void(text: &[u8], is_complete: bool) -> bool {
    match text {
        [] => is_complete,
        [b'&', name @ ..] => {
            let rest = &name[name.iter().take_while(|byte| is_name(**byte)).count()..];
            let ends_well = rest.first().copied().is_none_or(is_blank);
            is_complete
                && rest.len() < name.len()
                && ends_well
                && is_comment_or_empty(rest.trim_ascii_start())
        }
        _ => is_comment_or_empty(text),
    }
}
