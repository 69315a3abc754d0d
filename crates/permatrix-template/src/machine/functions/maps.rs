//! Reading maps whose entries each have a condition.

use permatrix_value::{Cond, Data, List, ListKind, MapKind, Str, Undecided, Value};

use crate::guarded::{ArgumentDepth, Call, VariantLimit, combinations, undecided};
use crate::machine::statement::wrap_nil;
use crate::machine::{Machine, RunResult};
use crate::probe::{InputUse, PathStep, TypeHint, with_guess};

impl Machine<'_> {
    /// Computes from each combination of the arguments, made plain at the top.
    pub(super) fn each_top(
        &mut self,
        args: &[Value],
        mut compute: impl FnMut(&mut Self, &[Value]) -> RunResult<Value>,
    ) -> RunResult<Value> {
        if args.iter().all(Value::is_plain) {
            return compute(self, args);
        }
        match combinations(args, ArgumentDepth::Top, self.context, VariantLimit::FORCED) {
            Ok(cases) => self.each_case(cases, |machine, args| compute(machine, &args)),
            Err(why) => Ok(undecided(why)),
        }
    }

    fn each_entry(
        &mut self,
        function: &'static str,
        (map, key): (&Value, &Value),
        mut compute: impl FnMut(&mut Self, &Value, &Value, Value) -> RunResult<Value>,
    ) -> RunResult<Value> {
        self.each_top(&[map.clone(), key.clone()], |machine, args| {
            let (table, key) = (&args[0], &args[1]);
            let keys = machine.keys_of(table, key);
            machine.each_case(keys, |machine, key| {
                let entry = machine.entry(table, key.as_str().unwrap_or(&Str::default()));
                let entry = machine.selected(function, (table, &key), entry);
                compute(machine, table, &key, entry)
            })
        })
    }

    /// An input that selects from a table can be each of the table's keys.
    pub(super) fn keys_of(&mut self, table: &Value, key: &Value) -> Vec<(Cond, Value)> {
        // Users can add the entry that the key's present value would select.
        let own = key.as_str().filter(|_| self.varies(self.whole_origin(table)));
        self.possible_names(key, || {
            let mut keys: Vec<Str> = table
                .as_map()
                .map(|map| map.entries().keys().cloned().collect())
                .unwrap_or_default();
            keys.extend(own.filter(|own| !keys.contains(own)).cloned());
            keys
        })
    }

    /// What users have under a key of their own choosing is not what they have under this one.
    fn selected(
        &self,
        function: &'static str,
        (table, key): (&Value, &Value),
        entry: Value,
    ) -> Value {
        if !self.is_dependent(key.origin) || !self.varies(self.whole_origin(table)) {
            return entry;
        }
        let origin = self.derive(function, &[table.clone(), key.clone()]);
        entry.map_alternatives(|case| Some(case.clone().with_origin(origin)))
    }

    fn index_once(&mut self, call: &Call<'_>, whole: &Value, key: &Value) -> RunResult<Value> {
        match (&whole.data, key.as_str()) {
            (Data::Map(_), Some(_)) => {
                let keys = self.keys_of(whole, key);
                return self.each_case(keys, |machine, key| {
                    let entry =
                        machine.entry_or_zero(whole, key.as_str().unwrap_or(&Str::default()));
                    Ok(machine.selected("index", (whole, &key), entry))
                });
            }
            (_, Some(name)) => drop(self.part(whole.origin, PathStep::Key(name), Value::MISSING)),
            (_, None) => drop(self.notice(whole.origin, || InputUse::Iterated)),
        }
        let item = self.call_on_variants(&Call {
            reach: ArgumentDepth::Members,
            ..call.with(&[whole.clone(), key.clone()])
        })?;
        Ok(item)
    }

    fn dig(&mut self, from: &Value, keys: &[Value], fallback: &Value) -> RunResult<Value> {
        let Some((key, rest)) = keys.split_first() else { return Ok(from.clone()) };
        self.each_top(&[from.clone(), key.clone()], |machine, args| {
            let (Some(MapKind::Any | MapKind::Nil), Some(key)) =
                (args[0].as_map().map(|map| map.kind()), args[1].as_str())
            else {
                machine.notice(args[0].origin, || InputUse::Like(TypeHint::Map));
                match args[1].as_str() {
                    Some(_) => machine.refuse_type("keys", &args[0]),
                    None => machine.refuse_type("upper", &args[1]),
                }
                return Err(machine.crash(
                    "error calling dig: it needs string keys that lead through plain maps",
                ));
            };
            let entry = match args[1].origin.is_some() {
                true => {
                    machine.each_entry("index", (&args[0], &args[1]), |_, _, _, entry| Ok(entry))?
                }
                false => machine.entry(&args[0], key),
            };
            let entry = machine.as_decided(&args[0], &args[1], entry);
            machine.each_case(entry.alternatives(machine.context), |machine, case| {
                if !case.is_missing() {
                    return machine.dig(case, rest, fallback);
                }
                let names = rest.iter().filter_map(Value::as_str);
                let absent = names.fold(case.clone(), |at, name| {
                    machine.part(at.origin, PathStep::Key(name), Value::MISSING)
                });
                Ok(machine.in_place_of(fallback.clone(), absent.origin))
            })
        })
    }

    /// Where the map has the key, given where it has it with the values of this run.
    pub(crate) fn decide_presence(&mut self, map: &Value, key: &Value, computed: Cond) -> Cond {
        match self.varies(self.whole_origin(map)) {
            true => self.decide(
                self.derive("hasKey", &[map.clone(), key.clone()]),
                Cond::TRUE,
                computed,
            ),
            false => computed,
        }
    }

    /// The entry, also where only other values than this run's would have it, or lack it.
    fn as_decided(&mut self, map: &Value, key: &Value, entry: Value) -> Value {
        let computed = entry.presence();
        let present = self.decide_presence(map, key, computed);
        if present == computed {
            return entry;
        }
        let unseen =
            undecided(Undecided::new("this entry is under a key that is computed from values"));
        Value::either(present - computed, unseen, entry.only(present))
    }

    /// A list with one item for each entry of the maps.
    fn listed(
        &mut self,
        call: &Call<'_>,
        kind: ListKind,
        item: impl Fn(Value, Value) -> Value,
    ) -> RunResult<Value> {
        self.each_top(call.args, |machine, maps| {
            let mut items = Vec::new();
            for map in maps {
                machine.notice(machine.whole_origin(map), || InputUse::Like(TypeHint::Map));
                machine.notice(machine.whole_origin(map), || InputUse::Iterated);
                let entries = map.as_map().map(|map| map.to_vec()).unwrap_or_default().into_iter();
                let entries = entries.flat_map(|(key, it)| machine.by_key_origin(map, &key, &it));
                items.extend(entries.map(|(key, entry)| item(key, entry)));
            }
            let origin = machine.derive(call.function.name, maps);
            Ok(Value::from(List::new(kind, items)).with_origin(origin))
        })
    }
}

pub(crate) fn subset(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    machine.each_top(call.args, |machine, args| {
        let subset = machine.call_on_variants(&call.with(args))?;
        let subset =
            if machine.has_computed_keys(&args[0]) { machine.obscured(subset) } else { subset };
        if let Some(map) = subset.as_map() {
            map.set_made_when(machine.context);
        }
        Ok(subset)
    })
}

pub(crate) fn get(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    machine.each_entry("get", (&call.args[0], &call.args[1]), |machine, map, key, entry| {
        let is_named = machine.is_dependent(key.origin);
        let entry = if is_named { entry } else { machine.as_decided(map, key, entry) };
        let absent = |case: &Value| match is_named {
            true => Value::from("").with_origin(case.origin),
            false => machine.in_place_of("".into(), case.origin),
        };
        Ok(entry.map_alternatives(|case| case.is_missing().then(|| absent(case))))
    })
}

pub(crate) fn has_key(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    machine.each_entry("index", (&call.args[0], &call.args[1]), |machine, map, key, entry| {
        let present = machine.decide_presence(map, key, entry.presence());
        Ok(Value::truth(with_guess(present, machine.notice_all(&entry, &InputUse::Presence))))
    })
}

pub(crate) fn index(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    let [whole, keys @ ..] = call.args else { return machine.call_on_variants(call) };
    if keys.is_empty() {
        return machine.call_on_variants(call);
    }
    keys.iter().try_fold(whole.clone(), |whole, key| {
        machine.each_top(&[whole, key.clone()], |machine, args| {
            machine.index_once(call, &args[0], &args[1])
        })
    })
}

pub(crate) fn dig(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    match call.args {
        [keys @ .., fallback, from] if !keys.is_empty() => {
            machine.dig(from, keys, fallback).map(wrap_nil)
        }
        _ => machine.call_on_variants(call),
    }
}

pub(crate) fn pluck(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    let mut items = Vec::new();
    for map in &call.args[1..] {
        items.push(machine.each_entry(
            "index",
            (map, &call.args[0]),
            |machine, map, key, entry| {
                let entry = machine.as_decided(map, key, entry);
                machine.notice_all(&entry, &InputUse::Fallback);
                Ok(entry)
            },
        )?);
    }
    items.retain(|item| item.presence() != Cond::FALSE);
    Ok(items.into())
}

pub(crate) fn keys(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    machine.listed(call, ListKind::Strings, |key, entry| key.only(entry.presence()))
}

pub(crate) fn values(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    machine.listed(call, ListKind::Any, |_, entry| entry)
}
