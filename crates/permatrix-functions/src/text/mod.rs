//! Functions on strings. As in Go, a string is bytes, and lengths and positions count bytes.

pub(crate) mod case;
pub(crate) mod edit;
pub(crate) mod escape;
pub(crate) mod layout;
pub(crate) mod split;
mod unicode;

/// The characters as Go reads them: each invalid byte is one U+FFFD.
pub(crate) fn runes(text: &[u8]) -> impl Iterator<Item = char> {
    text.utf8_chunks().flat_map(|chunk| {
        chunk.valid().chars().chain(chunk.invalid().iter().map(|_| char::REPLACEMENT_CHARACTER))
    })
}

/// The bytes of each of [`runes`].
pub(crate) fn rune_bytes(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (character, length) = bstr::decode_utf8(text);
        text.split_off(..if character.is_some() { length } else { 1 })
    })
}
