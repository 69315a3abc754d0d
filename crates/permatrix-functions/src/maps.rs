//! Sprig's functions that read and build maps, and the methods of `.Values`.

use bstr::ByteSlice;
use permatrix_value::{Map, MapKind, Value};

use crate::convert::to_string;
use crate::error::{Error, Result};
use crate::function::Env;
use crate::types::type_name;
use crate::yaml;

table!(functions {
    "dict" => dict(..Any);
    "get" => get(Map, Str);
    "hasKey" => has_key(Map, Str);
    "keys" => keys(..Map);
    "values" => values(Map);
    "pluck" => pluck(Str, ..Map);
    "pick" => pick(Map, ..Str);
    "omit" => omit(Map, ..Str);
    "dig" => dig(env, ..Any);
});

table!(methods {
    "AsMap" => as_map(This);
    "YAML" => as_yaml(This);
    "Table" => table(This, Str);
    "PathValue" => path_value(This, Str);
});

fn dict(pairs: &[Value]) -> Map {
    let entry = |pair: &[Value]| (to_string(&pair[0]), pair.get(1).cloned().unwrap_or("".into()));
    pairs.chunks(2).map(entry).collect()
}

fn get(map: &Map, key: &[u8]) -> Value {
    map.get(key).unwrap_or("".into())
}

fn has_key(map: &Map, key: &[u8]) -> bool {
    map.contains(key)
}

/// Go's order is random; this one is sorted within each map.
fn keys(maps: &[Value]) -> Value {
    let maps = maps.iter().filter_map(Value::as_map);
    Value::strings(maps.flat_map(|map| map.entries().keys().cloned().collect::<Vec<_>>()))
}

fn values(map: &Map) -> Vec<Value> {
    map.entries().values().cloned().collect()
}

fn pluck(key: &[u8], maps: &[Value]) -> Vec<Value> {
    maps.iter().filter_map(|map| map.as_map()?.get(key)).collect()
}

fn pick(map: &Map, keys: &[Value]) -> Map {
    let keys = keys.iter().filter_map(Value::as_str);
    keys.filter_map(|key| Some((key.clone(), map.get(key)?))).collect()
}

fn omit(map: &Map, keys: &[Value]) -> Map {
    let mut entries = map.entries().clone();
    for key in keys.iter().filter_map(Value::as_str) {
        entries.remove(key);
    }
    Map::new(MapKind::Any, entries)
}

/// The map, if its Go type is `map[string]interface {}` and not a named one.
fn unnamed(value: &Value) -> Option<&Map> {
    value.as_map().filter(|map| matches!(map.kind(), MapKind::Any | MapKind::Nil))
}

fn dig(env: &Env, arguments: &[Value]) -> Result<Value> {
    let wrong_type = |value: &Value, wanted: &str| {
        let found = type_name(value, env.helm);
        Error::failed(format!("interface conversion: interface {{}} is {found}, not {wanted}"))
    };
    let (keys, fallback, mut current) = match arguments {
        [keys @ .., fallback, map] if !keys.is_empty() => (keys, fallback, map.clone()),
        _ => return Err(Error::failed("dig needs at least three arguments")),
    };
    if let Some(key) = keys.iter().find(|key| key.as_str().is_none()) {
        return Err(wrong_type(key, "string"));
    }
    for key in keys.iter().filter_map(Value::as_str) {
        let map =
            unnamed(&current).ok_or_else(|| wrong_type(&current, "map[string]interface {}"))?;
        match map.get(key) {
            Some(next) => current = next,
            None => return Ok(fallback.clone()),
        }
    }
    Ok(current)
}

fn as_map(values: &Map) -> Map {
    if values.is_empty() { Map::default() } else { values.as_kind(MapKind::Any) }
}

fn as_yaml(values: &Map) -> Result<Vec<u8>> {
    Ok([yaml::must_to_yaml(&values.clone().into())?.as_bytes(), b"\n"].concat())
}

fn table(values: &Map, path: &[u8]) -> Result<Map> {
    path.split_str(".").try_fold(values.clone(), |map, key| {
        (map.get(key).as_ref().and_then(Value::as_map))
            .filter(|map| !matches!(map.kind(), MapKind::Strings | MapKind::Files))
            .map(|map| map.as_kind(MapKind::Values))
            .ok_or_else(|| Error::failed(format!("{:?} is not a table", key.as_bstr())))
    })
}

fn path_value(values: &Map, path: &[u8]) -> Result<Value> {
    let (parent, key) = match path.rsplit_once_str(".") {
        Some((parent, key)) => (table(values, parent).ok(), key),
        None => (Some(values.clone()).filter(|_| !path.is_empty()), path),
    };
    (parent.and_then(|map| map.get(key)).filter(|value| unnamed(value).is_none()))
        .ok_or_else(|| Error::failed(format!("{:?} is not a value", key.as_bstr())))
}
