//! The built-in types in memory.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::conditional::Conditional;
use super::constraint::Constraint;

pub type TypeId = usize;

#[derive(Default)]
pub struct Model {
    pub types: Vec<Type>,
    pub ids: FxHashMap<&'static str, TypeId>,
    /// By kind.
    pub resources: FxHashMap<&'static str, Vec<Resource>>,
}

pub struct Resource {
    pub api_version: &'static str,
    pub kind: &'static str,
    pub is_namespaced: bool,
    pub of: TypeId,
    /// 0 unless it came after the server that the data is from.
    pub first_minor: u32,
}

#[derive(Clone, Default)]
pub struct Type {
    /// Such as `apps.v1.Deployment`.
    pub name: &'static str,
    pub fields: Vec<Field>,
    /// The indexes of the fields that must be there.
    pub required: Vec<usize>,
    pub conditionals: Vec<Conditional>,
}

#[derive(Clone)]
pub struct Field {
    pub name: &'static str,
    pub shape: Shape,
    pub minors: RangeInclusive<u32>,
    /// What OpenAPI says, which is good enough for examples.
    pub is_documented_as_required: bool,
    pub constraint: Option<Box<Constraint>>,
}

#[derive(Clone, Copy)]
pub struct Shape {
    /// `[]` for each list and `{}` for each map around the leaf, from the outside.
    pub layers: &'static str,
    pub leaf: Leaf,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Leaf {
    Any,
    Bool,
    Int32,
    Int64,
    Number,
    String,
    Bytes,
    Time,
    Quantity,
    IntOrString,
    Struct(TypeId),
    /// Such a struct, or something that is no mapping.
    StructOrOther(TypeId),
}

pub enum Layer {
    List(Shape),
    Map(Shape),
    Leaf(Leaf),
}

impl Shape {
    pub fn of(id: TypeId) -> Shape {
        Shape { layers: "", leaf: Leaf::Struct(id) }
    }

    pub fn outermost(self) -> Layer {
        match self.layers.split_at_checked(2) {
            Some(("[]", layers)) => Layer::List(Shape { layers, ..self }),
            Some((_, layers)) => Layer::Map(Shape { layers, ..self }),
            None => Layer::Leaf(self.leaf),
        }
    }
}

impl Type {
    pub fn short_name(&self) -> &'static str {
        self.name.rsplit('.').next().unwrap_or_default()
    }

    pub fn field(&self, name: &[u8]) -> Option<&Field> {
        self.fields.iter().find(|field| field.name.as_bytes() == name)
    }
}

impl Field {
    pub fn constraint(&self) -> &Constraint {
        self.constraint.as_deref().unwrap_or(Constraint::NONE)
    }
}
