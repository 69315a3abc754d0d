//! A template function with its Go signature.

use permatrix_value::{Helm, Value};

use crate::error::Error;

/// The Go type of a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Param {
    Any,
    Bool,
    Int,
    Int64,
    Uint32,
    Float,
    Str,
    /// `map[string]interface {}`
    Map,
    /// `[]interface {}`
    List,
    /// `[]string`
    Strings,
    /// A struct or another named type, by its Go name.
    Record(&'static str),
}

/// A function with its Go signature. The caller checks the arguments against it.
#[derive(Debug)]
pub struct Function {
    pub name: &'static str,
    pub params: &'static [Param],
    pub variadic: Option<Param>,
    pub call: fn(&Env, &[Value]) -> Result<Value, Error>,
}

/// What a function knows apart from its arguments.
#[derive(Clone, Copy, Debug, Default)]
pub struct Env {
    pub helm: Helm,
    /// Random, clock, key, certificate and slow hash functions give cheap constants of the right shape.
    pub stand_ins: bool,
}
