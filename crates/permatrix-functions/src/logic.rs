//! Truth, comparison and indexing: Go's built-ins and Sprig's defaults.

use std::cmp::Ordering;
use std::rc::Rc;

use permatrix_value::{Data, MapKind, Record, Value};

use crate::error::{ArgumentFault, Error, Result};
use crate::limits;
use crate::types::{integer, kind_name, typed_integer};

table!(functions {
    "not" | "empty" => is_empty(Any);
    "eq" => eq(Any, ..Any);
    "ne" => ne(Any, Any);
    "lt" => lt(Any, Any);
    "le" => le(Any, Any);
    "gt" => gt(Any, Any);
    "ge" => ge(Any, Any);
    "len" => len(Any);
    "index" => index(Any, ..Any);
    "default" => default(Any, ..Any);
    "coalesce" => coalesce(..Any);
    "all" => all(..Any);
    "any" => any(..Any);
    "ternary" => ternary(Any, Any, Bool);
    "deepEqual" => deep_equal(Any, Any);
});

fn is_empty(value: &Value) -> bool {
    !value.is_truthy()
}

fn default(fallback: &Value, given: &[Value]) -> Value {
    given.first().filter(|value| value.is_truthy()).unwrap_or(fallback).clone()
}

fn coalesce(values: &[Value]) -> Value {
    values.iter().find(|value| value.is_truthy()).cloned().unwrap_or(Value::NIL)
}

fn all(values: &[Value]) -> bool {
    values.iter().all(Value::is_truthy)
}

fn any(values: &[Value]) -> bool {
    values.iter().any(Value::is_truthy)
}

fn ternary(then: &Value, otherwise: &Value, condition: bool) -> Value {
    if condition { then } else { otherwise }.clone()
}

fn eq(left: &Value, candidates: &[Value]) -> Result<bool> {
    if candidates.is_empty() {
        return Err(Error::failed("missing argument for comparison"));
    }
    for right in candidates {
        if equal(left, right)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn equal(left: &Value, right: &Value) -> Result<bool> {
    match (&left.data, &right.data) {
        (Data::Bool(left), Data::Bool(right)) => Ok(left == right),
        _ if left.is_nil() || right.is_nil() => Ok(holds_nil(left) == holds_nil(right)),
        _ if is_ordered(left) && is_ordered(right) => {
            Ok(order(left, right)? == Some(Ordering::Equal))
        }
        _ if kind_name(left) != kind_name(right) => Err(incompatible(left, right)),
        _ if holds_nil(left) || holds_nil(right) => Ok(holds_nil(left) == holds_nil(right)),
        (Data::Record(left), Data::Record(right)) if left.type_name.starts_with('*') => {
            Ok(Rc::ptr_eq(left, right))
        }
        (Data::Record(_), Data::Record(_)) => deep_equal(left, right),
        _ => Err(Error::failed(format!("non-comparable type: {}", kind_name(left)))),
    }
}

fn holds_nil(value: &Value) -> bool {
    match &value.data {
        Data::List(list) => list.is_nil(),
        Data::Map(map) => map.is_nil(),
        _ => value.is_nil(),
    }
}

fn is_ordered(value: &Value) -> bool {
    matches!(value.data, Data::Str(_) | Data::Float(_)) || integer(value).is_some()
}

/// `None` where a float is not a number.
fn order(left: &Value, right: &Value) -> Result<Option<Ordering>> {
    match (&left.data, &right.data) {
        (Data::Str(left), Data::Str(right)) => Ok(Some(left.cmp(right))),
        (Data::Float(left), Data::Float(right)) => Ok(left.partial_cmp(right)),
        _ => match (integer(left), integer(right)) {
            (Some(left), Some(right)) => Ok(Some(left.cmp(&right))),
            _ if is_ordered(left) && is_ordered(right) => Err(incompatible(left, right)),
            _ => Err(Error::failed("invalid type for comparison")),
        },
    }
}

fn incompatible(left: &Value, right: &Value) -> Error {
    let (left, right) = (kind_name(left), kind_name(right));
    Error::argument(
        ArgumentFault::WrongType,
        format!("incompatible types for comparison: {left} and {right}"),
    )
}

fn ne(left: &Value, right: &Value) -> Result<bool> {
    Ok(!equal(left, right)?)
}

fn lt(left: &Value, right: &Value) -> Result<bool> {
    Ok(order(left, right)?.is_some_and(Ordering::is_lt))
}

fn le(left: &Value, right: &Value) -> Result<bool> {
    Ok(order(left, right)?.is_some_and(Ordering::is_le))
}

fn gt(left: &Value, right: &Value) -> Result<bool> {
    Ok(!le(left, right)?)
}

fn ge(left: &Value, right: &Value) -> Result<bool> {
    Ok(!lt(left, right)?)
}

/// Go's `reflect.DeepEqual`: the types must be the same too.
pub(crate) fn deep_equal(left: &Value, right: &Value) -> Result<bool> {
    // A value that holds the same list many times over can have far more nodes than it takes memory.
    let mut visited = 0;
    let same = alike(left, right, &mut visited);
    limits::items(visited).map(|_| same)
}

fn alike(left: &Value, right: &Value, visited: &mut usize) -> bool {
    *visited += 1;
    match (&left.data, &right.data) {
        _ if limits::items(*visited).is_err() => false,
        (Data::Float(left), Data::Float(right)) => left == right,
        (Data::List(left), Data::List(right)) => {
            (left.kind(), left.is_nil(), left.len()) == (right.kind(), right.is_nil(), right.len())
                && (left.same(right)
                    || left.items().iter().zip(&*right.items()).all(|(a, b)| alike(a, b, visited)))
        }
        (Data::Map(left), Data::Map(right)) => {
            (left.kind(), left.len()) == (right.kind(), right.len())
                && (left.same(right)
                    || (left.entries().iter().zip(&*right.entries()))
                        .all(|(a, b)| a.0 == b.0 && alike(a.1, b.1, visited)))
        }
        (Data::Record(a), Data::Record(b)) => {
            integer(left) == integer(right) && records_alike(a, b, visited)
        }
        _ => left.interchangeable(right),
    }
}

fn records_alike(left: &Record, right: &Record, visited: &mut usize) -> bool {
    (left.type_name, &left.text) == (right.type_name, &right.text)
        && left.data_fields().zip(right.data_fields()).all(|(a, b)| alike(&a.1, &b.1, visited))
}

fn len(value: &Value) -> Result<Value> {
    let length = match &value.data {
        Data::Str(text) | Data::Bytes(text) => text.len(),
        Data::List(list) => list.len(),
        Data::Map(map) => map.len(),
        Data::Missing | Data::Nil => {
            return Err(Error::argument(ArgumentFault::Nil, "len of nil pointer"));
        }
        _ => return Err(Error::failed(format!("len of type {}", kind_name(value)))),
    };
    Ok(Value::int(length as i64))
}

fn index(collection: &Value, keys: &[Value]) -> Result<Value> {
    if collection.is_nil() {
        return Err(Error::failed("index of untyped nil"));
    }
    keys.iter().try_fold(collection.clone(), |collection, key| element(&collection, key))
}

fn element(collection: &Value, key: &Value) -> Result<Value> {
    match &collection.data {
        Data::Map(map) => {
            let name = key.as_str().ok_or_else(|| {
                Error::failed(format!("value has type {}; should be string", kind_name(key)))
            })?;
            Ok(map.get(name).unwrap_or_else(|| match map.kind() {
                MapKind::Strings => "".into(),
                MapKind::Files => Value::new(Data::Bytes("".into())),
                _ => Value::NIL,
            }))
        }
        Data::List(list) => item_at(&list.items(), key).cloned(),
        Data::Str(text) | Data::Bytes(text) => {
            Ok(typed_integer("uint8", (*item_at(text, key)?).into(), None))
        }
        Data::Missing | Data::Nil => {
            Err(Error::argument(ArgumentFault::Nil, "index of nil pointer"))
        }
        _ => Err(Error::failed(format!("can't index item of type {}", kind_name(collection)))),
    }
}

fn item_at<'a, T>(items: &'a [T], key: &Value) -> Result<&'a T> {
    let position = integer(key).ok_or_else(|| {
        Error::failed(format!("cannot index slice/array with type {}", kind_name(key)))
    })?;
    (usize::try_from(position).ok().and_then(|position| items.get(position))).ok_or_else(|| {
        Error::argument(ArgumentFault::OutOfRange, format!("index out of range: {position}"))
    })
}
