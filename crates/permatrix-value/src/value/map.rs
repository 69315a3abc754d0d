//! Go's maps.

use std::cell::{Cell, Ref, RefCell};
use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use permatrix_cond::Cond;

use super::Value;
use crate::dropping::drop_iteratively;
use crate::site::Origin;
use crate::string::Str;

pub type Entries = BTreeMap<Str, Value>;

/// The Go type of a map, which decides its methods, what accepts it and what a missing key gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MapKind {
    /// `map[string]interface {}`
    #[default]
    Any,
    /// A nil `map[string]interface {}`: empty, serialised as `null`, and not writable.
    Nil,
    /// `map[string]string`
    Strings,
    /// Helm's named type for `.Values`, `.Template` and the root.
    Values,
    /// `.Files`: paths to bytes.
    Files,
}

#[derive(Default)]
struct SharedMap {
    nil: bool,
    entries: Contents,
    origin: Cell<Origin>,
    made_when: Cell<Option<Cond>>,
}

#[derive(Default)]
struct Contents(RefCell<Entries>);

impl Drop for Contents {
    fn drop(&mut self) {
        drop_iteratively(self.0.take());
    }
}

/// A Go map: a reference, so clones see each other's changes. An entry that is a choice is absent
/// wherever that choice is missing.
#[derive(Clone, Default)]
pub struct Map {
    kind: MapKind,
    shared: Rc<SharedMap>,
}

impl Map {
    pub fn new(kind: MapKind, entries: Entries) -> Map {
        Map {
            kind,
            shared: Rc::new(SharedMap {
                entries: Contents(entries.into()),
                ..SharedMap::default()
            }),
        }
    }

    /// A nil `map[string]string`, such as absent `.Chart.Annotations`.
    pub fn nil_strings() -> Map {
        Map {
            kind: MapKind::Strings,
            shared: Rc::new(SharedMap { nil: true, ..SharedMap::default() }),
        }
    }

    /// Whether Go holds no map at all here, which serialises as `null`.
    pub fn is_nil(&self) -> bool {
        self.kind == MapKind::Nil || self.shared.nil
    }

    pub fn kind(&self) -> MapKind {
        self.kind
    }

    /// The same map, seen as another Go type.
    pub fn as_kind(&self, kind: MapKind) -> Map {
        Map { kind, shared: self.shared.clone() }
    }

    /// The entries in byte order of their keys. Drop the borrow before changing the map.
    pub fn entries(&self) -> Ref<'_, Entries> {
        self.shared.entries.0.borrow()
    }

    pub fn to_vec(&self) -> Vec<(Str, Value)> {
        self.entries().iter().map(|(key, value)| (key.clone(), value.clone())).collect()
    }

    pub fn get(&self, key: impl AsRef<[u8]>) -> Option<Value> {
        self.entries().get(key.as_ref()).cloned()
    }

    pub fn contains(&self, key: impl AsRef<[u8]>) -> bool {
        self.entries().contains_key(key.as_ref())
    }

    pub fn insert(&self, key: impl Into<Str>, value: impl Into<Value>) {
        let (key, value) = (key.into(), value.into());
        self.shared.entries.0.borrow_mut().insert(key, value);
    }

    pub fn remove(&self, key: impl AsRef<[u8]>) -> Option<Value> {
        self.shared.entries.0.borrow_mut().remove(key.as_ref())
    }

    pub fn len(&self) -> usize {
        self.entries().len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The input under which a user would set this map's absent keys.
    pub fn origin(&self) -> Origin {
        self.shared.origin.get()
    }

    pub fn set_origin(&self, origin: Origin) {
        self.shared.origin.set(origin);
    }

    /// The configurations in which the map was made. A change under all of them needs no guard.
    pub fn made_when(&self) -> Cond {
        self.shared.made_when.get().unwrap_or(Cond::TRUE)
    }

    pub fn set_made_when(&self, when: Cond) {
        self.shared.made_when.set(Some(when));
    }

    /// Whether anything else holds this map.
    pub fn is_shared(&self) -> bool {
        Rc::strong_count(&self.shared) > 1
    }

    pub fn same(&self, other: &Map) -> bool {
        Rc::ptr_eq(&self.shared, &other.shared)
    }

    /// A number that tells this map from every other living one.
    pub fn identity(&self) -> usize {
        Rc::as_ptr(&self.shared).addr()
    }
}

impl<K: Into<Str>, V: Into<Value>> FromIterator<(K, V)> for Map {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Map {
        Map::new(
            MapKind::Any,
            entries.into_iter().map(|(key, value)| (key.into(), value.into())).collect(),
        )
    }
}

impl fmt::Debug for Map {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.entries().fmt(formatter)
    }
}
