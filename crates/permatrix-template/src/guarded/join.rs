//! Joins a new value, valid under a condition, with the old one.

use permatrix_value::{Body, Cond, Data, List, Piece, Site, Text, Value};

/// A string with more alternatives than this is kept as guarded text, where appending does not double it.
const MAX_STRING_ALTERNATIVES: usize = 16;

/// `new` where `when` holds and `old` elsewhere. Lists and texts share what they have in common, so that
/// growing one under `n` independent conditions costs `n`.
pub(crate) fn join(when: Cond, new: Value, old: Value) -> Value {
    if when.is_true() {
        return new;
    }
    match (&new.data, &old.data) {
        (Data::List(_), Data::List(_)) => join_lists(when, &new, &old),
        (Data::Text(_), _) | (_, Data::Text(_)) => join_texts(when, &new, &old),
        _ if new.alternatives(when).count() + old.alternatives(!when).count()
            > MAX_STRING_ALTERNATIVES =>
        {
            join_texts(when, &new, &old)
        }
        _ => None,
    }
    .unwrap_or_else(|| Value::either(when, new, old))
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

fn join_lists(when: Cond, new: &Value, old: &Value) -> Option<Value> {
    let (new_list, old_list) = (new.as_list()?, old.as_list()?);
    let distinct_inputs = new.origin.is_some() && old.origin.is_some() && new.origin != old.origin;
    let (new_items, old_items) = (new_list.items(), old_list.items());
    let (start, end) =
        common_ends(&new_items, &old_items, |a, b| a.origin == b.origin && a.interchangeable(b));
    // A list that took in another input has that input's origin as well as its own.
    if new_list.kind() != old_list.kind()
        || new_list.is_nil()
        || old_list.is_nil()
        || distinct_inputs && start + end == 0
    {
        return None;
    }
    let (new_middle, old_middle) =
        (&new_items[start..new_items.len() - end], &old_items[start..old_items.len() - end]);
    let mut items = new_items[..start].to_vec();
    if new_middle.len() == old_middle.len() {
        items.extend(
            new_middle
                .iter()
                .zip(old_middle)
                .map(|(a, b)| Value::either(when, a.clone(), b.clone())),
        );
    } else {
        items.extend(new_middle.iter().map(|item| item.clone().only(when)));
        items.extend(old_middle.iter().map(|item| item.clone().only(!when)));
    }
    items.extend_from_slice(&new_items[new_items.len() - end..]);
    items.retain(|item| !item.presence().is_false());
    Some(Value::from(List::new(new_list.kind(), items)).with_origin(new.origin.or(old.origin)))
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
