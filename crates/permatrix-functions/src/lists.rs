//! Sprig's lists. Items move by clone, so that they keep their origin.

use permatrix_value::{Data, List, ListKind, Value};
use rustc_hash::FxHashSet;

use crate::convert::to_int64;
use crate::error::{Error, Result};
use crate::limits;
use crate::logic::deep_equal;
use crate::types::{kind_name, typed_integer};

table!(functions {
    "list" | "tuple" => list(..Any);
    "concat" => concat(..Any);
    "append" | "push" | "mustAppend" | "mustPush" => append(Any, Any);
    "prepend" | "mustPrepend" => prepend(Any, Any);
    "first" | "mustFirst" => first(Any);
    "last" | "mustLast" => last(Any);
    "rest" | "mustRest" => rest(Any);
    "initial" | "mustInitial" => initial(Any);
    "reverse" | "mustReverse" => reverse(Any);
    "uniq" | "mustUniq" => uniq(Any);
    "without" | "mustWithout" => without(Any, ..Any);
    "has" | "mustHas" => has(Any, Any);
    "compact" | "mustCompact" => compact(Any);
    "slice" | "mustSlice" => slice(Any, ..Any);
    "chunk" | "mustChunk" => chunk(Int, Any);
});

/// A Go slice of any type.
pub(crate) fn as_slice(value: &Value) -> Result<List> {
    match &value.data {
        Data::List(list) => Ok(list.clone()),
        Data::Bytes(bytes) => {
            limits::items(bytes.len())?;
            let items = bytes.iter().map(|&byte| typed_integer("uint8", byte.into(), None));
            Ok(List::new(ListKind::Named("[]uint8"), items.collect()))
        }
        Data::Missing | Data::Nil => Err(Error::failed("expected a list, got nil")),
        _ => Err(Error::failed(format!("expected a list, got {}", kind_name(value)))),
    }
}

fn list(items: &[Value]) -> Vec<Value> {
    items.to_vec()
}

fn concat(lists: &[Value]) -> Result<List> {
    let mut items = Vec::new();
    for list in lists {
        let list = as_slice(list)?;
        limits::items(items.len() + list.len())?;
        items.extend_from_slice(&list.items());
    }
    Ok(list_or_nil((!items.is_empty()).then_some(items)))
}

fn list_or_nil(items: Option<Vec<Value>>) -> List {
    items.map_or_else(|| List::nil(ListKind::Any), |items| List::new(ListKind::Any, items))
}

fn append(list: &Value, item: &Value) -> Result<List> {
    Ok(as_slice(list)?.items().iter().chain([item]).cloned().collect())
}

fn prepend(list: &Value, item: &Value) -> Result<List> {
    Ok([item].into_iter().chain(&*as_slice(list)?.items()).cloned().collect())
}

fn first(list: &Value) -> Result<Value> {
    Ok(as_slice(list)?.get(0).unwrap_or(Value::NIL))
}

fn last(list: &Value) -> Result<Value> {
    Ok(as_slice(list)?.items().last().cloned().unwrap_or(Value::NIL))
}

fn rest(list: &Value) -> Result<List> {
    Ok(list_or_nil(as_slice(list)?.items().split_first().map(|(_, rest)| rest.to_vec())))
}

fn initial(list: &Value) -> Result<List> {
    Ok(list_or_nil(as_slice(list)?.items().split_last().map(|(_, initial)| initial.to_vec())))
}

fn reverse(list: &Value) -> Result<List> {
    Ok(as_slice(list)?.items().iter().rev().cloned().collect())
}

fn contains(items: &[Value], needle: &Value) -> Result<bool> {
    for item in items {
        if deep_equal(item, needle)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn uniq(list: &Value) -> Result<Vec<Value>> {
    let list = as_slice(list)?;
    let items = list.items();
    let (mut kept, mut others) = (Vec::new(), Vec::new());
    let (mut strings, mut ints) = (FxHashSet::default(), FxHashSet::default());
    for item in items.iter() {
        let is_new = match &item.data {
            Data::Str(text) => strings.insert(text.as_bytes()),
            Data::Int(number) => ints.insert(number),
            _ if contains(&others, item)? => false,
            _ => {
                others.push(item.clone());
                true
            }
        };
        kept.extend(is_new.then(|| item.clone()));
    }
    Ok(kept)
}

fn without(list: &Value, unwanted: &[Value]) -> Result<Vec<Value>> {
    let mut kept = Vec::new();
    for item in as_slice(list)?.items().iter() {
        if !contains(unwanted, item)? {
            kept.push(item.clone());
        }
    }
    Ok(kept)
}

fn has(needle: &Value, list: &Value) -> Result<bool> {
    Ok(!list.is_nil() && contains(&as_slice(list)?.items(), needle)?)
}

fn compact(list: &Value) -> Result<List> {
    Ok(as_slice(list)?.items().iter().filter(|item| item.is_truthy()).cloned().collect())
}

fn slice(value: &Value, bounds: &[Value]) -> Result<Value> {
    let list = as_slice(value)?;
    if list.is_empty() {
        return Ok(Value::NIL);
    }
    let bound = |which: usize| bounds.get(which).map(|bound| to_int64(bound) as usize);
    let range = bound(0).unwrap_or(0)..bound(1).unwrap_or(list.len());
    let items = list.items();
    let items =
        items.get(range.clone()).ok_or_else(|| Error::failed("slice index out of bounds"))?;
    Ok(match &value.data {
        Data::Bytes(bytes) => Value::new(Data::Bytes(bytes.slice(range))),
        _ => List::new(list.kind(), items.to_vec()).into(),
    })
}

fn chunk(size: i64, list: &Value) -> Result<List> {
    if size < 0 {
        return Err(Error::unsupported("a negative size of a chunk"));
    }
    let size = (usize::try_from(size).ok().filter(|&size| size > 0))
        .ok_or_else(|| Error::failed("the size of a chunk must be positive"))?;
    let chunks = as_slice(list)?.items().chunks(size).map(|chunk| chunk.to_vec().into()).collect();
    Ok(List::new(ListKind::Lists, chunks))
}
