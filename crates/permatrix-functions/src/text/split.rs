//! Between strings and lists of strings.

use bstr::{ByteSlice, ByteVec};
use permatrix_value::{Data, List, ListKind, MAX_ITEMS, Map, MapKind, Str, Value};

use super::rune_bytes;
use crate::convert::to_string;
use crate::error::Result;
use crate::format::{display, quoted};
use crate::limits;
use crate::lists::as_slice;

table!(functions {
    "splitList" => split_list(Str, Str);
    "split" => split(Str, Str);
    "splitn" => split_at_most(Str, Int, Str);
    "toStrings" => to_strings(Any);
    "sortAlpha" => sort_alpha(Any);
    "join" => join(Str, Any);
    "cat" => cat(..Any);
    "quote" => quote(..Any);
    "squote" => single_quote(..Any);
});

/// Go's `strings.SplitN`: a negative limit is none.
fn parts<'a>(separator: &[u8], limit: i64, text: &'a [u8]) -> Result<Vec<&'a [u8]>> {
    let limit = (limit as u64).min(MAX_ITEMS as u64 + 1) as usize;
    let parts: Vec<&[u8]> = if separator.is_empty() {
        let mut parts: Vec<_> = rune_bytes(text).take(limit.saturating_sub(1)).collect();
        let rest = &text[parts.iter().map(|part| part.len()).sum()..];
        parts.extend((limit > 0 && !rest.is_empty()).then_some(rest));
        parts
    } else {
        text.splitn_str(limit, separator).collect()
    };
    limits::items(parts.len())?;
    Ok(parts)
}

fn split_list(separator: &[u8], text: &[u8]) -> Result<Value> {
    Ok(Value::strings(parts(separator, -1, text)?))
}

fn split(separator: &[u8], text: &[u8]) -> Result<Map> {
    split_at_most(separator, -1, text)
}

fn split_at_most(separator: &[u8], limit: i64, text: &[u8]) -> Result<Map> {
    let parts = parts(separator, limit, text)?.into_iter().enumerate();
    let entries =
        parts.map(|(position, part)| (format!("_{position}").into(), Str::from(part).into()));
    Ok(Map::new(MapKind::Strings, entries.collect()))
}

/// The text of each item that is not nil, or of the value itself if it is no list.
fn to_strings(value: &Value) -> Result<List> {
    let items = match &value.data {
        Data::List(list) if list.kind() == ListKind::Strings => return Ok(list.clone()),
        Data::List(_) | Data::Bytes(_) => as_slice(value)?.to_vec(),
        _ => vec![value.clone()],
    };
    let mut length = 0;
    let strings = items.iter().filter(|item| !item.is_nil()).map(|item| {
        let text = to_string(item);
        length = limits::string(length + text.len())?;
        Ok(Value::from(text).with_origin(item.origin))
    });
    Ok(List::new(ListKind::Strings, strings.collect::<Result<_>>()?))
}

/// Sorts a `[]string` in place, as Sprig does.
fn sort_alpha(value: &Value) -> Result<Value> {
    if value.is_nil() {
        return Ok(Value::strings([display(value)]));
    }
    let list = to_strings(value)?;
    let mut items = list.to_vec();
    items.sort_by(|left, right| left.as_str().cmp(&right.as_str()));
    list.replace(items);
    Ok(list.into())
}

fn joined<T: AsRef<[u8]>>(
    values: &[Value],
    separator: &[u8],
    text: fn(&Value) -> T,
) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    for (position, value) in values.iter().filter(|value| !value.is_nil()).enumerate() {
        if position > 0 {
            out.push_str(separator);
        }
        out.push_str(text(value));
        limits::string(out.len())?;
    }
    Ok(out)
}

fn join(separator: &[u8], list: &Value) -> Result<Vec<u8>> {
    joined(&to_strings(list)?.items(), separator, to_string)
}

fn cat(values: &[Value]) -> Result<Vec<u8>> {
    joined(values, b" ", display)
}

fn quote(values: &[Value]) -> Result<Vec<u8>> {
    joined(values, b" ", |value| quoted(&to_string(value)))
}

fn single_quote(values: &[Value]) -> Result<Vec<u8>> {
    joined(values, b" ", |value| [b"'", display(value).as_bytes(), b"'"].concat())
}
