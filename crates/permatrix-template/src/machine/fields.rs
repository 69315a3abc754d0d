//! `.a.b.c`: map entries, struct fields and methods.

use permatrix_functions::{method, type_name};
use permatrix_value::{Data, MapKind, Str, Value};

use super::expression::Arguments;
use super::statement::wrap_nil;
use super::{Machine, RunResult};
use crate::failure::CrashCause;
use crate::probe::{InputUse, PathStep, TypeHint};
use crate::syntax::ast::{Operand, Position};
use crate::syntax::callee::Callee;

pub const ROOT_FIELDS: [&str; 6] =
    ["Values", "Release", "Chart", "Capabilities", "Template", "Files"];

impl Machine<'_> {
    pub(super) fn fields(
        &mut self,
        of: &Operand,
        names: &[Str],
        at: Position,
        last: Arguments<'_>,
    ) -> RunResult<Value> {
        let mut found = match of {
            Operand::Dot => None,
            _ => Some(self.operand(of, last.dot)?),
        };
        let command = self.here;
        self.move_to(at);
        for (index, name) in names.iter().enumerate() {
            let arguments = if index + 1 == names.len() { last } else { Arguments::none(last.dot) };
            let receiver = found.as_ref().unwrap_or(last.dot);
            found = Some(match receiver.is_plain() {
                true => self.field(receiver, name, arguments)?,
                false => self.each(receiver, &mut |machine, receiver| {
                    machine.field(receiver, name, arguments)
                })?,
            });
        }
        self.here = command;
        Ok(found.unwrap_or_default())
    }

    fn field(
        &mut self,
        receiver: &Value,
        name: &Str,
        arguments: Arguments<'_>,
    ) -> RunResult<Value> {
        let has_methods = match &receiver.data {
            Data::Map(map) => matches!(map.kind(), MapKind::Values | MapKind::Files),
            _ => true,
        };
        if has_methods
            && name.first().is_some_and(u8::is_ascii_uppercase)
            && let Some(function) = method(receiver, &name.text())
        {
            return self.call(&Callee::pure(function), Some(receiver), arguments);
        }
        match &receiver.data {
            Data::Missing => Ok(self.part(receiver.origin, PathStep::Key(name), Value::MISSING)),
            Data::Lazy(_) => Ok(receiver.clone()),
            Data::Nil => {
                self.part(receiver.origin, PathStep::Key(name), Value::MISSING);
                self.note_required(receiver);
                self.refuse_type("keys", receiver);
                Err(self
                    .crash_for(CrashCause::NilReceiver, format!("nil pointer evaluating .{name}")))
            }
            Data::Map(_) | Data::Record(_) if arguments.count() > 0 => {
                Err(self.crash(format!("{name} is not a method but has arguments")))
            }
            Data::Map(_) => Ok(self.entry_or_zero(receiver, name)),
            Data::Record(record) if record.field(name).is_some() => {
                let field = record.field(name).cloned().unwrap_or_default();
                // The cluster's version traces its own fields.
                let is_computed =
                    !record.type_name.ends_with("KubeVersion") && self.varies(receiver.origin);
                Ok(if is_computed {
                    self.obscured(field.with_origin(receiver.origin))
                } else {
                    field
                })
            }
            _ => {
                self.part(receiver.origin, PathStep::Key(name), Value::MISSING);
                self.notice(receiver.origin, || InputUse::Like(TypeHint::Map));
                // A template that reads one of these from an item has forgotten the `$`.
                let is_of_root = ROOT_FIELDS.contains(&&*name.text());
                if !is_of_root {
                    self.refuse_type("keys", receiver);
                }
                let cause = if is_of_root { CrashCause::LostRoot } else { CrashCause::WrongType };
                Err(self.crash_for(
                    cause,
                    format!(
                        "can't evaluate field {name} in type {}",
                        type_name(receiver, self.env.helm)
                    ),
                ))
            }
        }
    }

    /// An entry of a map, missing where it is absent.
    pub(crate) fn entry(&mut self, map: &Value, key: &Str) -> Value {
        map.as_map().inspect(|map| self.note_reading(map, key));
        let entry = map.as_map().and_then(|map| map.entries().get(key).cloned());
        let entry = self.or_under_computed_key(map, key, entry.unwrap_or_default());
        match self.probe.filter(|_| map.as_map().is_some()) {
            Some(_) => {
                self.part(self.whole_origin(map), PathStep::Key(key), entry.within(self.context))
            }
            None => entry.within(self.context),
        }
    }

    /// An entry of a map, or the zero value of the map's type.
    pub(crate) fn entry_or_zero(&mut self, map: &Value, key: &Str) -> Value {
        let entry = self.entry(map, key);
        match map.as_map().map(|map| map.kind()) {
            Some(MapKind::Strings) if entry.is_missing() => {
                Value::from("").with_origin(entry.origin)
            }
            Some(MapKind::Files) if entry.is_missing() => Value::new(Data::Bytes(Str::default())),
            _ => wrap_nil(entry),
        }
    }
}
