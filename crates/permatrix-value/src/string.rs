//! Go's strings.

use std::borrow::{Borrow, Cow};
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::{Deref, Range};

use hipstr::HipByt;

/// A Go string: bytes that are usually UTF-8. Cloning and slicing do not copy long strings.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Str(HipByt<'static>);

impl Str {
    pub fn contains_any(&self, words: &[&str]) -> bool {
        words.iter().any(|word| memchr::memmem::find(self, word.as_bytes()).is_some())
    }

    pub fn as_bytes(&self) -> &[u8] {
        self.0.as_slice()
    }

    /// The text, with invalid bytes replaced.
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self)
    }

    /// A part of the string, empty if the range is out of bounds.
    pub fn slice(&self, range: Range<usize>) -> Str {
        self.0.try_slice(range).map(Str).unwrap_or_default()
    }
}

impl Deref for Str {
    type Target = [u8];
    #[inline]
    fn deref(&self) -> &[u8] {
        self.0.as_slice()
    }
}

impl AsRef<[u8]> for Str {
    #[inline]
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl Borrow<[u8]> for Str {
    fn borrow(&self) -> &[u8] {
        self
    }
}

impl Ord for Str {
    /// Byte order. Most keys of a map differ in their first byte, which spares a call to `memcmp`.
    #[inline]
    fn cmp(&self, other: &Str) -> Ordering {
        let (own, other) = (self.as_bytes(), other.as_bytes());
        own.first().cmp(&other.first()).then_with(|| own.cmp(other))
    }
}

impl PartialOrd for Str {
    fn partial_cmp(&self, other: &Str) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Str {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_bytes().hash(state);
    }
}

impl PartialEq<str> for Str {
    fn eq(&self, other: &str) -> bool {
        self.as_bytes() == other.as_bytes()
    }
}

impl PartialEq<&str> for Str {
    fn eq(&self, other: &&str) -> bool {
        self == *other
    }
}

impl From<&[u8]> for Str {
    fn from(bytes: &[u8]) -> Str {
        Str(bytes.into())
    }
}

impl From<Vec<u8>> for Str {
    fn from(bytes: Vec<u8>) -> Str {
        Str(bytes.into())
    }
}

impl From<&str> for Str {
    fn from(text: &str) -> Str {
        text.as_bytes().into()
    }
}

impl From<String> for Str {
    fn from(text: String) -> Str {
        text.into_bytes().into()
    }
}

impl fmt::Display for Str {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text().fmt(formatter)
    }
}

impl fmt::Debug for Str {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.text(), formatter)
    }
}
