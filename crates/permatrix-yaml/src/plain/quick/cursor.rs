//! The quick reader's place in the text.

/// A position in text whose only line break is `\n`.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    rest: &'a str,
    line: usize,
    column: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(text: &'a str) -> Cursor<'a> {
        Cursor { rest: text, line: 0, column: 0 }
    }

    pub(super) fn rest(&self) -> &'a str {
        self.rest
    }

    pub(super) fn line(&self) -> usize {
        self.line
    }

    pub(super) fn column(&self) -> usize {
        self.column
    }

    /// The column, unless the text has ended.
    pub(super) fn indent(&self) -> Option<usize> {
        self.peek().map(|_| self.column)
    }

    pub(super) fn peek(&self) -> Option<u8> {
        self.rest.bytes().next()
    }

    pub(super) fn is_at_blank(&self) -> bool {
        matches!(self.peek(), None | Some(b' ' | b'\n'))
    }

    pub(super) fn is_at_dash(&self) -> bool {
        matches!(self.rest.as_bytes(), [b'-'] | [b'-', b' ' | b'\n', ..])
    }

    /// Whether a `---` or `...` starts the line here.
    pub(super) fn is_at_marker(&self) -> bool {
        self.column == 0 && (self.rest.starts_with("---") || self.rest.starts_with("..."))
    }

    /// Moves within the line, and gives what it passed.
    pub(super) fn advance(&mut self, bytes: usize) -> &'a str {
        let passed;
        (passed, self.rest) = self.rest.split_at(bytes);
        self.column += bytes;
        passed
    }

    pub(super) fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.advance(usize::from(found));
        if found && byte == b'\n' {
            (self.line, self.column) = (self.line + 1, 0);
        }
        found
    }

    pub(super) fn spaces(&self) -> usize {
        self.rest.bytes().take_while(|byte| *byte == b' ').count()
    }

    pub(super) fn skip_spaces(&mut self) {
        self.advance(self.spaces());
    }

    pub(super) fn rest_of_line(&mut self) -> &'a str {
        self.advance(memchr::memchr(b'\n', self.rest.as_bytes()).unwrap_or(self.rest.len()))
    }

    /// Skips spaces and a comment, and tells whether the line ends there.
    pub(super) fn skip_to_line_end(&mut self) -> bool {
        self.skip_spaces();
        if self.peek() == Some(b'#') {
            self.rest_of_line();
        }
        self.is_at_blank()
    }

    /// Skips spaces, comments and line breaks.
    pub(super) fn skip_filler(&mut self) {
        while self.skip_to_line_end() && self.eat(b'\n') {}
    }

    /// Goes to the next line with content, unless this one has more.
    pub(super) fn finish_line(&mut self) -> Option<()> {
        self.skip_to_line_end().then(|| self.skip_filler())
    }

    /// Skips spaces and line breaks, and counts the breaks.
    pub(super) fn skip_breaks(&mut self) -> usize {
        let first = self.line;
        self.skip_spaces();
        while self.eat(b'\n') {
            self.skip_spaces();
        }
        self.line - first
    }
}
