//! The natural order in which Go's YAML writers put keys.

use std::cmp::Ordering;

use super::Dialect;

/// Sorts by binary insertion: the order is not transitive for every set of keys, and the standard
/// sort may panic on that. Keys come in byte order, so most are simply appended.
pub(super) fn sort<T>(entries: Vec<(String, T)>, dialect: Dialect) -> Vec<(String, T)> {
    let mut sorted: Vec<(String, T)> = Vec::with_capacity(entries.len());
    for entry in entries {
        let precedes = |known: &(String, T)| compare(&known.0, &entry.0, dialect).is_le();
        let is_last = sorted.last().is_none_or(precedes);
        let at = if is_last { sorted.len() } else { sorted.partition_point(precedes) };
        sorted.insert(at, entry);
    }
    sorted
}

fn compare(left: &str, right: &str, dialect: Dialect) -> Ordering {
    let difference = left.char_indices().zip(right.chars()).find(|((_, a), b)| a != b);
    let Some(((at, a), b)) = difference else { return left.len().cmp(&right.len()) };
    let shared_digits = || left[..at].bytes().rev().take_while(u8::is_ascii_digit);
    match (a.is_alphabetic(), b.is_alphabetic()) {
        (true, true) => a.cmp(&b),
        (false, false) => {
            let inside_number =
                (a == '0' || b == '0') && shared_digits().any(|digit| digit != b'0');
            let number = |text: &str| {
                let digits = text[at..].bytes().take_while(u8::is_ascii_digit);
                digits.fold((i64::from(inside_number), 0), |(value, length), digit| {
                    (value.wrapping_mul(10).wrapping_add((digit - b'0').into()), length + 1)
                })
            };
            number(left).cmp(&number(right)).then(a.cmp(&b))
        }
        (a, b) if dialect == Dialect::Pretty && shared_digits().next().is_some() => b.cmp(&a),
        (a, b) => a.cmp(&b),
    }
}
