//! Reading maps whose entries each have a condition.

use permatrix_value::{Cond, Data, List, ListKind, MapKind, Str, Value};

use super::truth::with_guess;
use super::{Budget, Reach, combinations, undecided};
use crate::machine::{Call, Machine, Outcome, wrap_nil};
use crate::{Shape, Step, Usage};

impl Machine<'_> {
    /// Computes from each combination of the arguments, made plain at the top.
    pub(super) fn each_top(
        &mut self,
        args: &[Value],
        mut compute: impl FnMut(&mut Self, &[Value]) -> Outcome<Value>,
    ) -> Outcome<Value> {
        if args.iter().all(Value::is_plain) {
            return compute(self, args);
        }
        match combinations(args, Reach::Top, self.context, Budget::FORCED) {
            Ok(cases) => self.each_case(cases, |machine, args| compute(machine, &args)),
            Err(why) => Ok(undecided(why)),
        }
    }

    fn each_entry(
        &mut self,
        map: &Value,
        key: &Value,
        mut compute: impl FnMut(&mut Self, Value) -> Outcome<Value>,
    ) -> Outcome<Value> {
        self.each_top(&[map.clone(), key.clone()], |machine, args| {
            machine.notice_keys(&args[0], &args[1]);
            let entry = machine.entry(&args[0], args[1].as_str().unwrap_or(&Str::default()));
            compute(machine, entry)
        })
    }

    /// An input that selects from a table is compared with each of the table's keys.
    fn notice_keys(&mut self, table: &Value, key: &Value) {
        const MAX_MODES: usize = 64;
        if let Some(map) =
            table.as_map().filter(|map| key.origin.is_some() && map.len() <= MAX_MODES)
        {
            for (name, _) in map.to_vec() {
                self.notice(key.origin, || Usage::Equals(name.into()));
            }
        }
    }

    fn index_once(&mut self, call: &Call<'_>, whole: &Value, key: &Value) -> Outcome<Value> {
        match (&whole.data, key.as_str()) {
            (Data::Map(_), Some(name)) => {
                self.notice_keys(whole, key);
                return Ok(self.entry_or_zero(whole, name));
            }
            (_, Some(name)) => drop(self.part(whole.origin, Step::Key(name), Value::MISSING)),
            (_, None) => drop(self.notice(whole.origin, || Usage::Iterated)),
        }
        let item =
            self.lift(&Call { reach: Reach::Shape, ..call.with(&[whole.clone(), key.clone()]) })?;
        Ok(if whole.as_list().is_some() { self.item(whole.origin, &item) } else { item })
    }

    fn dig(&mut self, from: &Value, keys: &[Value], fallback: &Value) -> Outcome<Value> {
        let Some((key, rest)) = keys.split_first() else { return Ok(from.clone()) };
        self.each_top(&[from.clone(), key.clone()], |machine, args| {
            let (Some(MapKind::Any | MapKind::Nil), Some(key)) =
                (args[0].as_map().map(|map| map.kind()), args[1].as_str())
            else {
                machine.notice(args[0].origin, || Usage::Like(Shape::Map));
                return Err(machine.crash(
                    "error calling dig: it needs string keys that lead through plain maps",
                ));
            };
            let entry = machine.entry(&args[0], key);
            machine.each_case(entry.alternatives(machine.context), |machine, case| {
                if !case.is_missing() {
                    return machine.dig(case, rest, fallback);
                }
                let names = rest.iter().filter_map(Value::as_str);
                let absent = names.fold(case.clone(), |at, name| {
                    machine.part(at.origin, Step::Key(name), Value::MISSING)
                });
                let traced = |case: &Value| {
                    Some(case.clone().with_origin(machine.either(case.origin, absent.origin)))
                };
                Ok(fallback.clone().map_alternatives(traced))
            })
        })
    }

    /// A list with one item for each entry of the maps.
    fn listed(
        &mut self,
        maps: &[Value],
        kind: ListKind,
        item: impl Fn(Str, Value) -> Value,
    ) -> Outcome<Value> {
        self.each_top(maps, |machine, maps| {
            let entries = maps.iter().filter_map(Value::as_map).flat_map(|map| map.to_vec());
            let items = entries.map(|(key, entry)| item(key, entry)).collect();
            Ok(Value::from(List::new(kind, items)).with_origin(machine.joint_origin(maps)))
        })
    }
}

pub(crate) fn subset(machine: &mut Machine<'_>, call: &Call<'_>) -> Outcome<Value> {
    machine.each_top(call.args, |machine, args| {
        let subset = machine.lift(&call.with(args))?;
        if let Some(map) = subset.as_map() {
            map.set_birth(machine.context);
        }
        Ok(subset.with_origin(machine.whole_origin(&args[0])))
    })
}

pub(crate) fn get(machine: &mut Machine<'_>, call: &Call<'_>) -> Outcome<Value> {
    machine.each_entry(&call.args[0], &call.args[1], |_, entry| {
        Ok(entry.map_alternatives(|case| {
            case.is_missing().then(|| Value::from("").with_origin(case.origin))
        }))
    })
}

pub(crate) fn has_key(machine: &mut Machine<'_>, call: &Call<'_>) -> Outcome<Value> {
    machine.each_entry(&call.args[0], &call.args[1], |machine, entry| {
        Ok(Value::truth(with_guess(entry.presence(), machine.notice_all(&entry, &Usage::Presence))))
    })
}

pub(crate) fn index(machine: &mut Machine<'_>, call: &Call<'_>) -> Outcome<Value> {
    let [whole, keys @ ..] = call.args else { return machine.lift(call) };
    if keys.is_empty() {
        return machine.lift(call);
    }
    keys.iter().try_fold(whole.clone(), |whole, key| {
        machine.each_top(&[whole, key.clone()], |machine, args| {
            machine.index_once(call, &args[0], &args[1])
        })
    })
}

pub(crate) fn dig(machine: &mut Machine<'_>, call: &Call<'_>) -> Outcome<Value> {
    match call.args {
        [keys @ .., fallback, from] if !keys.is_empty() => {
            machine.dig(from, keys, fallback).map(wrap_nil)
        }
        _ => machine.lift(call),
    }
}

pub(crate) fn pluck(machine: &mut Machine<'_>, call: &Call<'_>) -> Outcome<Value> {
    let mut items = Vec::new();
    for map in &call.args[1..] {
        items.push(machine.each_entry(map, &call.args[0], |machine, entry| {
            machine.notice_all(&entry, &Usage::Fallback);
            Ok(entry)
        })?);
    }
    items.retain(|item| item.presence() != Cond::FALSE);
    Ok(items.into())
}

pub(crate) fn keys(machine: &mut Machine<'_>, call: &Call<'_>) -> Outcome<Value> {
    machine
        .listed(call.args, ListKind::Strings, |key, entry| Value::from(key).only(entry.presence()))
}

pub(crate) fn values(machine: &mut Machine<'_>, call: &Call<'_>) -> Outcome<Value> {
    machine.listed(call.args, ListKind::Any, |_, entry| entry)
}
