//! Go's structs.

use std::any::Any;
use std::rc::Rc;

use super::Value;
use crate::string::Str;

/// A Go struct, such as `.Capabilities`, a time or a certificate.
#[derive(Clone, Debug, Default)]
pub struct Record {
    /// The Go type. A leading `*` makes it a pointer.
    pub type_name: &'static str,
    /// The exported fields, in declaration order. Methods without arguments may stand here too,
    /// after the first `printed_fields`.
    pub fields: Vec<(&'static str, Value)>,
    /// How many of the fields `%v` shows; all if `None`.
    pub printed_fields: Option<usize>,
    /// What `%v` shows instead of the fields, for a type with a `String` method.
    pub text: Option<Str>,
    /// What an action prints, where only the addressable value has the `String` method.
    pub action_text: Option<Value>,
    /// What JSON and YAML show instead of the fields.
    pub json: Option<Value>,
    /// The Rust value behind a time or a version.
    pub native: Option<Rc<dyn Any>>,
}

impl Record {
    pub fn new(type_name: &'static str, fields: Vec<(&'static str, Value)>) -> Record {
        Record { type_name, fields, ..Record::default() }
    }

    pub fn field(&self, name: &[u8]) -> Option<&Value> {
        self.fields.iter().find(|(field, _)| field.as_bytes() == name).map(|(_, value)| value)
    }

    /// The struct's own fields, without methods.
    pub fn data_fields(&self) -> impl Iterator<Item = &(&'static str, Value)> {
        self.fields.iter().take(self.printed_fields.unwrap_or(usize::MAX))
    }
}
