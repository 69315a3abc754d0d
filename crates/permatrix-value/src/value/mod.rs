//! A template value. The lists, maps, choices and texts that it can be hold values in turn.

mod choice;
mod json;
mod list;
mod map;
mod mentions;
mod record;
mod text;

use std::fmt::Debug;
use std::rc::Rc;

use crate::limits::{MAX_DEPTH, MAX_ITEMS};
use crate::site::Origin;
use crate::string::Str;
use crate::undecided::Undecided;

pub use choice::Choice;
pub use list::{List, ListKind};
pub use map::{Entries, Map, MapKind};
pub use record::Record;
pub use text::{Body, Piece, Text};

#[derive(Clone, Debug, Default)]
pub enum Data {
    /// No value at all: an absent entry or item, or Go's invalid `reflect.Value`. Functions see `Nil` instead.
    #[default]
    Missing,
    Nil,
    Bool(bool),
    /// Go's `int`: literals, lengths and counters.
    Int(i64),
    /// Go's `int64`: `--set` integers and arithmetic.
    Int64(i64),
    /// Go's `float64`: every number from YAML or JSON.
    Float(f64),
    Str(Str),
    /// Go's `[]byte`.
    Bytes(Str),
    List(List),
    Map(Map),
    Record(Rc<Record>),
    Choice(Choice),
    /// A string in pieces, each with a condition and a place.
    Text(Text),
    Lazy(Lazy),
}

#[derive(Clone, Debug, Default)]
pub struct Value {
    pub data: Data,
    pub origin: Origin,
}

/// A computation that runs only if something needs its result.
pub trait Deferred: Debug {
    /// Works the value out, once. The result is not itself lazy, but may hold lazy parts.
    fn force(&self) -> Result<Value, Undecided>;

    /// The value of which this is the YAML or JSON text, if it is one.
    fn serialized(&self) -> Option<&Value> {
        None
    }

    /// The other values that the result is made from.
    fn ingredients(&self) -> &[Value] {
        &[]
    }

    /// The YAML text that this was to be parsed from, if that may stand in for its own.
    fn unparsed(&self) -> Option<&Text> {
        None
    }

    /// Whether the result is known to be text without a line break.
    fn is_one_line(&self) -> bool {
        false
    }

    /// Whether the result is the hash of a text.
    fn is_hash(&self) -> bool {
        false
    }

    /// Whether the result is known to be text that holds more than white space.
    fn is_never_blank(&self) -> bool {
        false
    }
}

pub type Lazy = Rc<dyn Deferred>;

impl Deferred for Undecided {
    fn force(&self) -> Result<Value, Undecided> {
        Err(self.clone())
    }
}

impl Value {
    pub const MISSING: Value = Value::new(Data::Missing);
    pub const NIL: Value = Value::new(Data::Nil);

    pub const fn new(data: Data) -> Value {
        Value { data, origin: Origin::NONE }
    }

    pub fn int(number: i64) -> Value {
        Value::new(Data::Int(number))
    }

    pub fn int64(number: i64) -> Value {
        Value::new(Data::Int64(number))
    }

    /// A `[]string`.
    pub fn strings<S: Into<Str>>(items: impl IntoIterator<Item = S>) -> Value {
        List::new(
            ListKind::Strings,
            items.into_iter().map(|item| Value::from(item.into())).collect(),
        )
        .into()
    }

    pub fn with_origin(mut self, origin: Origin) -> Value {
        self.origin = origin;
        self
    }

    pub fn is_missing(&self) -> bool {
        matches!(self.data, Data::Missing)
    }

    /// Nil or missing.
    pub fn is_nil(&self) -> bool {
        matches!(self.data, Data::Nil | Data::Missing)
    }

    /// Whether the value itself is the same everywhere. Its entries and items may still vary.
    pub fn is_plain(&self) -> bool {
        !matches!(self.data, Data::Choice(_) | Data::Text(_) | Data::Lazy(_))
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Data::Bool(truth) = self.data { Some(truth) } else { None }
    }

    /// An `int` or an `int64`.
    pub fn as_integer(&self) -> Option<i64> {
        if let Data::Int(number) | Data::Int64(number) = self.data { Some(number) } else { None }
    }

    pub fn as_str(&self) -> Option<&Str> {
        if let Data::Str(text) = &self.data { Some(text) } else { None }
    }

    pub fn as_list(&self) -> Option<&List> {
        if let Data::List(list) = &self.data { Some(list) } else { None }
    }

    pub fn as_map(&self) -> Option<&Map> {
        if let Data::Map(map) = &self.data { Some(map) } else { None }
    }

    /// What `if` makes of a plain value whose entries and items are all present.
    pub fn is_truthy(&self) -> bool {
        match &self.data {
            Data::Missing | Data::Nil => false,
            Data::Bool(truth) => *truth,
            Data::Int(number) | Data::Int64(number) => *number != 0,
            Data::Float(number) => *number != 0.0,
            Data::Str(text) | Data::Bytes(text) => !text.is_empty(),
            Data::List(list) => !list.is_empty(),
            Data::Map(map) => !map.is_empty(),
            // An integer of another type, such as `uint64`, is a record that serialises as its number.
            Data::Record(record) => record.json.as_ref().and_then(Value::as_integer) != Some(0),
            Data::Choice(_) | Data::Text(_) | Data::Lazy(_) => true,
        }
    }

    /// A copy that shares no map or list with the original. The value must not contain itself.
    pub fn deep_copy(&self) -> Value {
        let data = match &self.data {
            Data::List(list) if !list.is_nil() => Data::List(List::new(
                list.kind(),
                list.items().iter().map(Value::deep_copy).collect(),
            )),
            Data::Map(map) if map.kind() != MapKind::Files => {
                let entries = map
                    .entries()
                    .iter()
                    .map(|(key, value)| (key.clone(), value.deep_copy()))
                    .collect();
                let copy = Map::new(map.kind(), entries);
                copy.set_origin(map.origin());
                Data::Map(copy)
            }
            Data::Choice(choice) => Data::Choice(choice.map_distinct(Value::deep_copy)),
            other => other.clone(),
        };
        Value { data, origin: self.origin }
    }

    /// Whether two values can stand for each other: equal scalars, or the very same map.
    /// Lists beyond the limits count as different.
    pub fn interchangeable(&self, other: &Value) -> bool {
        self.interchangeable_within(other, MAX_DEPTH, &mut { MAX_ITEMS })
    }

    fn interchangeable_within(&self, other: &Value, depth: usize, items: &mut usize) -> bool {
        match (&self.data, &other.data) {
            (Data::Missing, Data::Missing) | (Data::Nil, Data::Nil) => true,
            (Data::Bool(left), Data::Bool(right)) => left == right,
            (Data::Int(left), Data::Int(right)) | (Data::Int64(left), Data::Int64(right)) => {
                left == right
            }
            (Data::Float(left), Data::Float(right)) => left.to_bits() == right.to_bits(),
            (Data::Str(left), Data::Str(right)) | (Data::Bytes(left), Data::Bytes(right)) => {
                left == right
            }
            (Data::List(left), Data::List(right)) => {
                let shape = |list: &List| (list.kind(), list.is_nil(), list.len());
                let is_alike = shape(left) == shape(right) && depth > 0 && left.len() <= *items;
                if left.same(right) || !is_alike {
                    return left.same(right);
                }
                *items -= left.len();
                std::iter::zip(left.items().iter(), right.items().iter())
                    .all(|(a, b)| a.interchangeable_within(b, depth - 1, items))
            }
            (Data::Map(left), Data::Map(right)) => left.same(right) && left.kind() == right.kind(),
            (Data::Record(left), Data::Record(right)) => Rc::ptr_eq(left, right),
            (Data::Choice(left), Data::Choice(right)) => {
                let (ours, theirs) = (left.alternatives(), right.alternatives());
                left.same(right)
                    || ours.len() == theirs.len()
                        && std::iter::zip(ours, theirs).all(|((when, a), (other, b))| {
                            (when, a.origin) == (other, b.origin)
                                && a.interchangeable_within(b, depth, items)
                        })
            }
            (Data::Text(left), Data::Text(right)) => left.same(right),
            (Data::Lazy(left), Data::Lazy(right)) => Rc::ptr_eq(left, right),
            _ => false,
        }
    }
}

macro_rules! conversions {
    ($($source:ty => $variant:ident),* $(,)?) => {$(
        impl From<$source> for Value {
            #[inline]
            fn from(source: $source) -> Value {
                Value::new(Data::$variant(source.into()))
            }
        }
    )*};
}

conversions!(bool => Bool, f64 => Float, Str => Str, &str => Str, String => Str, List => List, Map => Map);
conversions!(Record => Record, Text => Text, Lazy => Lazy);

impl From<Vec<Value>> for Value {
    fn from(items: Vec<Value>) -> Value {
        List::new(ListKind::Any, items).into()
    }
}
