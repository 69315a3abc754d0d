//! Tests of guarded text, made in one pass over its pieces.

use std::collections::BTreeMap;

use memchr::memmem;
use permatrix_value::{Cond, Text, Undecided};

/// Runs an automaton over the text in all configurations, and returns where it ends in state `goal`.
fn reaches(
    text: &Text,
    context: Cond,
    goal: usize,
    step: impl Fn(usize, &[u8]) -> Option<usize>,
) -> Result<Cond, Undecided> {
    let mut states = BTreeMap::from([(0, Cond::TRUE)]);
    for piece in text.forced(context)? {
        let Some(bytes) = piece.literal() else { continue };
        for (state, when) in std::mem::take(&mut states) {
            let cases = match step(state, bytes) {
                Some(next) if next == state => [(Some(state), when), (None, Cond::FALSE)],
                next => [(next, when & piece.when), (Some(state), when - piece.when)],
            };
            for (state, when) in cases.into_iter().filter_map(|(state, when)| Some((state?, when)))
            {
                if !when.is_false() {
                    *states.entry(state).or_insert(Cond::FALSE) |= when;
                }
            }
        }
    }
    Ok(states.get(&goal).copied().unwrap_or(Cond::FALSE))
}

pub(crate) fn equals(text: &Text, wanted: &[u8], context: Cond) -> Result<Cond, Undecided> {
    reaches(text, context, wanted.len(), |matched, bytes| {
        wanted[matched..].starts_with(bytes).then(|| matched + bytes.len())
    })
}

pub(crate) fn starts_with(text: &Text, prefix: &[u8], context: Cond) -> Result<Cond, Undecided> {
    reaches(text, context, prefix.len(), |matched, bytes| {
        let length = bytes.len().min(prefix.len() - matched);
        prefix[matched..].starts_with(&bytes[..length]).then_some(matched + length)
    })
}

pub(crate) fn contains(text: &Text, needle: &[u8], context: Cond) -> Result<Cond, Undecided> {
    reaches(text, context, needle.len(), |matched, bytes| {
        let seen = [&needle[..matched], bytes].concat();
        memmem::find(&seen, needle).map_or_else(|| overlap(&seen, needle), |_| Some(needle.len()))
    })
}

pub(crate) fn ends_with(text: &Text, suffix: &[u8], context: Cond) -> Result<Cond, Undecided> {
    reaches(text, context, suffix.len(), |matched, bytes| {
        overlap(&[&suffix[..matched], bytes].concat(), suffix)
    })
}

/// The longest start of `needle` with which `seen` ends.
fn overlap(seen: &[u8], needle: &[u8]) -> Option<usize> {
    (0..=needle.len()).rev().find(|&length| seen.ends_with(&needle[..length]))
}
