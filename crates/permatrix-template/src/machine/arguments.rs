//! Go's rules for passing a value to a typed parameter.

use permatrix_functions::{Param, type_name};
use permatrix_value::{Data, Entries, List, ListKind, Map, MapKind, Value};

use super::statement::wrap_nil;
use super::{Machine, RunResult};
use crate::failure::CrashCause;
use crate::probe::{InputUse, TypeHint};
use crate::syntax::ast::{Number, Operand};

impl Machine<'_> {
    /// Evaluates a written argument. Only number literals adapt to the parameter.
    pub(super) fn argument(
        &mut self,
        operand: &Operand,
        param: Param,
        dot: &Value,
    ) -> RunResult<Value> {
        match (operand, param) {
            (Operand::Number(Number { integer: Some(integer), .. }), Param::Int) => {
                Ok(Value::int(*integer))
            }
            (Operand::Number(Number { integer: Some(integer), .. }), Param::Int64) => {
                Ok(Value::int64(*integer))
            }
            (Operand::Number(Number { integer: Some(integer @ 0..), .. }), Param::Uint32) => {
                Ok(Value::int(*integer))
            }
            (Operand::Number(Number { float, .. }), Param::Float) => Ok((*float).into()),
            _ => {
                let command = self.here;
                let value = self.operand(operand, dot)?;
                self.here = command;
                self.pass(value, param)
            }
        }
    }

    pub(super) fn pass(&mut self, value: Value, param: Param) -> RunResult<Value> {
        if param == Param::Any {
            return Ok(wrap_nil(value));
        }
        if let Data::Choice(choice) = &value.data {
            let needs_work = |(_, case): &(_, Value)| !accepts(param, case);
            if !choice.alternatives().iter().any(needs_work) {
                return Ok(value);
            }
            return self.each_case(choice.alternatives().iter().cloned(), |machine, case| {
                machine.pass(case, param)
            });
        }
        if accepts(param, &value) {
            return Ok(value);
        }
        self.notice(value.origin, || InputUse::Like(shape(param)));
        let zero: Value = match (&value.data, param) {
            (Data::Missing, Param::Map) => Map::new(MapKind::Nil, Entries::new()).into(),
            (Data::Missing, Param::List) => List::nil(ListKind::Any).into(),
            (Data::Missing, Param::Strings) => List::nil(ListKind::Strings).into(),
            _ => {
                self.note_required(&value);
                match param {
                    Param::Str => match self.looped_list(&value) {
                        // A map in the list's place has keys that are strings.
                        Some(list) => self.refuse_type("keys", &list),
                        None => self.refuse_type("upper", &value),
                    },
                    Param::Map => {
                        // Only `values` is taken to let an absent map pass, as a variable or a pipe does.
                        self.notice(self.derive("values", std::slice::from_ref(&value)), || {
                            InputUse::Fails
                        });
                        self.refuse_type("keys", &value)
                    }
                    Param::Bool => self.refuse_type("boolean", &value),
                    _ => {}
                }
                let found = type_name(&value, self.env.helm);
                let cause =
                    if value.is_nil() { CrashCause::NilForType } else { CrashCause::WrongType };
                return Err(self.crash_for(
                    cause,
                    format!("wrong type for value; expected {}; got {found}", go_name(param)),
                ));
            }
        };
        Ok(zero.with_origin(value.origin))
    }
}

fn accepts(param: Param, value: &Value) -> bool {
    match (&value.data, param) {
        // A lazy value's type shows when it is forced.
        (Data::Lazy(lazy), _) => param == Param::Str || lazy.serialized().is_none(),
        (Data::Bool(_), Param::Bool)
        | (Data::Int(_), Param::Int)
        | (Data::Int64(_), Param::Int64) => true,
        (Data::Float(_), Param::Float) | (Data::Str(_) | Data::Text(_), Param::Str) => true,
        (Data::Map(map), Param::Map) => {
            matches!(map.kind(), MapKind::Any | MapKind::Nil | MapKind::Values)
        }
        (Data::List(list), Param::List) => list.kind() == ListKind::Any,
        (Data::List(list), Param::Strings) => {
            matches!(list.kind(), ListKind::Strings | ListKind::ApiVersions)
        }
        (Data::Record(record), Param::Record(name)) => {
            record.type_name == name
                || record.type_name.trim_start_matches('*') == name.trim_start_matches('*')
        }
        _ => false,
    }
}

fn shape(param: Param) -> TypeHint {
    match param {
        Param::Bool => TypeHint::Bool,
        Param::Int | Param::Int64 | Param::Uint32 | Param::Float => TypeHint::Number,
        Param::Str => TypeHint::Text,
        Param::List | Param::Strings => TypeHint::List,
        Param::Any | Param::Map | Param::Record(_) => TypeHint::Map,
    }
}

fn go_name(param: Param) -> &'static str {
    match param {
        Param::Any => "interface {}",
        Param::Bool => "bool",
        Param::Int => "int",
        Param::Int64 => "int64",
        Param::Uint32 => "uint32",
        Param::Float => "float64",
        Param::Str => "string",
        Param::Map => "map[string]interface {}",
        Param::List => "[]interface {}",
        Param::Strings => "[]string",
        Param::Record(name) => name,
    }
}
