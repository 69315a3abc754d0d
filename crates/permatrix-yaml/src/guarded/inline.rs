//! Just enough of YAML's scanner to know where quotes, brackets and comments end. It goes byte by byte,
//! so it can stop at the end of a piece and resume in each piece that may follow.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Mode {
    #[default]
    Between,
    Plain,
    /// White space after a plain scalar, which may yet go on.
    Gap,
    /// After a colon that the next byte makes either an indicator or text.
    Colon,
    SingleQuoted,
    DoubleQuoted,
    Escape,
    Comment,
    /// The name of an anchor or alias.
    Name,
    Tag,
    /// The first line of a block scalar.
    Header,
    /// The same after a `+`, which keeps blank lines at the scalar's end.
    KeepingHeader,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Inline {
    pub mode: Mode,
    /// How many brackets are open.
    pub depth: u32,
    /// Whether there was more than tags, anchors and comments.
    pub has_content: bool,
}

pub(super) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n')
}

pub(super) fn is_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

impl Inline {
    pub(super) fn is_quoted(&self) -> bool {
        matches!(self.mode, Mode::SingleQuoted | Mode::DoubleQuoted | Mode::Escape)
    }

    /// Whether the next line goes on with this value, however it is indented.
    pub(super) fn is_open(&self) -> bool {
        self.depth > 0 || self.is_quoted()
    }

    pub(super) fn after(mut self, bytes: &[u8]) -> Inline {
        bytes.iter().for_each(|byte| self.step(*byte));
        self
    }

    /// The length of the key at the start of the text, with its colon.
    pub(super) fn key_length(text: &[u8], is_complete: bool) -> Option<usize> {
        let mut inline = Inline::default();
        text.iter().chain(is_complete.then_some(&b'\n')).position(|byte| {
            let ends_key = inline.mode == Mode::Colon && inline.depth == 0 && is_blank(*byte);
            inline.step(*byte);
            ends_key
        })
    }

    #[inline]
    pub(super) fn step(&mut self, byte: u8) {
        self.mode = match (self.mode, byte) {
            (Mode::SingleQuoted, b'\'') | (Mode::DoubleQuoted, b'"') => Mode::Between,
            (Mode::DoubleQuoted, b'\\') => Mode::Escape,
            (Mode::Escape, _) => Mode::DoubleQuoted,
            (Mode::Comment, b'\n') => Mode::Between,
            (Mode::Header, b'+') => Mode::KeepingHeader,
            (Mode::Colon | Mode::Tag, _) if is_blank(byte) => Mode::Between,
            (Mode::Name, _) if is_name(byte) => Mode::Name,
            (Mode::Between | Mode::Name, _) => self.start_token(byte),
            (Mode::Gap, b'#') => Mode::Comment,
            (Mode::Plain | Mode::Gap | Mode::Colon, _) => match byte {
                b':' => Mode::Colon,
                b',' | b'[' | b']' | b'{' | b'}' | b'?' if self.depth > 0 => self.start_token(byte),
                _ if is_blank(byte) => Mode::Gap,
                _ => Mode::Plain,
            },
            (unchanged, _) => unchanged,
        };
    }

    fn start_token(&mut self, byte: u8) -> Mode {
        self.has_content |= !is_blank(byte) && !matches!(byte, b'#' | b'&' | b'!');
        match byte {
            b'[' | b'{' => self.depth += 1,
            b']' | b'}' => self.depth = self.depth.saturating_sub(1),
            b',' | b':' | b'?' if self.depth > 0 => {}
            b' ' | b'\t' | b'\n' => {}
            b'#' => return Mode::Comment,
            b'\'' => return Mode::SingleQuoted,
            b'"' => return Mode::DoubleQuoted,
            b'&' | b'*' => return Mode::Name,
            b'!' => return Mode::Tag,
            b':' => return Mode::Colon,
            b'|' | b'>' if self.depth == 0 => return Mode::Header,
            _ => return Mode::Plain,
        }
        Mode::Between
    }
}
