//! The literals of templates, in a form that threads can share.

use permatrix_value::{Data, Str, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Nil,
    Bool(bool),
    Int(i64),
    Text(Str),
}

impl Constant {
    pub(super) fn of(value: &Value) -> Option<Constant> {
        match &value.data {
            Data::Bool(truth) => Some(Constant::Bool(*truth)),
            Data::Int(number) | Data::Int64(number) => Some(Constant::Int(*number)),
            Data::Str(text) => Some(Constant::Text(text.clone())),
            _ => None,
        }
    }

    pub fn to_value(&self) -> Value {
        match self {
            Constant::Nil => Value::NIL,
            Constant::Bool(truth) => (*truth).into(),
            Constant::Int(number) => Value::int(*number),
            Constant::Text(text) => text.clone().into(),
        }
    }
}
