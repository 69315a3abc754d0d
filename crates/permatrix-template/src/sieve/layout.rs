//! Follows the indentation of YAML through pieces of text, to tell what lands beneath a key that nobody reads.

/// No key that is worth knowing is longer.
const MAX_KEY: usize = 200;

/// What is read of the YAML that templates print.
#[derive(Clone, Debug)]
pub struct ReadKeys {
    /// At whatever depth. One that ends in a slash stands for all that start with it.
    pub all: Vec<&'static str>,
    /// Those of lists in which an item counts only for the keys that it has besides its `name`.
    pub sparse_lists: &'static [&'static str],
    /// Each call of `lookup` counts too, whatever comes of it.
    pub lookups: bool,
}

/// Where the output stands.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Pen {
    /// The column just right of the unread key that is open. It is 0 if the key is left of all that is written.
    pub unread: Option<usize>,
    /// The same for the key of a sparse list.
    pub sparse: Option<usize>,
    pub line: LinePart,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum LinePart {
    /// After this many spaces and dashes.
    Margin(usize),
    /// In text that began in this column, and may become a key.
    Key(usize, Vec<u8>),
    ReadValue,
    /// After an unread key, and nothing else.
    UnreadKey,
    UnreadValue,
    /// In a comment, or in a line beneath the unread key.
    Beneath,
}

impl ReadKeys {
    fn has(&self, key: &[u8]) -> bool {
        let is_it = |own: &&str| match own.ends_with('/') {
            true => key.starts_with(own.as_bytes()),
            false => key == own.as_bytes(),
        };
        self.all.iter().any(is_it)
    }

    fn rule_out(&self, written: &[u8]) -> bool {
        let key = match written.trim_ascii() {
            [b'"', inner @ .., b'"'] | [b'\'', inner @ .., b'\''] => inner,
            plain => plain,
        };
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-./".contains(byte);
        key.first().is_some_and(u8::is_ascii_alphabetic)
            && key.iter().all(is_plain)
            && !self.has(key)
    }

    /// Within brackets, one line can hold several keys.
    fn follow_a_comma(&self, text: &[u8]) -> bool {
        let mut entries = text.split(|byte| *byte == b',').skip(1);
        entries.any(|entry| {
            let end = entry.iter().position(|byte| *byte == b':');
            end.is_some_and(|end| {
                self.has(entry[..end].trim_ascii()) || entry[..end].ends_with(b"\"")
            })
        })
    }
}

/// Each method tells whether what it writes may be read.
impl Pen {
    pub const START: Pen = Pen { unread: None, sparse: None, line: LinePart::Margin(0) };
    /// After text of which nothing is known.
    pub const LOST: Pen = Pen { unread: None, sparse: None, line: LinePart::ReadValue };

    pub fn is_beneath(&self, column: usize) -> bool {
        self.unread.is_some_and(|key| column >= key)
    }

    pub fn break_line(&mut self) -> bool {
        let is_text = matches!(self.line, LinePart::Key(..));
        self.line = LinePart::Margin(0);
        is_text
    }

    /// Text that stays within the line.
    pub fn write_unknown(&mut self) -> bool {
        match self.line {
            LinePart::Margin(column) if self.is_beneath(column) => self.line = LinePart::Beneath,
            LinePart::UnreadKey => self.line = LinePart::UnreadValue,
            LinePart::UnreadValue | LinePart::Beneath => {}
            _ => *self = Pen { sparse: self.sparse, ..Pen::LOST },
        }
        self.line == LinePart::ReadValue
    }

    /// A format of `printf`. The letter of a verb passes for a part of the unknown text.
    pub fn write_format(&mut self, format: &[u8], keys: &ReadKeys) -> bool {
        let mut is_read = false;
        for (index, line) in format.split(|byte| *byte == b'\n').enumerate() {
            is_read |= index > 0 && self.break_line();
            for (index, text) in line.split(|byte| *byte == b'%').enumerate() {
                is_read |= index > 0 && self.write_unknown();
                is_read |= self.write(text, keys);
            }
        }
        is_read
    }

    /// Text without a line break.
    pub fn write(&mut self, mut text: &[u8], keys: &ReadKeys) -> bool {
        let mut is_read = false;
        while let Some((&byte, rest)) = text.split_first() {
            let ends_word = rest.first().is_none_or(u8::is_ascii_whitespace);
            match (&mut self.line, byte) {
                // Beneath the unread key, all columns are alike.
                (LinePart::Margin(column), b' ' | b'\t' | b'\r') => {
                    *column = self.unread.unwrap_or(usize::MAX).min(*column + 1)
                }
                (LinePart::Margin(_), b'#') => self.line = LinePart::Beneath,
                (&mut LinePart::Margin(column), _) => {
                    let is_dash = byte == b'-' && ends_word;
                    // A list's items may stand in the column of its key.
                    let depth = column + usize::from(is_dash);
                    let sparse = self.sparse.filter(|key| depth >= *key);
                    *self = match () {
                        _ if self.is_beneath(depth) => Pen { line: LinePart::Beneath, ..*self },
                        _ if is_dash => {
                            Pen { unread: None, sparse, line: LinePart::Margin(column + 1) }
                        }
                        _ => Pen { unread: None, sparse, line: LinePart::Key(column, vec![byte]) },
                    };
                    is_read |= matches!(self.line, LinePart::Margin(_)) && sparse.is_none();
                }
                (LinePart::Key(column, key), b':') if ends_word => {
                    if keys.rule_out(key) || self.sparse.is_some() && key == b"name" {
                        (self.unread, self.line) = (Some(*column + 1), LinePart::UnreadKey);
                    } else {
                        let is_sparse = keys.sparse_lists.iter().any(|it| it.as_bytes() == key);
                        (self.sparse, self.line) =
                            (self.sparse.or(is_sparse.then_some(*column + 1)), LinePart::ReadValue);
                        return true;
                    }
                }
                (LinePart::Key(_, key), _) if byte != b':' && key.len() < MAX_KEY => key.push(byte),
                (LinePart::UnreadKey, b' ' | b'\r') => {}
                (LinePart::UnreadKey | LinePart::UnreadValue, _) if !keys.follow_a_comma(text) => {
                    self.line = LinePart::UnreadValue;
                    break;
                }
                (LinePart::Beneath, _) => break,
                (LinePart::ReadValue, _) => return is_read || !text.trim_ascii().is_empty(),
                _ => {
                    *self = Pen::LOST;
                    return true;
                }
            }
            text = rest;
        }
        is_read || matches!(self.line, LinePart::Key(..))
    }
}
