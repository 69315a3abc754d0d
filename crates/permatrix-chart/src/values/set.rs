//! The grammar of `--set` and its kin.

use permatrix_value::{Helm, MAX_DEPTH, MAX_ITEMS, Map, Value};

use super::input::read_input;
use super::lay_over;
use crate::error::{Error, Result};

/// Helm's limits on a path.
const MAX_DOTS: usize = 30;
const MAX_INDEX: usize = 65536;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flag {
    Typed,
    String,
    Json,
    File,
    Literal,
}

enum PathStep {
    Key(String),
    Index(usize),
}

struct SetParser<'a> {
    flag: Flag,
    rest: &'a str,
    /// How many more list items may be made up to fill gaps.
    spare_items: usize,
}

/// Makes the assignments of one argument. Errors quote the path, never the value.
pub(super) fn apply(values: &Map, flag: Flag, argument: &str, helm: Helm) -> Result<()> {
    let name = match flag {
        Flag::Typed => "--set",
        Flag::String => "--set-string",
        Flag::Json => "--set-json",
        Flag::File => "--set-file",
        Flag::Literal => "--set-literal",
    };
    if flag == Flag::Json && helm == Helm::V4 && argument.trim_start().starts_with('{') {
        let object: serde_json::Map<_, _> = serde_json::from_str(argument)
            .map_err(|error| Error::Invalid(format!("{name}: {error}")))?;
        lay_over(values, &object.iter().map(|(key, value)| (key.as_str(), value)).collect());
        return Ok(());
    }
    let mut parser = SetParser { flag, rest: argument, spare_items: MAX_ITEMS };
    while !parser.rest.is_empty() {
        let path = parser.rest.split(['=', ',']).next().unwrap_or_default();
        parser
            .assignment(values)
            .map_err(|cause| Error::Invalid(format!("{name} {path}: {cause}")))?;
    }
    Ok(())
}

impl SetParser<'_> {
    fn assignment(&mut self, values: &Map) -> Result<(), String> {
        let path = self.path()?;
        // Helm stops at once when the argument ends in `key=`, before it has stored new list items.
        let is_cut_short = self.rest.is_empty()
            && matches!(path.last(), Some(PathStep::Key(_)))
            && !matches!(self.flag, Flag::Json | Flag::Literal);
        let value = self.value()?;
        self.assign(Some(values.clone().into()), &path, value, is_cut_short).map(drop)
    }

    /// The text up to one of `stops`, and that stop unless the argument ended.
    fn until(&mut self, stops: &str) -> (String, Option<char>) {
        let (mut text, mut characters) = (String::new(), self.rest.chars());
        let stop = loop {
            match characters.next() {
                Some('\\') if self.flag != Flag::Literal => text.extend(characters.next()),
                Some(character) if !stops.contains(character) => text.push(character),
                stop => break stop,
            }
        };
        self.rest = characters.as_str();
        (text, stop)
    }

    fn skip(&mut self, character: char) -> bool {
        self.rest.strip_prefix(character).map(|rest| self.rest = rest).is_some()
    }

    fn path(&mut self) -> Result<Vec<PathStep>, String> {
        let mut path = Vec::new();
        for _ in 0..=MAX_DOTS {
            let (key, mut stop) =
                self.until(if self.flag == Flag::Literal { "=[." } else { "=[.," });
            path.push(PathStep::Key(key));
            while stop == Some('[') {
                path.push(PathStep::Index(self.index()?));
                if path.len() > MAX_DEPTH {
                    return Err(format!("the path is longer than the limit of {MAX_DEPTH} steps"));
                }
                let extra;
                (extra, stop) = self.until("=[.");
                if !extra.is_empty() {
                    return Err(format!("unexpected {extra:?} after a list index"));
                }
            }
            match stop {
                Some('=') => return Ok(path),
                Some('.') => {}
                _ => return Err("expected PATH=VALUE (write a comma in a value as \\,)".into()),
            }
        }
        Err(format!("the path has more than the limit of {MAX_DOTS} dots"))
    }

    fn index(&mut self) -> Result<usize, String> {
        let (digits, stop) = self.until("]");
        let index = digits.parse().ok().filter(|index| stop.is_some() && *index <= MAX_INDEX);
        index.ok_or(format!("a list index must be a number from 0 to {MAX_INDEX}, in brackets"))
    }

    fn value(&mut self) -> Result<Value, String> {
        match self.flag {
            Flag::Literal => Ok(std::mem::take(&mut self.rest).into()),
            Flag::Json => self.json(),
            _ if self.rest.is_empty() => Ok("".into()),
            _ if self.rest.starts_with('{') => self.list(),
            _ => {
                let (text, _) = self.until(",");
                self.scalar(text)
            }
        }
    }

    fn json(&mut self) -> Result<Value, String> {
        self.rest = self.rest.trim_start();
        if self.skip(',') {
            return Ok(Value::NIL);
        }
        let mut stream = serde_json::Deserializer::from_str(self.rest).into_iter();
        let json: Option<serde_json::Value> =
            stream.next().transpose().map_err(|error| format!("invalid JSON: {error}"))?;
        self.rest = self.rest[stream.byte_offset()..].trim_start();
        self.skip(',');
        Ok(json.as_ref().map_or(Value::NIL, Value::from))
    }

    fn list(&mut self) -> Result<Value, String> {
        self.skip('{');
        let mut items = Vec::new();
        loop {
            let (text, stop) = self.until(",}");
            let stop = stop.ok_or("the list has no closing }")?;
            items.push(self.scalar(text)?);
            if stop == '}' {
                self.skip(',');
                return Ok(items.into());
            }
        }
    }

    fn scalar(&self, text: String) -> Result<Value, String> {
        Ok(match self.flag {
            Flag::File => read_input(&text).map_err(|error| error.to_string())?.into(),
            Flag::Typed => match text.to_ascii_lowercase().as_str() {
                "true" => true.into(),
                "false" => false.into(),
                "null" => Value::NIL,
                digits if digits.len() > 1 && digits.starts_with('0') => text.into(),
                digits => digits.parse().map_or_else(|_| text.into(), Value::int64),
            },
            _ => text.into(),
        })
    }

    /// What `current` becomes once `value` is at `path` within it.
    fn assign(
        &mut self,
        current: Option<Value>,
        path: &[PathStep],
        value: Value,
        is_cut_short: bool,
    ) -> Result<Value, String> {
        let conflict = |kind| format!("an earlier value on this path is not a {kind}");
        match path {
            [] => Ok(value),
            [PathStep::Key(key), rest @ ..] => {
                let map = match current {
                    Some(current) => current.as_map().ok_or_else(|| conflict("map"))?.clone(),
                    None => Map::default(),
                };
                let entry = self.assign(map.get(key), rest, value, is_cut_short)?;
                if !rest.is_empty() && entry.as_map().is_some_and(Map::is_empty) {
                    return Err("the path has an empty key".into());
                }
                if !key.is_empty() {
                    map.insert(key.as_str(), entry);
                }
                Ok(map.into())
            }
            [PathStep::Index(index), rest @ ..] => {
                let mut items = match current {
                    Some(current) => current.as_list().ok_or_else(|| conflict("list"))?.to_vec(),
                    None => Vec::new(),
                };
                // Unlike an entry of a map, an item gives way to the container that the path needs.
                let usable = items.get(*index).filter(|item| match rest.first() {
                    Some(PathStep::Key(_)) => item.as_map().is_some(),
                    _ => !item.is_nil(),
                });
                let item = self.assign(usable.cloned(), rest, value, is_cut_short)?;
                if let Some(added) = (index + 1).checked_sub(items.len()).filter(|_| !is_cut_short)
                {
                    self.spare_items = (self.spare_items.checked_sub(added))
                        .ok_or(format!("the lists exceed the limit of {MAX_ITEMS} items"))?;
                    items.resize(index + 1, Value::NIL);
                }
                if let Some(slot) = items.get_mut(*index) {
                    *slot = item;
                }
                Ok(items.into())
            }
        }
    }
}
