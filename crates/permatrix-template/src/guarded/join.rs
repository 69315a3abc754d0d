//! Joins a new value, valid under a condition, with the old one.

use std::collections::BTreeSet;
use std::iter::zip;

use permatrix_value::{
    Body, Cond, Data, List, Map, MapKind, Origin, Piece, Site, Str, Text, Value,
};
use smallvec::SmallVec;

use super::expand::VariantLimit;

/// A string with more alternatives than this is kept as guarded text, where appending does not double it.
const MAX_STRING_ALTERNATIVES: usize = 16;

/// `new` where `when` holds and `old` elsewhere. Lists and texts share what they have in common, so that
/// growing one under `n` independent conditions costs `n`.
pub(crate) fn join(when: Cond, new: Value, old: Value) -> Value {
    if when.is_true() {
        return new;
    }
    let is_text = |value: &Value| matches!(value.data, Data::Text(_));
    let count = |value: &Value| value.alternatives(Cond::TRUE).count();
    let is_traced =
        |value: &Value| value.alternatives(Cond::TRUE).all(|(_, it)| it.origin.is_some());
    // As pieces of one text they could no longer be told apart in a test.
    let most = if is_traced(&new) && is_traced(&old) {
        VariantLimit::WATCHED.variants
    } else {
        MAX_STRING_ALTERNATIVES
    };
    let is_long = is_text(&new) || is_text(&old) || count(&new) + count(&old) > most;
    is_long
        .then(|| join_texts(when, &new, &old))
        .flatten()
        .unwrap_or_else(|| fewer_lists(Value::either(when, new, old)))
}

/// Makes one list of the alternatives that are lists.
fn fewer_lists(value: Value) -> Value {
    if value.alternatives(Cond::TRUE).filter(|(_, case)| case.as_list().is_some()).count() < 2 {
        return value;
    }
    let mut cases: Vec<(Cond, Value)> = Vec::new();
    for (when, case) in value.alternatives(Cond::TRUE) {
        match cases.iter_mut().find_map(|known| Some((join_lists(known.0, &known.1, case)?, known)))
        {
            Some((joined, known)) => *known = (known.0 | when, joined),
            None => cases.push((when, case.clone())),
        }
    }
    Value::choice(cases)
}

/// A copy that shares nothing with the original, for use within `context`. As nobody else holds its maps,
/// alternative ones become one map with guarded entries; helpers that pass data along as text would
/// otherwise double the alternatives at each step.
pub(crate) fn private_copy(value: &Value, context: Cond) -> Value {
    let is_plain_map = |case: &Value| {
        case.as_map().is_some_and(|map| !map.is_nil() && map.kind() != MapKind::Files)
    };
    let copy = |case: &Value| match &case.data {
        Data::List(list) if !list.is_nil() => {
            let items = list.to_vec().into_iter().map(|item| private_copy(&item, context));
            let items = items.filter(|item| !item.is_missing()).collect();
            Value::from(List::new(list.kind(), items)).with_origin(case.origin)
        }
        _ => case.clone(),
    };
    if !matches!(value.data, Data::Choice(_)) {
        return if is_plain_map(value) {
            one_map(&[(Cond::TRUE, value)], context)
        } else {
            copy(value)
        };
    }
    let (maps, others): (SmallVec<[_; 2]>, SmallVec<[_; 2]>) =
        value.alternatives(context).partition(|(_, case)| is_plain_map(case));
    let cases = others.into_iter().map(|(when, case)| (when, copy(case)));
    let map = (!maps.is_empty())
        .then(|| (Cond::any(maps.iter().map(|(when, _)| *when)), one_map(&maps, context)));
    fewer_lists(Value::choice(cases.chain(map)))
}

fn one_map(cases: &[(Cond, &Value)], context: Cond) -> Value {
    let maps: SmallVec<[(Cond, &Map); 2]> =
        cases.iter().filter_map(|(when, case)| Some((*when, case.as_map()?))).collect();
    let entries: Vec<(Str, Value)> = match maps[..] {
        [(_, map)] => map
            .entries()
            .iter()
            .map(|(key, entry)| (key.clone(), private_copy(entry, context)))
            .collect(),
        _ => {
            let keys: BTreeSet<Str> = maps
                .iter()
                .flat_map(|(_, map)| map.entries().keys().cloned().collect::<Vec<_>>())
                .collect();
            let entry = |key: &Str| {
                let mut cases: SmallVec<[_; 2]> = maps
                    .iter()
                    .map(|(when, map)| (*when, map.get(key).unwrap_or_default()))
                    .collect();
                // The maps are mostly copies of each other, with a change or two.
                if cases[1..].iter().all(|(_, other)| has_same_data(&cases[0].1, other)) {
                    return cases.swap_remove(0).1;
                }
                Value::choice(cases)
            };
            keys.into_iter().map(|key| (key.clone(), private_copy(&entry(&key), context))).collect()
        }
    };
    let copy = Map::new(
        maps[0].1.kind(),
        entries.into_iter().filter(|(_, entry)| !entry.is_missing()).collect(),
    );
    copy.set_made_when(context);
    copy.set_origin(shared(maps.iter().map(|(_, map)| map.origin())));
    Value::from(copy).with_origin(shared(cases.iter().map(|(_, case)| case.origin)))
}

fn shared(origins: impl Iterator<Item = Origin>) -> Origin {
    origins.reduce(Origin::with).unwrap_or_default()
}

/// Whether copies of the two could not be told apart.
fn has_same_data(left: &Value, right: &Value) -> bool {
    left.origin == right.origin
        && match (&left.data, &right.data) {
            (Data::Map(a), Data::Map(b)) => {
                let shape = |map: &Map| (map.kind(), map.is_nil(), map.origin(), map.len());
                shape(a) == shape(b)
                    && zip(a.entries().iter(), b.entries().iter())
                        .all(|(a, b)| a.0 == b.0 && has_same_data(a.1, b.1))
            }
            (Data::List(a), Data::List(b)) => {
                (a.kind(), a.is_nil(), a.len()) == (b.kind(), b.is_nil(), b.len())
                    && zip(a.items().iter(), b.items().iter()).all(|(a, b)| has_same_data(a, b))
            }
            (Data::Choice(a), Data::Choice(b)) => {
                let (a, b) = (a.alternatives(), b.alternatives());
                a.len() == b.len()
                    && zip(a, b).all(|(a, b)| a.0 == b.0 && has_same_data(&a.1, &b.1))
            }
            _ => left.interchangeable(right),
        }
}

/// The lengths of the common start and of the common end.
fn common_ends<T>(new: &[T], old: &[T], same: impl Fn(&T, &T) -> bool) -> (usize, usize) {
    let start = new.iter().zip(old).take_while(|(a, b)| same(a, b)).count();
    let end = new[start..]
        .iter()
        .rev()
        .zip(old[start..].iter().rev())
        .take_while(|(a, b)| same(a, b))
        .count();
    (start, end)
}

/// What an item is wherever it is present, if that is always the same.
fn content(item: &Value) -> Option<&Value> {
    let mut cases =
        item.alternatives(Cond::TRUE).map(|(_, case)| case).filter(|case| !case.is_missing());
    cases.next().filter(|first| cases.all(|case| case.interchangeable(first)))
}

/// Items that both lists have, in the same order, are kept once.
fn join_lists(when: Cond, new: &Value, old: &Value) -> Option<Value> {
    let (new_list, old_list) = (new.as_list()?, old.as_list()?);
    if new_list.kind() != old_list.kind() || new_list.is_nil() || old_list.is_nil() {
        return None;
    }
    let (new_items, old_items) = (new_list.items(), old_list.items());
    let (mut items, mut rest, mut shared) =
        (Vec::with_capacity(new_items.len()), &old_items[..], 0);
    for item in new_items.iter() {
        let is_same = |other: &Value| {
            item.interchangeable(other)
                || content(item).zip(content(other)).is_some_and(|(a, b)| a.interchangeable(b))
        };
        let Some(position) = rest.iter().position(is_same) else {
            items.push(item.clone().only(when));
            continue;
        };
        items.extend(rest[..position].iter().map(|skipped| skipped.clone().only(!when)));
        let other = &rest[position];
        let is_unchanged = item.origin == other.origin && item.interchangeable(other);
        items.push(if is_unchanged {
            item.clone()
        } else {
            Value::either(when, item.clone(), other.clone())
        });
        (rest, shared) = (&rest[position + 1..], shared + 1);
    }
    // Unrelated inputs stay apart, so that each hears of the tests that are made.
    if shared == 0
        && new.origin.is_some()
        && old.origin.is_some()
        && new.origin.unmixed() != old.origin.unmixed()
    {
        return None;
    }
    items.extend(rest.iter().map(|item| item.clone().only(!when)));
    items.retain(|item| !item.presence().is_false());
    Some(Value::from(List::new(new_list.kind(), items)).with_origin(new.origin.with(old.origin)))
}

fn join_texts(when: Cond, new: &Value, old: &Value) -> Option<Value> {
    let (new_pieces, old_pieces) = (pieces(new)?, pieces(old)?);
    let (start, end) = common_ends(&new_pieces, &old_pieces, same_piece);
    let narrowed = |pieces: &[Piece], when: Cond| -> Vec<Piece> {
        pieces[start..pieces.len() - end]
            .iter()
            .map(|piece| piece.with_condition(piece.when & when))
            .collect()
    };
    let (head, tail) = (&new_pieces[..start], &new_pieces[new_pieces.len() - end..]);
    let mut joined =
        [head, &narrowed(&new_pieces, when), &narrowed(&old_pieces, !when), tail].concat();
    joined.retain(|piece| !piece.when.is_false());
    Some(Text::from(joined).into())
}

fn same_piece(left: &Piece, right: &Piece) -> bool {
    left.when == right.when
        && match (&left.body, &right.body) {
            (Body::Lazy { text: a, indent: i }, Body::Lazy { text: b, indent: j }) => {
                std::rc::Rc::ptr_eq(a, b) && i == j
            }
            _ => left.literal() == right.literal(),
        }
}

/// The pieces of a value that is a string in every configuration. Those that have no site yet get one
/// when they are printed.
fn pieces(value: &Value) -> Option<Vec<Piece>> {
    let mut pieces = Vec::new();
    for (when, case) in value.alternatives(Cond::TRUE) {
        match &case.data {
            Data::Str(text) if text.is_empty() => {}
            Data::Str(text) => {
                pieces.push(Piece {
                    when,
                    site: Site::default(),
                    origin: case.origin,
                    body: Body::Printed(text.clone()),
                });
            }
            Data::Text(text) => pieces
                .extend(text.pieces().iter().map(|piece| piece.with_condition(piece.when & when))),
            _ => return None,
        }
    }
    Some(pieces)
}
