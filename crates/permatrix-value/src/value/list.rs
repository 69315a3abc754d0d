//! Go's slices.

use std::cell::{Ref, RefCell};
use std::rc::Rc;

use super::Value;
use crate::dropping::drop_iteratively;

/// The Go type of a list, which decides what accepts it and what `typeOf` says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ListKind {
    /// `[]interface {}`
    #[default]
    Any,
    /// `[]string`
    Strings,
    /// `[]int`
    Ints,
    /// `[][]interface {}`, from `chunk`.
    Lists,
    /// `.Capabilities.APIVersions`
    ApiVersions,
    /// Any other slice type, by its Go name.
    Named(&'static str),
}

#[derive(Debug, Default)]
struct SharedList {
    kind: ListKind,
    nil: bool,
    items: RefCell<Vec<Value>>,
}

impl Drop for SharedList {
    fn drop(&mut self) {
        drop_iteratively(self.items.take());
    }
}

/// A Go slice. An item that is a choice is absent wherever that choice is missing.
#[derive(Clone, Debug, Default)]
pub struct List(Rc<SharedList>);

impl List {
    pub fn new(kind: ListKind, items: Vec<Value>) -> List {
        List(Rc::new(SharedList { kind, nil: false, items: RefCell::new(items) }))
    }

    /// A nil slice: empty, but serialised as `null`.
    pub fn nil(kind: ListKind) -> List {
        List(Rc::new(SharedList { kind, nil: true, items: RefCell::default() }))
    }

    pub fn kind(&self) -> ListKind {
        self.0.kind
    }

    pub fn is_nil(&self) -> bool {
        self.0.nil
    }

    pub fn items(&self) -> Ref<'_, [Value]> {
        Ref::map(self.0.items.borrow(), Vec::as_slice)
    }

    pub fn to_vec(&self) -> Vec<Value> {
        self.items().to_vec()
    }

    pub fn get(&self, index: usize) -> Option<Value> {
        self.items().get(index).cloned()
    }

    pub fn len(&self) -> usize {
        self.items().len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Changes the list for everyone who holds it, as `sortAlpha` does.
    pub fn replace(&self, items: Vec<Value>) {
        self.0.items.replace(items);
    }

    /// Whether anything else holds this list.
    pub fn is_shared(&self) -> bool {
        Rc::strong_count(&self.0) > 1
    }

    pub fn same(&self, other: &List) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl FromIterator<Value> for List {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> List {
        List::new(ListKind::Any, items.into_iter().collect())
    }
}
