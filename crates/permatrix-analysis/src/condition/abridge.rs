//! A long condition, cut down to its shortest sufficient cases.

use permatrix_cond::Formula;

use super::{Check, Condition, Literal, Test};
use crate::ValuesPath;

type Part = Formula<Literal>;
/// Whether a case is to be shown before shorter ones.
type Preference<'a> = &'a dyn Fn(&Condition) -> bool;

/// What " and " and a pair of brackets take.
const JOINT: usize = 6;

impl Condition {
    /// Some of its cases in about `room` characters, with `…` where others were left out. Wherever
    /// the result holds, so does the whole. `None` if it fits, or has no case to spare.
    pub fn abridged(&self, room: usize, is_preferred: Preference<'_>) -> Option<Condition> {
        let short = fit(&self.0, room, is_preferred);
        (length(&short) < length(&self.0)).then_some(Condition(short))
    }
}

fn length(part: &Part) -> usize {
    Condition(part.clone()).to_string().chars().count()
}

fn ellipsis() -> Part {
    Test::Value(ValuesPath::default().join("…"), Check::Filled).is(true)
}

fn fit(part: &Part, room: usize, is_preferred: Preference<'_>) -> Part {
    match part {
        Formula::All(parts) if length(part) > room => all(parts, room, is_preferred),
        Formula::Any(parts) if length(part) > room => any(parts, room, is_preferred),
        _ => part.clone(),
    }
}

/// Every conjunct stays. The room that their shortest forms leave goes to making some of them whole.
fn all(parts: &[Part], room: usize, is_preferred: Preference<'_>) -> Part {
    let mut kept: Vec<(Part, &Part)> =
        parts.iter().map(|part| (fit(part, 0, is_preferred), part)).collect();
    let mut spare = room.saturating_sub(kept.iter().map(|it| length(&it.0) + JOINT).sum());
    let mut by_length: Vec<_> = kept.iter_mut().collect();
    by_length.sort_by_cached_key(|(_, whole)| length(whole));
    for (short, whole) in by_length {
        let growth = length(whole).saturating_sub(length(short));
        if growth <= spare {
            (*short, spare) = (whole.clone(), spare - growth);
        }
    }
    Formula::all(kept.into_iter().map(|(short, _)| short))
}

fn any(parts: &[Part], room: usize, is_preferred: Preference<'_>) -> Part {
    let mut cases: Vec<(Part, &Part)> =
        parts.iter().map(|part| (fit(part, 0, is_preferred), part)).collect();
    cases.sort_by_cached_key(|(short, whole)| {
        (!is_preferred(&Condition((*whole).clone())), length(short))
    });
    let (mut kept, mut spare) = (Vec::new(), room);
    for (short, whole) in cases {
        let case = if length(whole) + JOINT <= spare { whole.clone() } else { short };
        if kept.is_empty() || length(&case) + JOINT <= spare {
            spare = spare.saturating_sub(length(&case) + JOINT);
            kept.push(case);
        }
    }
    let rest = (kept.len() < parts.len()).then(ellipsis);
    Formula::any(kept.into_iter().chain(rest))
}
